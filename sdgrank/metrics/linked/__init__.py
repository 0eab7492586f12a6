"""Several rows a person, in one table or in linked tables."""
