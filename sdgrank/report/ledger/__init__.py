"""Reports of a ledger and of its audit."""
