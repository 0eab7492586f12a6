"""Leak verdicts and privacy budgets have one form, and belong to statement format 2."""

import json

import pytest

from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.statement import parse
from tests.ledger.chain import MANAGER, SCIENTIST, Chain, resigned

LEAK = ["bn", "", "", "found", 3, None, "Rows were copied."]
BUDGET = ["bn", "", "", "0.5", None]


def notes(leaks=(LEAK,), budgets=(BUDGET,)):
    return {"leaks": list(leaks), "budgets": list(budgets)}


def with_cell(entry, at, cell):
    return [[*entry[:at], cell, *entry[at + 1 :]]]


REFUSED = {
    "empty": notes((), ()),
    "a part lacking": {"leaks": [LEAK]},
    "a part unknown": {**notes(), "rows": []},
    "a part that is no list": {**notes(), "budgets": {}},
    "repeated": notes([LEAK, LEAK]),
    "out of order": notes([*with_cell(LEAK, 0, "im"), LEAK]),
    "of no row": notes(with_cell(LEAK, 2, "1")),
    "a label that is no text": notes(with_cell(LEAK, 0, [])),
    "cut short": notes([LEAK[:-1]]),
    "an unknown finding": notes(with_cell(LEAK, 3, "Found")),
    "a negative count": notes(with_cell(LEAK, 4, -1)),
    "true for a count": notes(with_cell(LEAK, 5, True)),
    "a detail that is no text": notes(with_cell(LEAK, 6, None)),
    **{
        f"epsilon {it}": notes(budgets=with_cell(BUDGET, 3, it))
        for it in ("0", "-1", "0.50", "1e1", "inf", 1, None)
    },
    "a bound that is no number": notes(budgets=with_cell(BUDGET, 4, "")),
}


@pytest.mark.parametrize("name", REFUSED)
def test_notes_out_of_form_are_refused(name):
    with pytest.raises(RefusalError) as caught:
        Chain.ranked().evaluations(notes=REFUSED[name])
    assert caught.value.code == "invalid-evaluations"


def test_other_notes_on_the_same_table_are_a_change():
    chain = Chain.ranked()
    for each in ({"notes": notes()}, {"notes": notes(budgets=())}, {}):
        chain.evaluations(**each)
        with pytest.raises(RefusalError, match="already records"):
            chain.evaluations(**each)
    assert [json.loads(it)["format"][-1] for it in chain.raws[5:]] == list("1221")


def test_a_body_is_refused_in_the_other_format():
    chain = Chain.ranked()
    chain.evaluations(notes=notes())
    chain.release()
    chain.add("withdraw", {"release": 8, "reason": "Recalled"}, MANAGER)
    for raw in chain.raws[5:]:
        other = 3 - int(json.loads(raw)["format"][-1])
        with pytest.raises(RefusalError) as caught:
            parse(resigned(raw, SCIENTIST, format=f"sdgrank-statement/{other}"))
        assert caught.value.code == "malformed"
