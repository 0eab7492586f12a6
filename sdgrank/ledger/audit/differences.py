"""How two canonical tables, or two rankings, differ: one sentence for each cell or generator."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import product

from sdgrank.core.canonical import Json
from sdgrank.core.exact import parse_ratio
from sdgrank.core.phrases import listed, ordinal, quoted
from sdgrank.ledger.contract.decisions import winners
from sdgrank.ranking.evaluations import Budget, Evaluations, Label
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict

_LABELS = len(Label._fields)
_ABSENT = ("absent", "")


def table_changes(old: Json, new: Json) -> Iterator[str]:
    """Changes of rows and metrics first: one of them can matter more than any number of cells."""
    before, after = ({tuple(row[:3]): row for row in it["rows"]} for it in (old, new))
    was, now = ({name: at for at, name in enumerate(it["metrics"], _LABELS)} for it in (old, new))
    for verb, ours, theirs in (("dropped", before, after), ("added", after, before)):
        yield from (f"The row of {_label(ours[it])} is {verb}." for it in ours if it not in theirs)
    for verb, names in (("dropped", was.keys() - now), ("added", now.keys() - was)):
        yield from (f"The metric {quoted(name)} is {verb}." for name in sorted(names))
    pairs = [(row, after[key]) for key, row in before.items() if after.get(key, row) != row]
    for first, second in ((_label(one), _label(other)) for one, other in pairs):
        if first.reference != second.reference:
            mark = "a reference, so it is not ranked" if second.reference else "a generator to rank"
            yield f"The row of {first} is re-marked as {mark}."
        if first.sha256 != second.sha256:
            files = _from_to(first.sha256[:16] or None, second.sha256[:16] or None)
            yield f"The sha256 of {first} {files}."
    for one, other in pairs:
        for name in (name for name in was if name in now and one[was[name]] != other[now[name]]):
            yield f"{quoted(name)} of {_label(one)} {_from_to(one[was[name]], other[now[name]])}."

    for key, first, second in _entry_changes(old, new, "intervals", 4):
        if key[:3] in before and key[:3] in after and key[3] in was and key[3] in now:
            ends = _from_to(*(it and " .. ".join(it) for it in (first, second)))
            yield f"The interval of {quoted(key[3])} of {Label(*key[:3])} {ends}."


def note_changes(old: Json, new: Json) -> Iterator[str]:
    """A verdict's detail is only wording, and is not compared."""
    for key, first, second in _entry_changes(old, new, "leaks", 3):
        if (first and first[:3]) != (second and second[:3]):
            verdicts = (
                it and quoted(LeakVerdict(Finding(it[0]), *it[1:3]), 99) for it in (first, second)
            )
            yield f"The leak verdict of {Label(*key)} {_from_to(*verdicts)}."
    for key, first, second in _entry_changes(old, new, "budgets", 3):
        for at, column in enumerate(Budget._fields):
            one, other = (it and it[at] for it in (first, second))
            if one != other:
                yield f"The {column} of {Label(*key)} {_from_to(one, other)}."


def privacy_changes(saved: Mapping[str, Json], table: Evaluations) -> Iterator[str]:
    """A saved result has each generator's worst verdict and budget, the latter in floats."""
    now: dict[str, Json] = {
        "leaks": {name: vars(it) for name, it in table.leak_verdicts.items()},
        "budgets": {name: it._asdict() for name, it in table.privacy_budgets.items()},
    }
    compared = {"leaks": ("finding", "people", "limit"), "budgets": Budget._fields}
    for part, claimed in saved.items():
        for name, key in product(sorted({*claimed, *now[part]}), compared[part]):
            old, new = (it.get(name, {}).get(key) for it in (claimed, now[part]))
            if old != (float(new) if isinstance(new, Decimal) else new):
                texts = (None if it is None else str(it) for it in (old, new))
                yield f"Under `{part}`, the {key} of {quoted(name)} {_from_to(*texts)}."


def winner_change(purpose: str, old: Sequence[str] | None, new: Sequence[str]) -> str | None:
    """`old` is None for a purpose that had no ranking."""
    first, second = (listed(map(quoted, names)) or "none" for names in (old or (), new))
    if old is None:
        return f"Purpose {quoted(purpose)} had no ranking before; its winner is {second}."
    sentence = f"The winner for purpose {quoted(purpose)} changes from {first} to {second}."
    return sentence if old != new else None


def ranking_changes(purpose: str, claimed: Json, computed: Json) -> Iterator[str]:
    if change := winner_change(purpose, winners(claimed), winners(computed)):
        yield change
    before, after = _standings(claimed), _standings(computed)
    both = [(it, before.get(it, _ABSENT), after.get(it, _ABSENT)) for it in {**before, **after}]
    moved = [(name, old, new) for name, old, new in both if old[0] != new[0]]
    # One changed cell shifts many scores, which matter only where no place has changed.
    for name, old, new in moved or (it for it in both if it[1] != it[2]):
        part = 0 if moved else 1
        yield f"{quoted(name)} changes from {old[part]} to {new[part]}."
    if before == after and _order(claimed) != _order(computed):
        yield "The generators are listed in another order, or twice."
    if (old := claimed.get("too_close")) != (new := computed.get("too_close")):
        names = (it and quoted(it) for it in (old, new))
        yield f"The runner-up that is too close to call {_from_to(*names)}."
    if (old := claimed.get("level", [])) != (new := computed.get("level", [])):
        yield f"The list of metrics that separate nobody {_from_to(listed(old), listed(new))}."


def _entry_changes(
    old: Json, new: Json, part: str, width: int
) -> Iterator[tuple[Json, Json, Json]]:
    """The entries that differ, matched by their first `width` fields. An absent one is None."""
    before, after = (
        {tuple(it[:width]): it[width:] for it in of.get(part, ())} for of in (old, new)
    )
    for key in sorted({*before, *after}):
        if before.get(key) != after.get(key):
            yield key, before.get(key), after.get(key)


def _standings(outcome: Json) -> dict[str, tuple[str, str]]:
    """Each generator's place, and its score or the requirements that it fails."""
    standings = {}
    for it in outcome["ranking"]:
        # A saved result also gives each score as a float, which is the one that people read.
        is_rounded = "score" not in it or it["score"] == float(parse_ratio(it["exact"]))
        score = it["exact"] if is_rounded else f"{it['exact']}, shown as {it['score']}"
        standings[it["generator"]] = ordinal(it["rank"]), f"a score of {score}"
    for it in outcome["excluded"]:
        standings[it["generator"]] = "excluded", f"failing {', '.join(it['failed'])}"
    return standings


def _order(outcome: Json) -> list[str]:
    return [it["generator"] for it in (*outcome["ranking"], *outcome["excluded"])]


def _label(row: Json) -> Label:
    return Label(*row[:_LABELS])


def _from_to(old: str | None, new: str | None) -> str:
    return f"changes from {old or 'empty'} to {new or 'empty'}"
