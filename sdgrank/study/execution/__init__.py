"""Running generators, on this machine or on a cluster."""
