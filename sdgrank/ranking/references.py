"""The names of the reference rows that `evaluate` writes."""

FRESH = "fresh real rows"
INDEPENDENT = "independent columns"
COPY = "copy of real"
REFERENCES = (FRESH, INDEPENDENT, COPY)
