"""`sdgrank.Ledger`, `sdgrank.new_key` and what they return."""
