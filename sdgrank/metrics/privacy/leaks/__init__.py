"""The leak tests: lower confidence bounds on what a synthetic table discloses beyond chance."""
