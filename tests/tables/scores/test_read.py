"""Tables of evaluations as people save them, and as they get them wrong."""

import gzip
import io
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import sdgrank
from sdgrank.core.errors import ProblemsError, UsageError
from sdgrank.drafting.from_scores import draft_for_table
from sdgrank.ranking.canonical import to_canonical
from sdgrank.tables.scores.read import read_evaluations
from tests.building import spec_from

SPEC = spec_from(
    "version: 1\nmetrics: {PCD: {indicator: u, better: lower}, AD: {indicator: u, better: lower}}\n"
    "purposes: {p: {indicators: [u], desired: [PCD, AD]}}"
)
CLEAN = "generator,PCD,AD\nbn,0.24,1234.5\nmodèle,0.125,-3\n"
FRAME = pd.read_csv(io.StringIO(CLEAN))


def read(*sources):
    return to_canonical(read_evaluations(sources, SPEC))


@pytest.fixture
def save(folder):
    def save(content, name="t.csv"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


EXPECTED = {
    "format": "sdgrank-evaluations/1",
    "metrics": ["AD", "PCD"],
    "rows": [
        ["bn", "", "", False, "", "1234.5", "0.24"],
        ["modèle", "", "", False, "", "-3", "0.125"],
    ],
}
SAVED = {
    "clean": CLEAN,
    "Excel CSV UTF-8": ("\ufeff" + CLEAN.replace("\n", "\r\n")),
    "Excel CSV in Germany": "generator;PCD;AD\r\nbn;0,24;1.234,5\r\nmodèle;0,125;-3\r\n".encode(
        "cp1252"
    ),
    "Excel Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "Excel formats": 'generator,PCD,AD\nbn,24%,"1,234.50"\nmodèle,1.25E-01,-3.00\n',
    "Excel padding": "Results,,,\n,,,\ngenerator,PCD,AD,\nbn,0.24,1234.5,\n,,,\nmodèle,0.125,-3,\n",
    "Excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "French spaces": "generator;PCD;AD\nbn;0,24;1\u202f234,5\nmodèle;0,125;−3\n",
    "quoted decimal commas": 'generator,PCD,AD\nbn,"0,24","1234,5"\nmodèle,"0,125",-3\n',
    "R write.csv": '"","model","PCD","AD"\n"1","bn",0.24,1234.5\n"2","modèle",0.125,-3\n',
    "R write.csv2": '"";"PCD";"AD"\n"bn";0,24;1234,5\n"modèle";0,125;-3\n',
    "R write.table": '"generator" "PCD" "AD"\n"1" "bn" 0.24 1234.5\n"2" "modèle" 0.125 -3\n',
    "R write.table, row names": '"PCD"\t"AD"\n"bn"\t0.24\t1234.5\n"modèle"\t0.125\t-3\n',
    "pandas index": FRAME.rename(columns={"generator": "model"}).to_csv(),
    "case and spaces": " Generator , pcd , Ad \nbn , 0.24 , 1234.5\nmodèle , .125 , -3\n",
    "decomposed accent": CLEAN.replace("è", "e\u0300"),
    "titles": f"Results, final\nExported,2024\n\n{CLEAN}\nSource: our own runs\n",
    "comments": f"# made by a script\n{CLEAN}# the end\n",
    "units": CLEAN.replace("AD\n", "AD\n,(norm),%\n"),
    "rows of missing values": CLEAN.replace("bn,", ",-,-\nNA,NA,NA\nbn,"),
    "Markdown": "|generator|PCD|AD|\n|:--|--:|--:|\n|bn|0.24|1234.5|\n|modèle|0.125|-3|\n",
    "a margin and a note": "".join(f",{it}\n" for it in [*CLEAN.split(), "Source: our runs"]),
    "many notes": CLEAN + "this is a note about the table\n" * 20_000,
    "names last": "PCD,AD,Model\n0.24,1234.5,bn\n0.125,-3,modèle\n",
    "dates first": "date,name,PCD,AD\n2024-01-01,bn,0.24,1234.5\n2024-01-02,modèle,0.125,-3\n",
    "no runs, from R": "generator,run,PCD,AD\nbn,NA,0.24,1234.5\nmodèle,NA,0.125,-3\n",
    "pandas agg": ",PCD,,AD,\n,std,mean,std,mean\nbn,9,0.24,9,1234.5\nmodèle,9,0.125,9,-3\n",
    "pandas stack": FRAME.set_index("generator").stack().to_csv(),
    "long, any value": FRAME.melt("generator", value_name="estimate").to_csv(index=False),
    "transposed, with weights": "Metric,Weights,bn,modèle\nPCD,.5,0.24,0.125\nAD,.5,1234.5,-3\n",
    "fenced": f"```csv\n{CLEAN}```\n",
    "transposed, numbered": "No.,metric,seed,bn,modèle,Unnamed: 5\n"
    "1,PCD,7,0.24,0.125,\n2,AD,7,1234.5,-3,\n",
    "no spread for one run": CLEAN.replace("0.24", "0.24 ± nan"),
    "pipes": CLEAN.replace(",", "|"),
    "spreads": 'generator,PCD,AD\nbn,0.24 ± 0.1,1234.5+/-2\nmodèle,"0.125 (0.1, 0.2)",-3 [1]\n',
    "other columns": "x,x,AD,Generator,PCD\n?,1,1234.5,bn,0.24\n?,2,-3,modèle,0.125\n",
    "long": FRAME.melt("generator", var_name="metric").to_csv(index=False),
    "long, foreign": FRAME.melt("generator").rename(columns={"generator": "model"}).to_csv(),
    "transposed": FRAME.set_index("generator").T.to_csv(),
    "transposed, with notes": "Metric,Unit,bn,modèle\nPCD,-,0.24,0.125\nX,s,?,?\nAD,%,1234.5,-3\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_text_as_saved(save, content):
    assert read(save(content)) == EXPECTED


def test_gzip_and_standard_input(save, paper, run):
    assert read(save(gzip.compress(CLEAN.encode()), "t.csv.gz")) == EXPECTED
    piped = run("rank", "-", "--format", "json", stdin=(paper / "evaluations.csv").read_text())
    assert piped.stdout == run("rank", "--format", "json").stdout


def test_workbook_with_a_cover_sheet_and_a_margin(folder):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet("Results")
    for row in [["Table 3"], [], list(FRAME.columns), *FRAME.to_numpy().tolist()]:
        sheet.append([None, *row])
    book.save("t.xlsx")
    assert read("t.xlsx") == EXPECTED


def test_workbook_with_a_sheet_for_each_generator_a_legend_and_a_hidden_sheet(folder):
    with pd.ExcelWriter("t.xlsx") as book:
        for name, rows in [*FRAME.groupby("generator"), ("old", FRAME[:1])]:
            rows[["PCD", "AD"]].to_excel(book, sheet_name=name, index=False)
        pd.DataFrame({"PCD": ["pairs"], "AD": ["leaks"]}).to_excel(
            book, sheet_name="key", index=False
        )
        book.book["old"].sheet_state = "hidden"
    assert read("t.xlsx") == EXPECTED


@pytest.mark.parametrize("cell", ["ZZ60000", "XFD1048576"])
def test_workbook_with_a_stray_cell_far_away(folder, cell):
    with pd.ExcelWriter("t.xlsx") as book:
        FRAME.to_excel(book, index=False)
        book.book.active[cell] = "x"
    with pytest.raises(ProblemsError, match=f"reaches to cell {cell}"):
        read("t.xlsx")


def test_workbook_with_merged_labels(folder):
    frame = pd.concat([FRAME.assign(run=1), FRAME.assign(run=2)]).set_index(["generator", "run"])
    frame.sort_index().to_excel("t.xlsx")
    assert read("t.xlsx") == read(frame)
    assert [row[2] for row in read(frame)["rows"]] == ["1", "2", "1", "2"]


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_index("generator"),
        FRAME.set_index("generator").T,
        FRAME.astype({"PCD": "float32"}),
    ],
)
def test_data_frames(frame):
    before = frame.copy()
    assert read(frame) == EXPECTED
    assert frame.equals(before)


