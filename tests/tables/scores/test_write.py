from decimal import Decimal

from sdgrank.ranking.evaluations import Evaluations, Label
from sdgrank.tables.scores.read import read_evaluations
from sdgrank.tables.scores.write import ScoreRow, ScoreTable, plain_table
from tests.building import spec_from

HASH = "a" * 64
ROWS = [
    ScoreRow(Label("=cart", sha256=HASH), {"ks": 0.25}, {"seed": 0, "undefined": ""}),
    ScoreRow(Label("holdout", reference=True), {"ks": None}, {"seed": 0, "undefined": "ks: why"}),
]
TABLE = ScoreTable(ROWS, ["ks"], after=["reference", "sha256", "seed", "undefined"])


def test_columns_that_say_nothing_can_be_left_out():
    assert TABLE.without_empty_columns().to_csv() == (
        f"generator,ks,reference,sha256,undefined\n'=cart,0.25,false,{HASH},\n"
        "holdout,,true,,ks: why\n"
    )


def test_lines_are_written_before_the_next_row_is_asked_for():
    rows = iter(ROWS)
    lines = ScoreTable(rows, ["ks"], after=[]).lines()
    assert [next(lines), next(lines)] == ["generator,dataset,run,ks\n", "'=cart,,,0.25\n"]
    assert list(rows) == ROWS[1:]


def test_a_frame_has_floats_and_unguarded_names():
    frame = TABLE.without_empty_columns().to_frame()
    assert list(frame["generator"]) == ["=cart", "holdout"]
    assert frame["ks"].dtype == float
    assert list(frame["ks"].isna()) == list(frame["sha256"].isna()) == [False, True]


def test_the_plain_table_has_labels_first_and_hashes_last():
    labels = [Label("a", run="1", sha256=HASH), Label("real", reference=True)]
    table = plain_table(Evaluations(labels, {"ks": [Decimal("1.50"), None]}))
    assert table.to_csv() == (
        f"generator,run,reference,ks,sha256\na,1,false,1.5,{HASH}\nreal,,true,,\n"
    )


def test_evaluations_are_what_the_csv_reads_as(tmp_path):
    spec = spec_from(
        "version: 1\nmetrics: {fit: {indicator: u, better: lower, column: KS}}\n"
        "table: {run_separator: _, references: [real]}\n"
        "purposes: {p: {indicators: [u], desired: [fit]}}"
    )
    rows = [ScoreRow(Label(name), {"ks": 0.1 + 0.2}) for name in ("a_1", "a_2", "Real")]
    table = ScoreTable([*rows, ROWS[1]], ["ks"])
    (tmp_path / "t.csv").write_text(table.to_csv())
    assert table.to_evaluations(spec) == read_evaluations([tmp_path / "t.csv"], spec)
    assert table.to_evaluations(spec).generators == ("a",)
