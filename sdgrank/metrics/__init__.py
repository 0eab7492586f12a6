"""Data tables to metric values: one registry, and a folder for each family of metrics."""
