"""How far purposes, methods and metrics agree."""
