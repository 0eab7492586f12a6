"""An invented project, shaped as `init --real` and a study write it, with every kind of finding."""

import csv
import io

SPEC = """
version: 2
name: Heart failure registry
method: {points: scale, missing: worst}
metrics:
  hellinger: {indicator: fidelity, better: lower, best: fresh real rows, worst: 0.52}
  dependence: {indicator: fidelity, better: higher, best: 1, worst: 0}
  auc: {indicator: utility, better: higher, best: fresh real rows, worst: 0.5}
  copied_people: {indicator: privacy, better: lower}
  membership_advantage: {indicator: privacy, better: lower, best: 0, worst: 1}
purposes:
  public-release:
    description: Release to outsiders
    indicators: {fidelity: 1}
    desired: [hellinger, dependence]
    require:
      copied_people: {max: 0}
      membership_advantage: {max: 0.05}
      dependence: {beats: independent columns}
  model-training:
    description: Training models for use on patients
    indicators: {utility: 3/4, privacy: 1/4}
    desired: {auc: 1/2, membership_advantage: 1/2}
    require: {copied_people: {max: 0}}
"""
# As the first release drafted them: by places, and with no gate that stops a partial copy.
OLD_SPEC = """
version: 1
metrics:
  hellinger: {indicator: fidelity, better: lower}
  dependence: {indicator: fidelity, better: higher}
purposes:
  teaching: {indicators: {fidelity: 1}, desired: [hellinger, dependence]}
"""
COLUMNS = ("hellinger", "dependence", "auc", "copied_people", "membership_advantage", "epsilon")
GENERATORS = {
    "synthpop_cart": (0.03, 0.93, 0.79, 0, 0.31, None),
    "smoothed_cart": (0.07, 0.84, 0.77, 0, 0, None),
    "overfitted": (0.02, 0.97, 0.8, 320, 0.4, None),
    "marginals": (0.02, 0.01, 0.5, 0, 0, None),
    "mst-epsilon-0.1": (0.27, 0.04, 0.53, 0, 0, 0.1),
    "mst-epsilon-1": (0.12, 0.48, 0.68, 0, 0, 1),
    "mst-epsilon-10": (0.07, 0.66, 0.74, 0, 0, 10),
}
REFERENCES = {
    "fresh real rows": (0.02, 0.98, 0.8, 0, 0, None),
    "independent columns": (0.02, 0, 0.5, 0, 0.3, None),
    "copy of real": (0, 1, 0.8, 4000, 1, None),
}
MEMBERSHIP_LEAK = {"membership_advantage": 0.06, "leak": "found", "leak_people": 90}
HASHES = {name: f"{at:x}" * 64 for at, name in enumerate(GENERATORS, 1)}


def table(*only, edits=None, without=()):
    """CSV of the named generators, or all. `edits` has cells by generator and then column."""
    rows = []
    for name, values in {**GENERATORS, **REFERENCES}.items():
        row = {"generator": name, "reference": name in REFERENCES}
        row |= dict(zip(COLUMNS, values, strict=True))
        kept = row["dependence"]
        row |= {"dependence_low": round(kept - 0.03, 2), "dependence_high": round(kept + 0.03, 2)}
        row |= {"epsilon_lower_bound": row["epsilon"] and 0, "sha256": HASHES.get(name)}
        row |= dict.fromkeys(("leak", "leak_people", "leak_limit", "leak_detail"))
        if name in GENERATORS and row["copied_people"]:
            row |= {"leak": "found", "leak_people": 320, "leak_detail": "Their records reappear."}
        elif name in GENERATORS:
            row |= {"leak": "none found", "leak_limit": 12}
        row |= (edits or {}).get(name, {})
        if not only or name in only or name in REFERENCES:
            rows.append({key: it for key, it in row.items() if not key.startswith(without)})
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def write(folder, *only, spec=SPEC, **changes):
    (folder / "spec.yaml").write_text(spec)
    (folder / "evaluations.csv").write_text(table(*only, **changes))


def without_holdout():
    return {name: {"membership_advantage": None, "auc": None} for name in GENERATORS | REFERENCES}
