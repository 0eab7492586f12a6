"""The `columns` of a draft: every guess about the data, written down to be reviewed and hashed."""

from collections.abc import Iterator, Sequence

from sdgrank.spec.write import inline
from sdgrank.tables.microdata.roles import Roles, Typing

CHECK_THE_GUESSES = (
    "# What was found in the data. Check it: from now on every table is read this way."
)
_ROLES = {
    "target": "the column that models predict",
    "person": "rows with one value here are one person's",
    "order": "and follow each other in this order",
    "weight": "the survey weight",
    "quasi_identifiers": "what an attacker may know",
    "sensitive": "what an attacker wants to learn",
    "protected": "the groups that models should treat alike",
    "ignore": "left out of all but the leak tests",
    "missing": "further spellings of a missing value",
}
_SETTINGS = {
    "formats": "How dates and numbers are written.",
    "latest_year": "The last year that a two-digit year can stand for.",
}


def column_lines(roles: Roles, typing: Sequence[Typing], *, comments: bool = True) -> Iterator[str]:
    """`roles` has the guesses written in. Among many tables, `comments` would repeat."""
    lines = _lines(roles, typing)
    return (it for it in lines if comments or not it.lstrip().startswith("#"))


def _lines(roles: Roles, typing: Sequence[Typing]) -> Iterator[str]:
    yield CHECK_THE_GUESSES
    yield "columns:"
    for key, meaning in _ROLES.items():
        if given := getattr(roles, key):
            value = inline(given if isinstance(given, str) else list(given))
            yield f"  {key}: {value}  # {meaning}"
    if not roles.sensitive:
        yield "  # To test `inference` too, name the `quasi_identifiers` and `sensitive` columns."
    yield "  # Identifiers and text are tested for leaks, and never shown or given to generators."
    typed = [it for it in typing if it.name in roles.types]
    yield "  types:" if typed else "  types: {}"
    for column in typed:
        why = " ".join(column.why.split())
        yield f"    {inline(column.name)}: {roles.types[column.name]}  # {why}"
    for key, meaning in _SETTINGS.items():
        if settings := getattr(roles, key):
            yield from (f"  # {meaning}", f"  {key}:")
            yield from (f"    {inline(name)}: {inline(str(it))}" for name, it in settings.items())
