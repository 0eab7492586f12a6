"""The spec's `rules`: SQL conditions on one row. They are parsed and never run as SQL."""
