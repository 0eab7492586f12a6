"""The leak tests on planted leaks and honest tables, beside peers, and their speed."""