@pytest.mark.parametrize("names", [("bn.csv", "modèle.csv"), ("bn/r.csv", "modèle/r.csv")])
def test_a_file_for_each_generator(save, names):
    first, second = names
    files = save("PCD,AD\n0.24,1234.5", first), save("metric,value\nAD,-3\nPCD,0.125", second)
    assert read(*files) == EXPECTED


def test_a_series_for_each_generator(save):
    rows = FRAME.set_index("generator").iterrows()
    assert read(*(save(row.rename(None).to_csv(), f"{name}.csv") for name, row in rows)) == EXPECTED


def test_seeds_in_a_file_for_each_generator_are_no_generators(save):
    files = save("seed,PCD,AD\n1,1,1\n2,1,1", "a.csv"), save("seed,PCD,AD\n3,1,1\n4,1,1", "b.csv")
    with pytest.raises(ProblemsError, match='"a" is repeated'):
        read(*files)


@pytest.mark.parametrize(
    "names", [("NA", "None"), ("0.1", "1"), ("1", "10"), ("A", "a"), ("best", "SD"), ("b", "x: 3")]
)
@pytest.mark.parametrize("header", ["generator", "epsilon", ""])
def test_odd_generator_names(save, header, names):
    table = save(f"{header},PCD,AD\n{names[0]},1,2\n{names[1]},3,\n")
    assert read_evaluations([table], SPEC).generators == tuple(sorted(names))


