import stat

import pandas as pd
import pytest

from sdgrank.core.errors import InputError
from sdgrank.evaluation.evaluate import evaluate
from sdgrank.evaluation.evaluator import prepare
from sdgrank.evaluation.exposed import ExposedRows
from sdgrank.metrics.requests import requests
from tests.metrics.privacy.tables import people, visits

REAL, FRESH = people(400, 0), people(400, 1)


def exposed(folder, real, holdout=None, **synthetic):
    writer = ExposedRows(folder, real, synthetic)
    wanted = requests(["copied_people"])
    evaluate(prepare(real, holdout), synthetic, wanted, references=(), finishers=[writer], jobs=1)
    return [pd.read_csv(writer.file(name)) for name in synthetic]


def test_rows_are_numbered_as_the_files_count_them(tmp_path):
    real, leak = tmp_path / "real.csv", tmp_path / "leak.csv"
    real.write_text("Patients of 2024\n\n" + REAL.to_csv(index=False))
    pd.concat([FRESH[:100], REAL[:30]]).to_csv(leak, index=False)
    found, none = exposed(tmp_path / "private", real, leak=leak, fresh=FRESH)
    assert {(4 + it, 102 + it) for it in range(30)} <= set(
        zip(found.real_row, found.synthetic_row, strict=True)
    )
    assert (len(found) < 35, len(none)) == (True, 0)


def test_a_database_names_the_table(tmp_path):
    def tables(rows):
        rows = rows.assign(id=rows.id + 1)
        return {
            "patients": rows[["id", "age", "income", "height"]].drop_duplicates("id"),
            "visits": rows[["id", "day", "weight"]].rename(columns={"id": "patient_id"}),
        }

    real = tables(visits(200, 0))
    [found] = exposed(tmp_path / "private", real, copy=real)
    assert set(found.table) == {"patients", "visits"}
    own = found[found.table == "patients"]
    assert own.real_row.tolist() == own.synthetic_row.tolist()


def test_the_folder_is_private_and_can_be_used_again(tmp_path):
    folder = tmp_path / "private"
    exposed(folder, REAL, table=REAL)
    [found] = exposed(folder, REAL, table=FRESH)
    assert (len(found), stat.S_IMODE(folder.stat().st_mode)) == (0, 0o700)
    assert (folder / ".gitignore").read_text() == "*\n"


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "spec.yaml").write_text("version: 2")
    with pytest.raises(InputError, match="which sdgrank did not write"):
        ExposedRows(tmp_path, REAL, {"table": FRESH})
    assert not (tmp_path / ".gitignore").exists()


def test_a_table_that_reuses_measurements_lists_whose_they_are(tmp_path):
    reusing = FRESH.assign(income=REAL.income.to_numpy()[::-1])
    [found] = exposed(tmp_path / "private", REAL, people(400, 2), table=reusing)
    own = found[found.found == "value of income"]
    assert len(own) > 380
    assert (own.real_row + own.synthetic_row == 401).all()
