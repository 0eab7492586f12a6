"""First specs, from real data or from a table of metric values."""
