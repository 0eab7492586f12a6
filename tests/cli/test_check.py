"""`evaluate --check`: what it confirms, and what it says when it cannot."""

import pandas as pd
import pytest

from tests.cli.test_evaluate import CALL, GOOD, QUICK, REAL, _tables  # noqa: F401

CHECK = (*CALL, "--check", "table.csv")


def read_table():
    return pd.read_csv("table.csv", index_col="generator")


@pytest.fixture
def table(run):
    run(*QUICK, "--seed", "5", "-o", "table.csv")
    return read_table()


def test_confirms_with_the_recorded_seed_after_a_spreadsheet_has_rounded(run, table):
    table.assign(seconds=3).round(7).to_csv("table.csv", sep=";", decimal=",")
    said = run(*CHECK).said
    assert "Confirmed: 15 values" in said
    assert "Not checked: seconds." in said


@pytest.mark.parametrize(
    ("column", "factor"),
    [("pcd", 0.9999), ("pmse", 0.98), ("pmse", float("nan")), ("hellinger_high", 1.01)],
)
def test_finds_a_changed_value(run, table, column, factor):
    table.loc["poor", column] *= factor
    table.to_csv("table.csv")
    assert f"poor {column}: recorded" in run(*CHECK, status=1).said
    (found,) = run(*CHECK, "--format", "json", status=1).json()["differences"]
    assert (found["generator"], found["column"]) == ("poor", column)


def test_finds_a_generator_that_was_marked_so_as_not_to_compete(run, table):
    table.loc["good", "reference"] = True
    table.T.to_csv("table.csv")
    assert "good is marked as a reference" in run(*CHECK, status=1).said


def test_finds_another_file_with_the_same_values(run, table):
    GOOD[::-1].to_csv("good.csv", index=False)
    said = run(*CHECK, status=1).said
    assert "1 difference;" in said
    assert "good is not the file that was measured" in said
    assert "line ends" not in said


def test_names_converted_line_ends(run, table):
    GOOD.to_csv("good.csv", index=False, lineterminator="\r\n")
    assert "differs only in its line ends" in run(*CHECK, status=1).said


def test_finds_rows_that_were_added_or_removed(run, table):
    table.rename({"poor": "better"}).to_csv("table.csv")
    said = run(*CHECK, status=1).said
    assert "better is in the table, but no file was given" in said
    assert "poor is not in the table" in said


def test_blames_another_library_for_fitted_values_alone(run, table):
    table["made_by"] = "sdgrank 0.2.0; scikit-learn 0.9"
    table.loc["poor", "pmse"] *= 0.9
    table.to_csv("table.csv")
    assert "made with scikit-learn 0.9" in run(*CHECK, status=1).said
    table.loc["poor", "pcd"] *= 0.9999
    table.to_csv("table.csv")
    assert "Not confirmed" in run(*CHECK, status=1).said


class TestTheLeakVerdict:
    def write(self, run, metrics, **edits):
        run(*CALL, "--metrics", metrics, "-o", "table.csv")
        run(*CHECK)
        read_table().assign(**edits).query("~reference").to_csv("table.csv")

    @pytest.mark.parametrize("metrics", ["copied_people", "pcd"])
    def test_cannot_claim_tests_that_never_ran(self, run, metrics):
        self.write(run, metrics, leak="none found", leak_limit=7)
        assert "good has another leak verdict" in run(*CHECK, status=1).said

    def test_is_not_denied_by_fewer_tests(self, run):
        self.write(run, "copied_people,leaked_identifiers")
        run(*CHECK, "--metrics", "copied_people")

    def test_cannot_deny_a_leak_that_fewer_tests_find(self, run):
        REAL.to_csv("good.csv", index=False)
        self.write(run, "copied_people,leaked_identifiers", leak="none found", leak_people=None)
        said = run(*CHECK, "--metrics", "copied_people", status=1).said
        assert "good has another leak verdict: Leak" in said


class TestATableOfTheFirstRelease:
    CHECK = ("evaluate", "a.csv", "--real", "codes.csv", "--check", "table.csv")

    @pytest.fixture(autouse=True)
    def _codes(self, folder):
        """It took 0389 and 389 for one code, and so found no difference."""
        for name, codes in {"codes": ["0389", "389", "V10"], "a": ["389", "389", "V10"]}.items():
            (folder / f"{name}.csv").write_text("\n".join(["code", *codes * 20]))

    def test_a_fixed_reading_is_not_called_tampering(self, run, folder):
        (folder / "table.csv").write_text("generator,tvd\na,0.0\n")
        said = run(*self.CHECK, status=1).said
        assert 'sdgrank 0.1.0, which read "code" in a way that has since been fixed' in said
        assert "Not confirmed" not in said

    def test_a_newer_table_cannot_pose_as_one(self, run):
        run(*self.CHECK[:4], "--metrics", "tvd", "-o", "table.csv")
        table = read_table().filter(["tvd", "reference"])
        table.loc["a", "tvd"] = 0
        table.to_csv("table.csv")
        assert "Not confirmed" in run(*self.CHECK, status=1).said
