"""Visits over time and linked tables: how fast they are measured, and whether rightly."""
