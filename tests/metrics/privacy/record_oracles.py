"""`python -m tests.metrics.privacy.record_oracles` runs the peers and writes oracles.json."""

import json
from pathlib import Path

import pandas as pd

from tests.metrics.privacy.tables import people, score, with_noise

ORACLES = Path(__file__).with_name("oracles.json")
LEAKS = (0, 0.1, 0.5, 1)


def for_distances():
    """With gaps, a constant column, unseen categories and numbers outside the real range."""
    real, synthetic = people(400, 0).assign(site=7), with_noise(people(40, 1), 2)
    return real, synthetic.assign(site=[7, 8] * 20, region=["A", "B", "C", "Z"] * 10), real


def for_attacks(leak):
    """Equal sizes and no gaps: there the definitions agree."""
    real, fresh, holdout = (
        people(3000, seed).drop(columns=["weight", "smokes"]) for seed in range(3)
    )
    leaked = round(leak * len(real))
    return real, pd.concat([real[:leaked], fresh[leaked:]]), holdout


def main():
    from benchmarks.privacy import ANONYMETER, SDMETRICS, run_peer

    distances = run_peer(SDMETRICS, "sdmetrics_dcr", for_distances(), queries=None)[1]
    risks = {}
    for leak in LEAKS:
        tables = for_attacks(leak)
        halves = score("linkability", *tables).details["halves"]
        everyone = {"attacks": len(tables[0]), "halves": halves}
        risks[leak] = {
            "singling_out": run_peer(ANONYMETER, "singling_out", tables, attacks=500)[1],
            "linkability": run_peer(ANONYMETER, "linkability", tables, **everyone)[1],
        }
    ORACLES.write_text(json.dumps({SDMETRICS[0]: distances, ANONYMETER[0]: risks}, indent=1) + "\n")


if __name__ == "__main__":
    main()
