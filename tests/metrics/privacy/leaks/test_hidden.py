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
def test_real_records_are_found_there_and_those_of_others_are_no_leak(place):
    real, others = (
        score("copied_people", REAL, HIDING_PLACES[place](it), roles=ROLES).number
        for it in (REAL[::-1].reset_index(drop=True), OTHERS)
    )
    assert (real > 350, others) == (True, 0)


def test_a_few_records_among_empty_cells_are_found():
    table = FRESH.assign(source=pd.Series(written(REAL[:60], "|")))
    assert score("copied_people", REAL, table, roles=ROLES).number > 30
