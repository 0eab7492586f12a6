"""Keys, pins, and writing to and reading from a ledger."""
