from pathlib import Path

import sdgrank
from sdgrank.ranking.leak_verdict import Finding

SPEC = """\
version: 2
metrics: {m: {indicator: use, better: lower}, n: {indicator: use, better: lower}}
purposes: {any: {indicators: [use], desired: [m, n]}}
"""


def test_no_later_line_of_a_long_table_undoes_a_leak(folder):
    Path("spec.yaml").write_text(SPEC)
    Path("evaluations.csv").write_text(
        "generator,metric,value,leak\na,m,1,found\na,n,1,none found\n"
    )
    assert sdgrank.rank().ranked.leak_verdicts["a"].finding is Finding.FOUND
