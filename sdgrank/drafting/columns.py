"""The `columns` of a draft: every guess about the data, written down to be reviewed and hashed."""

from collections.abc import Iterator

from sdgrank.evaluation.evaluator import Evaluator
from sdgrank.spec.write import inline
from sdgrank.tables.microdata.roles import with_guesses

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


def column_lines(evaluator: Evaluator) -> Iterator[str]:
    roles = with_guesses(evaluator.real_data.roles, evaluator.typing)
    yield "# What was found in the data. Check it: from now on every table is read this way."
    yield "columns:"
    for key, meaning in _ROLES.items():
        if given := getattr(roles, key):
            value = inline(given if isinstance(given, str) else list(given))
            yield f"  {key}: {value}  # {meaning}"
    if not roles.sensitive:
        yield "  # To test `inference` too, name the `quasi_identifiers` and `sensitive` columns."
    yield "  # Identifiers and text are tested for leaks, and never shown or given to generators."
    yield "  types:"
    for column in (it for it in evaluator.typing if it.name in roles.types):
        why = " ".join(column.why.split())
        yield f"    {inline(column.name)}: {roles.types[column.name]}  # {why}"
    for key, meaning in _SETTINGS.items():
        if settings := getattr(roles, key):
            yield from (f"  # {meaning}", f"  {key}:")
            yield from (f"    {inline(name)}: {inline(str(it))}" for name, it in settings.items())
