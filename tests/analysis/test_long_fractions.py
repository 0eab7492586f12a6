"""Many anchors at reference rows give exact scores of thousands of digits."""

import json

import numpy as np
import pandas as pd

from sdgrank.ranking.references import FRESH, INDEPENDENT


def test_every_command_takes_them(run, folder):
    names, random = [f"m{it}" for it in range(30)], np.random.default_rng(0)
    metric = {"indicator": "use", "better": "higher", "best": FRESH, "worst": INDEPENDENT}
    spec = {"version": 2, "method": {"points": "scale"}, "metrics": dict.fromkeys(names, metric)}
    spec["purposes"] = {"any": {"indicators": ["use"], "desired": names}}
    (folder / "spec.yaml").write_text(json.dumps(spec))
    rows = [
        [name, f"d{dataset}", name not in "ab", *(level + random.random(30) / 10)]
        for dataset in range(12)
        for name, level in {"a": 0.6, "b": 0.3, FRESH: 0.9, INDEPENDENT: 0}.items()
    ]
    table = pd.DataFrame(rows, columns=["generator", "dataset", "reference", *names])
    table.to_csv("evaluations.csv", index=False)
    for command in ("ledger init", "record spec", "record evaluations", "rank -o result.json"):
        run(*command.split())
    [first, _] = json.loads((folder / "result.json").read_text())["purposes"]["any"]["ranking"]
    assert (first["generator"], len(first["exact"]) > 2 * 4300) == ("a", True)
    for command in (
        "sensitivity",
        "explain --format json",
        "dossier",
        "ledger show rankings",
        "audit result.json",
    ):
        run(*command.split())
