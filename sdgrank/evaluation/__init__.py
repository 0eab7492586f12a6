"""Synthetic tables measured against the real one: plan, run, reference rows and check."""
