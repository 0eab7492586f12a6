"""A study file to a checked, frozen Study."""
