"""How closely a synthetic table follows the real distribution."""
