"""Cells of a known type: strictly read in real data, and counted against a synthetic table."""

import numpy as np
import pandas as pd
import pytest

import sdgrank
from sdgrank.core.errors import InputError
from sdgrank.evaluation.evaluator import prepare
from sdgrank.tables.microdata.data import read_data
from sdgrank.tables.microdata.roles import Roles
from tests.tables.microdata.tables import contents, read, typing, write

MOMENTS = pd.Timestamp("2019-01-01") + pd.to_timedelta(np.arange(60) * 1_234_567, "s")
SECONDS = [it.timestamp() for it in MOMENTS]
DAYS = [it.timestamp() for it in MOMENTS.normalize()]
MEASUREMENTS = [f"{at}.5" for at in range(60)]


def frame(cells, **others):
    return pd.DataFrame({"x": cells, **others}).astype(str)


@pytest.mark.parametrize(
    ("layout", "hours_east"),
    [
        ("%d%b%Y:%H:%M:%S", 0),
        ("%d-%b-%y %I.%M.%S.000000 %p", 0),
        ("%Y-%m-%d-%H.%M.%S.000000", 0),
        ("%Y-%m-%d %H:%M:%S.0000000", 0),
        ("%Y-%m-%d %H:%M:%S EST", -5),
        ("%Y-%m-%d %H:%M:%S Asia/Tokyo", 9),
        ("%Y-%m-%d %H:%M:%S+01", 1),
        ("%a %b %d %H:%M:%S %Y", 0),
        ("%a, %d %b %Y %H:%M:%S +0200", 2),
        ("%Y%m%dT%H%M%S", 0),
        ("%Y%m%d%H%M%S", 0),
        ("%d.%m.%Y %H:%M:%S", 0),
        ("%Y年%m月%d日 %H:%M:%S", 0),
    ],
)
def test_timestamps_are_dates_and_no_identifiers(layout, hours_east):
    texts = (MOMENTS + pd.Timedelta(hours=hours_east)).strftime(layout)
    assert read(frame(texts.str.upper() if "%d%b" in layout else texts)) == {"x": ("date", SECONDS)}


@pytest.mark.parametrize("layout", ["%d%m%Y", "%Y%m%d", "%Y-%b-%d", "%Y-%d-%m", "%d. %B %Y"])
def test_days(layout):
    texts = MOMENTS.strftime(layout).str.replace("October", "Oktober").str.replace("May", "Mai")
    assert read(frame(texts)) == {"x": ("date", DAYS)}


def test_hl7_times_to_the_minute_stored_as_numbers():
    table = pd.DataFrame({"x": MOMENTS.strftime("%Y%m%d%H%M").astype(int)})
    assert read(table) == {"x": ("date", [it - it % 60 for it in SECONDS])}


def test_a_partial_date_is_its_first_day():
    texts = ["2021", "2021-05", "2021-05-18", "2021-05-18T04:41"]
    assert read(frame(texts)) == {"x": ("date", [pd.Timestamp(it).timestamp() for it in texts])}


def test_two_digit_years_lie_in_the_past_and_a_copy_in_iso_is_a_copy():
    real = frame(["1/12/48", "7/30/93", "2/3/05"])
    copy = frame(["1948-01-12", "1993-07-30", "2005-02-03"])
    assert contents(prepare(real).compare(copy).synthetic) == read(real) == read(copy)
    assert typing(real)["x"].latest_year == pd.Timestamp.now().year


@pytest.mark.parametrize(
    ("cells", "advice", "roles", "first"),
    [
        (["01/02/1970", "03/04/1970"], '"%d/%m/%Y" or', {"formats": {"x": "%d/%m/%Y"}}, 31 * 86400),
        (
            [f"w{at:03} 1970 00:00:{at:02}" for at in range(1, 40)],
            "--column-format",
            {"formats": {"x": "w%j %Y %H:%M:%S"}},
            1,
        ),
        ([*["Pending"] * 5, *MEASUREMENTS], "--missing", {"missing": ("pending",)}, None),
        (
            ["about 9", *(f"{2000 + at * 99}.3" for at in range(60))],
            "--missing",
            {"missing": ("about 9",)},
            None,
        ),
        (["<0.1", *MEASUREMENTS], "--type", {"types": {"x": "categorical"}}, "<0.1"),
        (["1,234", "5,678"], "1,234.5 or 1.234,5", {"formats": {"x": "1.234,5"}}, 1.234),
        (["1,234", "5,678"], "1,234.5 or 1.234,5", {"formats": {"x": "1,234.5"}}, 1234),
        (["inf", *MEASUREMENTS], "--missing", {"missing": ("inf",)}, None),
    ],
)
def test_each_error_s_advice_works(cells, advice, roles, first):
    with pytest.raises(InputError, match=advice):
        prepare(frame(cells))
    assert read(frame(cells), **roles)["x"][1][0] == first


