"""Checks on keywords that Click makes for the commands."""

from numbers import Integral

from sdgrank.core.errors import UsageError


def whole_number(name: str, given: object, *, least: int) -> int:
    """NumPy's integers become Python's, which cannot overflow."""
    if not isinstance(given, Integral) or int(given) < least:
        raise UsageError(f"{name} must be a whole number of at least {least}, not {given!r}.")
    return int(given)
