"""The one list of the ways to write a missing value, in lower case."""

MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "#null!", "\\n"})
"""What programs write. These are missing in a column of any type."""
MISSING_MARKS = MISSING_WORDS | {"none", "undefined", "n.a.", "-nan", "?", ".", "-", "--", "–", "—"}
"""These are missing among numbers and dates. Among words, `None` or `?` may be an answer."""
MISSING_MARKERS = (
    r"[^\d]{1,2}|[^\pL1-9]+|[-/.9]+|n[./ ]?[acdkrs]\.?|k\. ?a\.?|dk|unk|nil|missing|refused|blank"
    "|unknown|suppressed|no (answer|data)|do(n.?| no)t know"
    "|not (applicable|available|asked|done|known|measured|recorded|reported|stated)"
    "|unbekannt|fehlt|fehlend|keine angabe|onbekend|ukjent|ukendt|okänd|mangler|saknas"
    "|inconnue?|manquante?|desconocid[oa]|sconosciuto"
)
"""A pattern for what is guessed to be missing among many numbers. `Positive` there is a result."""
FORMULA_ERRORS = frozenset(
    {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!", "#wert!", "#bezug!"}
)
"""A spreadsheet's failures, which are no missing values: something was meant to stand there."""


def is_missing(text: str) -> bool:
    """Whether a cell that should hold a number or a date is missing."""
    return text.strip().lower() in MISSING_MARKS
