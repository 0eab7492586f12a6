"""Tables of metric values, and given rankings."""
