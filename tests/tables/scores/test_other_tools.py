"""Other tools' tables of results: the draft reads them, and ranks only what can be ranked."""

import io
import re

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sdgrank
from sdgrank.core.errors import ProblemsError
from sdgrank.drafting.from_scores import draft_for_table
from sdgrank.tables.scores.read import read_evaluations
from tests.building import spec_from


@pytest.fixture
def drafted(tmp_path):
    def drafted(text, extra=""):
        path = tmp_path / "t.csv"
        path.write_text(text)
        draft = draft_for_table([path], {})[0]
        spec = spec_from(draft.replace("better: }", "better: higher}") + extra)
        return draft, spec, read_evaluations([path], spec)

    return drafted


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Model,Cleaning,score\na,raw,.7\na,cut,.8\nb,raw,.6\nb,cut,.9\n", ("Model", "Cleaning")),
        ("Model,score,Cleaning\na,.7,raw\na,.7,cut\nb,.6,raw\nb,.9,cut\n", ("Model", "Cleaning")),
        ("Model,eps,score\na,1,.7\na,10,.8\nb,1,.6\nb,10,.9\n", ("Model", "eps")),
        ("eps,Model,score\n1,a,.7\n10,a,.8\n1,b,.6\n10,b,.9\n", ("Model", "eps")),
        (
            "Model,Size,Cut,score,gpu\na,S,no,.7,x\na,L,no,.8,y\na,L,yes,.6,x\nb,S,no,.9,x\n",
            ("Model", "Size", "Cut"),
        ),
    ],
)
def test_the_draft_finds_every_column_that_names_a_generator(drafted, text, keys):
    _, spec, table = drafted(text)
    assert spec.table.generator == keys
    assert list(spec.metrics) == ["score"]
    assert len(table.generators) == 4


def test_repeated_rows_with_a_timestamp_are_runs(drafted):
    rows = [f"{name},0.{day},2024-01-0{day}\n" for day, name in enumerate("aabb", 1)]
    _, spec, table = drafted("model,score,timestamp\n" + "".join(rows))
    assert (spec.table.run, table.generators) == ("timestamp", ("a", "b"))


@pytest.mark.parametrize("extra", ["", "method: {missing: worst}\n"])
@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("", "No generator's name occurs in two data sets"),
        ("base,big,.1\nbase,small,.2\n", '"big_gan" and "small_gan" differ only in their data'),
    ],
)
def test_names_that_carry_the_data_set_are_refused(drafted, more, message, extra):
    text = "file,dataset,f1\nbig_gan,big,.9\nbig_bn,big,.8\nsmall_gan,small,.7\n"
    with pytest.raises(ProblemsError, match=message) as caught:
        drafted(text + more, extra)
    assert "missing: worst" not in str(caught.value)


@pytest.mark.parametrize("name", ["oracle", "val", "Real (train)", "ground_truth", "test.csv"])
def test_rows_of_real_data_are_drafted_as_references_to_confirm(drafted, name):
    draft, _, table = drafted(f"method,f1\n{name},.9\nrealtabformer,.8\ntrain-gan,.7\n")
    assert (table.references, len(table.generators)) == ((name,), 2)
    assert "confirm `references`" in draft


def test_intervals_and_verdicts_are_not_drafted_as_metrics(drafted):
    _, spec, table = drafted("generator,f1,f1_low,f1_high,leak,leak_limit\na,.5,.4,.6,found,3\n")
    assert list(spec.metrics) == list(table.intervals) == ["f1"]


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        lambda frame: pl.from_pandas(frame).cast({"f1": pl.Float32, "generator": pl.Categorical}),
        pa.Table.from_pandas,
        pa.RecordBatch.from_pandas,
    ],
)
def test_polars_and_arrow_are_ranked_as_pandas_is(drafted, convert):
    text = "generator,run,reference,f1\na,1,false,0.1\nb,1,false,0.7\nreal,,true,\n"
    _, spec, table = drafted(text)
    frame = convert(pd.read_csv(io.StringIO(text)))
    assert read_evaluations([frame], spec) == table
    assert re.search("b.*a", "".join(sdgrank.rank(spec, frame).to_frame()["generator"]))
