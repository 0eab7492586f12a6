"""What every ready generator shares: the encoding of columns, and of keys."""

from sdgrank.study.generators.ready import cart, main
from tests.study.project import awkward_rows, read_rows, write_rows


def test_encoding_for_a_library_loses_nothing(folder, monkeypatch):
    rows = [*awkward_rows()]
    rows[1]["born"] = "9999-12-31"
    write_rows("train.csv", rows)
    kinds = ["numeric", "numeric", "categorical", "categorical", "date", "date", "numeric", "text"]
    write_rows("types.csv", ({"column": c, "type": k} for c, k in zip(rows[0], kinds, strict=True)))
    given = {}

    def stand_in(job, **settings):
        given.update(settings)
        return job.train

    monkeypatch.setattr(cart, "generate", stand_in)
    settings = ["n=3", "kind=a=b", "on=False", "limit=null"]
    main.main(["cart", "train.csv", "out.csv", "200", "1", "types.csv", *settings])
    assert given == {"n": 3, "kind": "a=b", "on": False, "limit": None}
    expected = [{**row, "weight (kg)": str(float(row["weight (kg)"]))} for row in rows]
    assert read_rows("out.csv") == [
        {k: v for k, v in it.items() if k != "outcome"} for it in expected
    ]
