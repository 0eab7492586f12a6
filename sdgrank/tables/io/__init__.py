"""Bytes, dialects and workbooks; one grammar of numbers, dates and missing values."""
