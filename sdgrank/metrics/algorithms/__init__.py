"""Searches and learners that the metrics build on."""
