"""One thin module for each command; each defines a Typer `app`."""
