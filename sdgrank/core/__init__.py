"""What every other package may use: errors, exact numbers, canonical JSON, files and git."""
