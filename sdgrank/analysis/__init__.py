"""A Result to why it came out so, how robust it is and what agrees with it."""
