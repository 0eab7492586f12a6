"""Exact nearest neighbours in tables of numbers, categories and missing values."""
