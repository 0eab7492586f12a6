"""Where statements are kept: a SQLite file, an export or a Sawtooth network."""
