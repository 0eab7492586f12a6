"""Real records in cells that no metric measures."""

import pandas as pd
import pytest

from sdgrank.tables.microdata.roles import Roles
from tests.metrics.privacy.tables import people, score

ROLES = Roles(types={"note": "text"})
REAL, FRESH, OTHERS = (people(400, seed).assign(note="Seen today, and well") for seed in range(3))


def written(table, separator):
    return table.drop(columns="note").to_csv(sep=separator, header=False).splitlines()


HIDING_PLACES = {
    "extra columns": lambda it: pd.concat([FRESH, it.iloc[:, ::-1].add_suffix("_2")], axis=1),
    "an extra text": lambda it: FRESH.assign(source=written(it, ";")),
    "a note": lambda it: FRESH.assign(note=written(it, ",")),
    "JSON": lambda it: FRESH.assign(source=it.to_json(orient="records", lines=True).splitlines()),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_real_records_are_found_there_and_an_added_column_is_never_cleared(place):
    real, others = (
        score("copied_people", REAL, HIDING_PLACES[place](it), roles=ROLES).number
        for it in (REAL[::-1].reset_index(drop=True), OTHERS)
    )
    assert (real > 350, others) == (True, 0 if place == "a note" else None)


def test_a_few_records_among_empty_cells_are_found():
    table = FRESH.assign(source=pd.Series(written(REAL[:60], "|")))
    assert score("copied_people", REAL, table, roles=ROLES).number > 30


@pytest.mark.parametrize(
    "added",
    [
        REAL.select_dtypes("number").mul(2.54).add_suffix("_inch"),
        pd.DataFrame({"source": written(REAL, "/")}),
        pd.DataFrame({"source": ["\n".join(written(REAL, "_"))]}),
    ],
    ids=["other units", "another separator", "all in one cell"],
)
def test_records_that_no_test_can_read_meet_no_requirement(added):
    found = score("copied_people", REAL, pd.concat([FRESH, added], axis=1), roles=ROLES)
    assert found.number != 0


def test_row_numbers_a_constant_and_one_more_value_are_no_records():
    added = {"Unnamed: 0": range(400), "made by": "our model, version 2", "key": range(400)}
    assert score("copied_people", REAL, FRESH.assign(**added), roles=ROLES).number == 0


@pytest.mark.parametrize("place", ["above", "below", "hidden sheet", "sheet of notes"])
@pytest.mark.parametrize(("lines", "copied"), [(1, 0), (40, None)])
def test_a_file_is_cleared_only_with_little_text_outside_its_table(tmp_path, place, lines, copied):
    text, file = written(REAL[:lines], " "), tmp_path / "it.csv"
    if place in ("above", "below"):
        parts = ["\n".join(text) + "\n", FRESH.to_csv(index=False)]
        file.write_text("\n".join(parts if place == "above" else parts[::-1]))
    else:
        with pd.ExcelWriter(file := tmp_path / "it.xlsx") as book:
            FRESH.to_excel(book, index=False)
            pd.Series(text).to_excel(book, sheet_name="more", index=False)
            book.sheets["more"].sheet_state = "hidden" if "hidden" in place else "visible"
    assert score("copied_people", REAL, file, roles=ROLES).number == copied
