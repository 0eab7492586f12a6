"""The one judge of statements: pure, and frozen for each format version."""
