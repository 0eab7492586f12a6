"""Scripts that run in a generator's own environment, where sdgrank is not installed."""
