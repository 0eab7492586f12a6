"""How robust a ranking is to other weights, other rivals and other runs."""
