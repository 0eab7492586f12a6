"""Real and synthetic records, and the types of their columns."""
