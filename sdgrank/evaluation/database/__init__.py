"""Linked tables through the one `evaluate`: reading them, and measuring each table."""
