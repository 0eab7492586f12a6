"""Whether work done on a synthetic table holds on real people."""