def test_the_advice_works_when_only_another_table_is_ambiguous():
    real, synthetic = frame(["2024-02-01", "2024-04-03"]), frame(["01/02/2024", "03/04/2024"])
    with pytest.raises(InputError, match='"%d/%m/%Y" or'):
        prepare(real).compare(synthetic)
    evaluator = prepare(real, roles=Roles(formats={"x": "%d/%m/%Y"}))
    assert contents(evaluator.compare(synthetic).synthetic) == read(real)


def test_one_run_reports_every_faulty_column():
    stray = ["see notes", *MEASUREMENTS[1:]]
    table = frame(stray, fine=MEASUREMENTS, y=stray[::-1], z=["01/02/2020", "03/04/2020"] * 30)
    with pytest.raises(InputError) as caught:
        prepare(table)
    assert [line.split('"')[1] for line in str(caught.value).splitlines()] == ["x", "y", "z"]
    clean = table.assign(x=MEASUREMENTS, y=MEASUREMENTS, z="2020-01-02")
    with pytest.raises(InputError, match=r'(?s)holdout: column "x", data row 1:.*"y", data row 60'):
        prepare(clean, table.assign(z="2020-01-02"))


@pytest.mark.parametrize("marker", ["N", "X", "**", "unknown", "k.A.", "fehlt"])
def test_a_marker_among_numbers_is_missing(marker):
    found = typing(frame([*MEASUREMENTS, *[marker] * 5]))["x"]
    assert (found.kind, found.missing) == ("numeric", (marker,))


def test_a_number_that_stands_for_missing_however_it_is_written():
    for cells in (["-99", "-99.0", "1.5"], [-99, -99, 1.5]):
        assert read(pd.DataFrame({"x": cells}), missing=("-99",))["x"][1] == [None, None, 1.5]


@pytest.mark.parametrize(
    "codes", [["250.1", "250.10", "401.9"], ["0389", "389", "4019"], ["V10", "250.0", "250.00"]]
)
def test_codes_stay_as_written(tmp_path, codes):
    path = write(tmp_path, frame(codes * 2, y=0.5).to_csv(index=False))
    assert read(path)["x"] == ("categorical", codes * 2)
    assert read(path, types={"x": "categorical"})["x"][1] == codes * 2


@pytest.mark.parametrize(
    ("real", "garbled"),
    [(MEASUREMENTS, it) for it in ("12.5.3", "five", "inf", "1e999", "#VALUE!", "3 7", "1,234")]
    + [(MOMENTS.astype(str), it) for it in ("2021-02-30", "soon", "now", "12.5", "01/02/2020")],
)
def test_a_bad_synthetic_cell_counts_against_its_table(real, garbled):
    synthetic = frame([garbled, *real[1:]])
    assert prepare(frame(real)).encoder.encode(read_data(synthetic)).bad_cells == {"x": 1}
    metrics = ["ks", "range_adherence"]
    with pytest.warns(UserWarning, match='"x"'):
        result = sdgrank.evaluate(frame(real), {"s": synthetic}, metrics=metrics, references=False)
    assert result.to_frame()[metrics].iloc[0].tolist() == pytest.approx([1 / 60, 59 / 60])


def test_long_columns_are_read_as_short_ones_are(tmp_path):
    """They are sampled by row, and come in several parts."""
    numbers = np.random.default_rng(0).normal(100, 20, 30_000).round(3)
    table = pd.DataFrame({"x": numbers, "rare": None, "code": "389"})
    table.loc[29_001, ["x", "rare", "code"]] = np.nan, "2021-05-18", "0389"
    for options in ({"na_rep": "NA"}, {"sep": ";", "decimal": ","}):
        found = read(write(tmp_path, table.to_csv(index=False, **options)))
        assert found == read(table)
        assert [kind for kind, _ in found.values()] == ["numeric", "date", "categorical"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("case", "synthetic", "metric", "value"),
    [
        ("rekeyed-copy-wins", "rekeyed_copy.csv", "exact_copies", 1),
        ("missing-marker", "copy_plus_cents.csv", "near_copies", 1),
        ("codes-merged", "synthetic.csv", "tvd", 0.375),
        ("timestamps-taken-for-ids", "nine_years_late.csv", "ks", 0.875),
        ("two-digit-birth-years", "copy_iso.csv", "exact_copies", 1),
        ("ignored-nested-column", "synthetic.parquet", "ks", 0),
    ],
)
def test_known_cases(shared, case, synthetic, metric, value):
    path = shared / "cases" / "faults" / case / synthetic
    result = sdgrank.evaluate(path.with_stem("real"), [path], metrics=[metric], references=False)
    assert result.to_frame()[metric].tolist() == [pytest.approx(value)]


def test_known_files(shared):
    faults = shared / "cases" / "faults"
    assert len(read_data(faults / "cdc-wonder-footer" / "real.txt").table) == 30
    for name in ("ddmmyyyy.csv", "partial_iso.csv"):
        assert (
            next(iter(typing(faults / "timestamps-taken-for-ids" / name).values())).kind == "date"
        )
    assert typing(shared / "data" / "clinical" / "flchain.csv")["mgus"].kind == "categorical"
    assert typing(shared / "data" / "acs" / "ma2019.csv")["NOC"].kind == "numeric"