def test_row_names_from_r_beside_whole_numbers(save):
    table = read_evaluations([save('"PCD" "AD"\n"a" 1 2\n"b" 3 4\n')], SPEC)
    assert (table.generators, table.values) == (("a", "b"), {"PCD": [1, 3], "AD": [2, 4]})


@pytest.mark.parametrize(
    ("table", "metrics"),
    [
        ("model,mean_abs_error,f1,f1_std\na,1,2,3\nb,4,5,6", ["mean_abs_error", "f1"]),
        ("model,train,test\na,1,2\nb,3,4", ["train", "test"]),
        ("generator,variable,value\na,PCD,1\na,AD,2", ["PCD", "AD"]),
    ],
)
def test_the_metrics_of_a_draft(save, table, metrics):
    assert draft_for_table([Path(save(table))], {})[1] == metrics


def test_a_run_written_as_a_float_is_the_same_run():
    runs = FRAME.assign(run=1)
    assert read(runs.drop(columns="AD"), FRAME.assign(run=1.0).drop(columns="PCD")) == read(runs)


@pytest.mark.parametrize("arguments", [(SPEC, {"PCD": [1]}), (SPEC, None), ({}, FRAME)])
def test_an_argument_of_another_type(arguments):
    with pytest.raises(UsageError, match=r"as a path,? or"):
        sdgrank.rank(*arguments)


def test_a_file_for_each_metric():
    assert read(FRAME[["generator", "PCD"]], FRAME[["generator", "AD"]][::-1]) == EXPECTED


def test_labels_survive_transposing_and_melting(save):
    frame = pd.concat([FRAME.assign(dataset=it, reference=[True, False]) for it in "xy"])
    long = frame.melt(["generator", "dataset", "reference"], var_name="metric")
    assert read(save(frame.T.to_csv(header=False))) == read(long) == read(frame)
    assert read(frame)["rows"][1][:4] == ["bn", "y", "", True]


@pytest.mark.parametrize(
    ("rows", "value"),
    [
        ("a;0,5;1,234\nb;0,1;2", "1.234"),
        ("a;0.5;1,234\nb;0.1;987", "1234"),
        ("a;0,5;1.234\nb;0,1;987", "1234"),
        ("a;1;1,234\nb;2;1,234,567", "1234"),
        ("a;1;1.234\nb;2;987", "1.234"),
    ],
)
def test_other_cells_settle_a_separator(save, rows, value):
    table = read_evaluations([save(f"generator;PCD;AD\n{rows}")], SPEC)
    assert table.values["AD"][0] == Decimal(value)


