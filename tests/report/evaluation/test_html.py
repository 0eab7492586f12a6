"""`evaluate -o report.html`: what it shows, and what it must not."""

import re

import numpy as np
import pandas as pd
import pytest

from sdgrank.evaluation.bins import published
from sdgrank.evaluation.evaluator import prepare
from sdgrank.evaluation.plot_data import MOST_IN_HEAT_MAP, plot_data
from sdgrank.metrics.encoding.table import Table
from tests.browser import (
    DESKTOP,
    PAPER,
    PHONE,
    browser,  # noqa: F401
    layout_faults,
    visit,  # noqa: F401
)
from tests.metrics.privacy.tables import people

HOSTILE = "<img src=x onerror=alert(1)>"


def drawn(real, synthetic=None, holdout=None):
    return plot_data(prepare(real, holdout).compare(real if synthetic is None else synthetic))


def only_column(cells, synthetic=None):
    other = None if synthetic is None else pd.DataFrame({"x": synthetic})
    return drawn(pd.DataFrame({"x": cells}), other).columns[0]


@pytest.fixture
def report(run, folder):
    def report(real, tables, *arguments, status=0):
        for name, table in {"real": real, **tables}.items():
            table.to_csv(f"{name}.csv", index=False)
        files = [f"{name}.csv" for name in tables if name != "holdout"]
        arguments += ("--holdout", "holdout.csv") if "holdout" in tables else ()
        run("evaluate", *files, "--real", "real.csv", "-o", "r.html", *arguments, status=status)
        return (folder / "r.html").read_text()

    return report


def test_small_counts_are_suppressed_and_the_rest_rounded():
    places = np.repeat(range(6), [0, 9, 10, 12, 13, 56])
    assert published(Table((), (places,)), places, 6) == (None, None, 0.1, 0.1, 0.15, 0.55)


def test_a_category_is_named_only_from_ten_real_rows():
    real = ["common"] * 81 + ["ten"] * 10 + ["nine"] * 9
    column = only_column(real, ["nine"] * 50 + ["invented"] * 25 + ["ten"] * 5 + [None] * 20)
    assert column.labels == ("common", "ten")
    assert (column.real, column.real_missing) == ((0.8, 0.1, None), None)
    assert (column.synthetic, column.synthetic_missing) == ((None, None, 0.75), 0.2)


def test_a_histogram_counts_each_row_in_its_bin():
    column = only_column(np.arange(200) % 100 + 0.5, np.full(50, 20.0))
    assert column.labels == tuple(map(str, range(10, 100, 10)))
    assert column.real == (0.1,) * 10
    assert column.synthetic == (None, None, 1.0, *[None] * 7)


@pytest.mark.parametrize("seed", range(25))
def test_nine_outliers_at_each_end_move_no_axis(seed):
    random = np.random.default_rng(seed)
    cells = np.sort(random.lognormal(0, 2, random.integers(25, 1500)) * 10.0 ** (seed - 12))
    wilder = np.concatenate([cells[:9] - 1e15, cells[9:-9], cells[-9:] + 1e15])
    column = only_column(cells)
    assert column == only_column(wilder)
    edges = [float(label.replace(",", "")) for label in column.labels]
    assert all(cells[9] < edge < cells[-10] for edge in edges)


@pytest.mark.parametrize(
    ("step", "labels"),
    [
        ("30D", ("1992", "1994")),
        ("1D", ("1990-02", "1990-03")),
        ("1h", ("1990-01-02", "1990-01-03")),
    ],
)
def test_dates_are_binned_by_the_calendar(step, labels):
    dates = pd.date_range("1990-01-01", periods=400, freq=step)
    column = only_column(dates)
    assert column.labels[:2] == labels
    assert column.real[0] == pytest.approx(np.mean(dates < labels[0]), abs=2.5 / 400)


def test_a_column_that_is_nearly_all_one_number_names_only_that():
    column = only_column([0.0] * 2000 + [1000.5 + n for n in range(15)])
    assert (column.is_histogram, column.labels) == (False, ("0",))


