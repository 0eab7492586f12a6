import io
from decimal import Decimal

import pandas as pd
import pytest

from sdgrank.core.errors import ProblemsError
from sdgrank.ranking.evaluations import Budget, Label
from sdgrank.ranking.leak_verdict import COLUMNS, Finding, LeakVerdict
from sdgrank.tables.scores.read import read_evaluations
from sdgrank.tables.scores.remarks import first_remark
from sdgrank.tables.scores.write import ScoreRow, ScoreTable, plain_table
from tests.building import spec_from

METRICS = (
    "metrics:\n  fit: {indicator: u, better: lower, column: ks}\n"
    "  f1: {indicator: u, better: higher}\n"
    "purposes: {p: {indicators: [u], desired: [fit, f1]}}"
)
SPEC = spec_from(f"version: 2\n{METRICS}")
LEAKS = {
    "a": LeakVerdict(Finding.FOUND, people=12, detail="Rows were copied, with small changes."),
    "b": LeakVerdict(Finding.NONE_FOUND, limit=5),
}
ROWS = [
    ScoreRow(
        Label("a"), {"ks": 0.2, "f1": 0.5}, {"made_by": "x 1"}, {"ks": (0.1, 0.3)}, LEAKS["a"]
    ),
    ScoreRow(Label("b"), {"ks": 0.4, "f1": 0.6}, leak=LEAKS["b"]),
    ScoreRow(Label("c"), {"ks": 0.5, "f1": 0.7}),
]
TABLE = ScoreTable(
    ROWS, ["ks", "f1"], after=[*COLUMNS, "made_by"], with_intervals=["ks", "f1"]
).without_empty_columns()
FRAME = pd.read_csv(io.StringIO(TABLE.to_csv()))
LAYOUTS = {
    "as written": TABLE.to_csv(),
    "saved by pandas": FRAME.to_csv(),
    "long": FRAME.melt("generator", var_name="metric").to_csv(index=False),
    "long, with remarks beside": FRAME.melt(["generator", *COLUMNS], var_name="metric").to_csv(),
    "transposed": FRAME.set_index("generator").T.to_csv(index_label="metric"),
}


def read(tmp_path, text, spec=SPEC):
    (tmp_path / "t.csv").write_text(text)
    return read_evaluations([tmp_path / "t.csv"], spec)


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_intervals_and_verdicts_are_read_back(tmp_path, text):
    table = read(tmp_path, text)
    assert table.intervals == {"fit": [(Decimal("0.1"), Decimal("0.3")), None, None]}
    assert table.leaks == {(name, "", ""): it for name, it in LEAKS.items()}
    direct = TABLE.to_evaluations(SPEC)
    assert (table, table.leaks) == (direct, direct.leaks)


def test_the_plain_table_keeps_them(tmp_path):
    table = TABLE.to_evaluations(SPEC)
    again = read(tmp_path, plain_table(table).to_csv())
    assert (again, again.leaks) == (table, table.leaks)


def test_a_spec_of_version_1_reads_no_intervals(tmp_path):
    spec = spec_from(f"version: 1\n{METRICS}")
    table = read(tmp_path, "generator,ks,f1,ks_low,ks_high\na,1,2,few,many\n", spec)
    assert not table.intervals
    assert not TABLE.to_evaluations(spec).intervals


def test_other_columns_with_such_names_are_left_alone(tmp_path):
    table = read(tmp_path, "generator,ks,f1,ks_low,leak\na,1,2,few,0.3\n")
    assert (table.intervals, table.leaks) == ({}, {})


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("0.1,,,", 'column "ks_low": the interval of "fit" has one end only'),
        ("0.3,0.1,,", "ends before it starts"),
        (",,fuond,", 'column "leak": "fuond" is not one of'),
        (",,found,-3", 'column "leak_people": "-3" is not a number of people'),
    ],
)
def test_wrong_cells_are_named(tmp_path, cells, message):
    header = "generator,ks,f1,ks_low,ks_high,leak,leak_people\na,1,2,,,found,3\n"
    with pytest.raises(ProblemsError, match=f"Row 3, .*{message}"):
        read(tmp_path, f"{header}b,1,2,{cells}\n")


def test_the_first_remark_of_a_column(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE.to_csv())
    assert [first_remark(tmp_path / "t.csv", it) for it in ("made_by", "seed")] == ["x 1", ""]


def test_budgets_are_read_under_any_spec(tmp_path):
    numbers = {"a": (1.0, 2.5), "b": (0.5, None), "c": (None, 3.0), "d": (-1.0, None)}
    rows = [
        ScoreRow(Label(name), dict(zip(("ks", "f1", *Budget._fields), (1, 2, *it), strict=True)))
        for name, it in numbers.items()
    ]
    table = ScoreTable(rows, list(rows[0].values))
    expected = {("a", "", ""): Budget(1, Decimal("2.5")), ("b", "", ""): Budget(Decimal("0.5"))}
    assert table.to_evaluations(SPEC).budgets == expected
    assert read(tmp_path, plain_table(table.to_evaluations(SPEC)).to_csv()).budgets == expected
    assert read(tmp_path, table.to_csv() + "e,,,1,2,inf,,,\n").budgets == expected
