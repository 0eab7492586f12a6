"""Reports of `explain`, `sensitivity`, `compare` and `diff`."""