def test_a_correlation_needs_ten_rows():
    real = people(100, 0).assign(rare=[1.5, 2.5, 7.5] * 3 + [np.nan] * 91)
    found = drawn(real, real.assign(rare=real["age"]))
    assert set(found.real_correlations[found.correlated.index("rare")]) == {None}
    assert found.worst_pairs == ()


def test_the_worst_column_and_pair_are_named():
    real = people(1000, 0)
    real["twin"] = real["height"] + 1
    found = drawn(real, real.assign(age=real["age"] + 30, twin=real["twin"].to_numpy()[::-1]))
    assert [name for name, _ in found.worst_columns] == ["age"]
    assert (found.worst_pairs[0].names, found.worst_pairs[0].real) == (("height", "twin"), 1)


def test_a_wide_heat_map_keeps_the_related_columns():
    real = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 40))).add_prefix("x")
    found = drawn(real.assign(x39=real["x38"] * 2))
    assert len(found.correlated) == MOST_IN_HEAT_MAP
    assert found.correlated[-2:] == ("x38", "x39")


def test_a_copy_lies_at_distance_zero_and_the_holdout_does_not():
    distances = drawn(people(300, 0), holdout=people(300, 1)).distances
    assert (distances.name, distances.synthetic[0], distances.real[0]) == ("holdout", 1, None)


def test_no_rare_cell_reaches_the_page_even_from_a_copy(report):
    real = people(300, 0).assign(name=[f"Person Zq{n}" for n in range(300)])
    real.loc[:8, "job"] = "Astronaut"
    real.loc[0, ["income", "height"]] = 987_654_321, 12.345
    holdout = people(100, 1).assign(name="Someone", region="Atlantis")
    partial = real.assign(name=[*real["name"][:3], *["Nobody"] * 297])
    tables = {"copy": real, "partial": partial, "holdout": holdout}
    page = report(real, tables, "--metrics", "dcr,hellinger,exact_copies")
    assert not re.search("Astronaut|Atlantis|Zq|987,?654|9.87|12[.]345", page)


def test_every_picture_is_there_despite_one_bad_file(report):
    tables = {"good": people(200, 2), "bad": people(9, 2)[["age"]], "holdout": people(99, 1)}
    page = report(
        people(200, 0), tables, "--target", "illness", "--metrics", "accuracy,dcr", status=1
    )
    sections = ["metrics", "worst", "distances", "models", "correlations", "columns", "inputs"]
    assert re.findall('<h2 id="(.*?)"', page) == ["standing", *sections]
    assert re.findall("<h3>(.*?)<", page) == ["accuracy", *people(1, 0)]
    assert ">forest<" in page
    assert "the table could not be read" in page


@pytest.mark.parametrize("rows", [1, 9])
def test_a_tiny_table_shows_nothing_of_itself(report, rows):
    page = report(people(rows, 0), {"copy": people(rows, 0)}, "--metrics", "dcr")
    assert page.count("Too few rows to draw.") == 8
    assert "h4v" not in page
    assert '<td style="background' not in page


@pytest.mark.slow
@pytest.mark.parametrize(
    ("width", "media"), [(DESKTOP, "screen"), (PHONE, "screen"), (PAPER, "print")]
)
def test_the_page_fits_and_keeps_text_as_text(report, folder, visit, width, media):  # noqa: F811
    def table(seed):
        rows = people(400, seed).rename(columns={"height": HOSTILE}).replace({"A": HOSTILE})
        return rows.assign(seen=pd.date_range("2001-01-01", periods=400, freq="7h"))

    tables = {"holdout": table(1), **{f"a_generator_{n}<b>": table(n) for n in range(2, 6)}}
    report(table(0), tables, "--target", "illness", "--metrics", "accuracy,linkability")
    page = visit(folder / "r.html", width, media)
    assert layout_faults(page) == []
    assert page.locator("img, b").count() == 0
    assert page.get_by_role("heading", name=HOSTILE).count() == 1
