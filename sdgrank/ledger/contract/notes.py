"""What a table says of its generators under any spec: leak verdicts and privacy budgets.

Notes stand beside the table in a statement. They are no part of a ranking or of the table's hash.
"""

from dataclasses import replace
from decimal import Decimal

from sdgrank.core.canonical import Json
from sdgrank.core.errors import InputError
from sdgrank.core.exact import decimal_text, parse_decimal
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.schema import MAX_TEXT
from sdgrank.ranking.evaluations import Budget, Evaluations
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict

_FINDINGS = ("none found", "not tested", "found")


def to_notes(table: Evaluations) -> Json:
    """Empty if there is nothing to note. Only each generator's worst verdict keeps its detail."""
    keys = sorted(it.key for it in table.labels if not it.reference)
    unexplained, leaks = dict(table.leak_verdicts), []
    for key in (key for key in keys if key in table.leaks):
        it = table.leaks[key]
        detail = unexplained.pop(key[0]).detail if unexplained.get(key[0]) == it else ""
        leaks.append([*key, str(it.finding), it.people, it.limit, detail[:MAX_TEXT]])
    budgets = [[*key, *map(_text, table.budgets[key])] for key in keys if key in table.budgets]
    return {"leaks": leaks, "budgets": budgets} if leaks or budgets else {}


def with_notes(table: Evaluations, notes: Json) -> Evaluations:
    """The table with the notes that `check_notes` has passed."""
    leaks = {
        (name, dataset, run): LeakVerdict(Finding(finding), *rest)
        for name, dataset, run, finding, *rest in notes.get("leaks", ())
    }
    budgets = {
        (name, dataset, run): Budget(Decimal(epsilon), bound and Decimal(bound))
        for name, dataset, run, epsilon, bound in notes.get("budgets", ())
    }
    return replace(table, leaks=leaks, budgets=budgets)


def leaking_generators(notes: Json) -> set[str]:
    return {name for name, _, _, finding, *_ in notes.get("leaks", ()) if finding == Finding.FOUND}


def check_notes(notes: Json, table: Json) -> None:
    """Raise RefusalError unless the notes are in their one form. `table` is canonical."""
    generators = {tuple(row[:3]) for row in table["rows"] if not row[3]}
    try:
        is_canonical = (
            notes.keys() == {"leaks", "budgets"}
            and any(notes.values())
            and all(_are_rows_of(entries, generators) for entries in notes.values())
            and all(_is_verdict(*it[3:]) for it in notes["leaks"])
            and all(_is_budget(*it[3:]) for it in notes["budgets"])
        )
    except (InputError, LookupError, TypeError):
        is_canonical = False
    if not is_canonical:
        reason = "Its `notes` are not in canonical form, or are past a limit."
        raise RefusalError("invalid-evaluations", reason)


def _are_rows_of(entries: Json, generators: set[tuple[str, ...]]) -> bool:
    keys = [tuple(it[:3]) for it in entries]
    return isinstance(entries, list) and keys == sorted(generators.intersection(keys))


def _is_verdict(finding: Json, people: Json, limit: Json, detail: Json) -> bool:
    are_counts = all(it is None or (type(it) is int and it >= 0) for it in (people, limit))
    is_text = isinstance(detail, str) and len(detail) <= MAX_TEXT
    return finding in _FINDINGS and are_counts and is_text


def _is_budget(epsilon: Json, bound: Json) -> bool:
    texts = [epsilon] if bound is None else [epsilon, bound]
    return all(_text(parse_decimal(it)) == it for it in texts) and Decimal(epsilon) > 0


def _text(number: Decimal | None) -> str | None:
    return None if number is None else decimal_text(number)
