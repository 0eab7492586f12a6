"""The real data as generators get it, and its splits."""