HEAD = "generator,PCD,AD\n"
WRONG = [
    (f"{HEAD}a,1,2\n\nb,1,O.5", "wrong-cell", 4, 'column "AD": "O.5" is not a number'),
    *(
        (f"{HEAD}a,1,{it}", "wrong-cell", 2, it)
        for it in ("inf", "1_0", "1 2", "1.2.3", "<0.1", "0 500", "900 ± 3 ms", "2024-01-02")
    ),
    (f"{HEAD}a,1,2\nb,,2", "missing-value", 3, 'column "PCD"'),
    (f"{HEAD}a,1,2\nb,1,NaN", "missing-value", 3, 'column "AD"'),
    (f"{HEAD}a,1,2\n,1,2", "wrong-cell", 3, "no name"),
    (f"{HEAD}a,1,2\nb,1,2\na,1,2", "repeated-row", 4, "row 2"),
    (f"{HEAD}a,1,2\n{HEAD}b,1,2", "repeated-header", 3, "repeats the header"),
    ("generator,PCD,AD,ad\na,1,2,3", "repeated-header", 1, "columns 3 and 4"),
    ("generator,PCD,ADD\na,1,2", "missing-metric", 1, 'If it is "ADD"'),
    (f"{HEAD}a,1,2\nb,0,5,2", "ragged-row", 3, "decimal comma"),
    (f"{HEAD}a,0,5,2\nb,0,7,2", "ragged-row", 2, "decimal comma"),
    (f"{HEAD}a,1,2\nb", "ragged-row", 3, "1 cell"),
    (f'{HEAD}a,1,"1,234"\nb,2,3', "ambiguous-number", 2, "1.234 or 1234"),
    (f'{HEAD}a,1,"1,234"\nb,2,0.5', "ambiguous-number", 2, "ambiguous"),
    (f"{HEAD}a,1,1e-3000000", "limit", 2, "exponent"),
    (f'{HEAD}a,1,2\n"b,1,2\nc,1,2', "syntax", 3, "quotation marks"),
    ("generator,PCD,AD,reference\na,1,2,maybe", "wrong-cell", 2, "neither true nor false"),
    ("generator,PCD,AD,sha256\na,1,2,abc", "wrong-cell", 2, "SHA-256"),
    ("generator,dataset,PCD,AD\na,x,1,2\nb,,1,2", "wrong-cell", 3, "data set"),
    ("metric,a,b\nPCD,1,2\nAD,1,x", "wrong-cell", 3, 'column "b"'),
    ("generator,metric,value\na,PCD,1\na,AD,1\nb,other,1", "missing-value", None, '"b"'),
    (f"{HEAD}a,1,2\nb,1,2\nTotal,2,4", "summary-row", None, '"Total"'),
    (f"{HEAD}Median,1,2\na,1,2\nb,1,2", "summary-row", None, '"Median"'),
    ("metric,a,b,Mean,Std\nPCD,1,3,2,1\nAD,1,3,2,1", "summary-row", None, '"Mean"'),
    (f"run,{HEAD}1,a,1,2\n2,a,1,2\nstd,a,0,0", "summary-row", None, 'run "std"'),
    (f"run,{HEAD}1,a,1,2\n2,a,1,2\n,a,1,2", "summary-row", None, "no run"),
    (f"dataset,{HEAD}x,a,1,2\nAverage,a,1,2", "summary-row", None, '"Average"'),
    (f"run,{HEAD}1,CTGAN,1,2\n2,ctgan,1,2", "spelling", None, '"CTGAN" and "ctgan"'),
    (f"dataset,{HEAD}Adult,a,1,2\nadult,b,1,2", "spelling", None, '"Adult" and "adult"'),
    ("metric,a,a_std,b\nPCD,1,0,2\nAD,1,0,2", "summary-row", None, '"a_std"'),
    (",a,,b,\n,mean,std,mean,std\nPCD,1,0,2,0\nAD,1,0,2,0", "summary-row", None, '"a/std"'),
    ("generator,metric,train,test\na,PCD,1,2\na,AD,1,2", "missing-column", 1, "`table.value`"),
    (f"{HEAD}a,24%,2\nb,25,2", "ambiguous-number", 3, "25% or 25"),
    (f",{HEAD},a,inf,inf\n,b,1,2\n,c,1,2", "wrong-cell", 2, '"inf"'),
    ("x,,generator,PCD,AD\n,,a,failed,failed\n,,b,1,2\n,,c,1,2", "wrong-cell", 2, '"failed"'),
    (",PCD,,AD,\n,x,y,x,y\na,1,2,3,4\nb,1,2,3,4", "missing-metric", 1, '"PCD/y"'),
    (f"{HEAD}a,1,2\nb,1,2\nGAN: 300 epochs,,", "missing-value", 4, "300 epochs"),
    pytest.param(f"{HEAD}a,1,1 ({'1' * 100_000}", "wrong-cell", 2, "not a number", id="long cell"),
    pytest.param(f"{HEAD}a,1,2{',' * 20_000_000}", "limit", None, "cells", id="long line"),
    (HEAD, "empty", 1, "no rows"),
    ("", "empty", None, "empty"),
    (b"PK\x03\x04\0\0\0", "syntax", None, "not text"),
]


@pytest.mark.parametrize(("content", "code", "row", "words"), WRONG)
def test_a_fault_is_named_with_its_place(save, content, code, row, words):
    with pytest.raises(ProblemsError) as refusal:
        sdgrank.rank(SPEC, save(content))
    problem = refusal.value.problems[0]
    assert (problem.file, problem.code, problem.line) == ("t.csv", code, row)
    assert words in problem.message


@pytest.mark.parametrize("name", ["t.xlsx", "t.csv.gz"])
def test_a_damaged_container(save, name):
    with pytest.raises(ProblemsError, match="This is not a"):
        read(save("nothing of the kind", name))


def test_a_misspelt_reference_does_not_let_the_real_data_compete(paper, run):
    with (paper / "spec.yaml").open("a") as spec:
        spec.write("table: {references: [mpon]}")
    assert 'the table has "mpom"' in run("rank", status=1).said


def test_nor_does_a_reference_that_the_table_names_at_more_length(paper, run):
    with (paper / "spec.yaml").open("a") as spec:
        spec.write("table: {references: [real]}")
    with (paper / "evaluations.csv").open("a") as table:
        table.write("Real data" + ",1" * 8)
    assert 'the table has "Real data"' in run("rank", status=1).said
