"""One person's other rows are no stranger's."""

import functools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.encoding.spaces import gower_nearest
from sdgrank.metrics.privacy.distances import two_closest
from tests.metrics.privacy.tables import IDS, ROLES, people, scores, visits

BY_PERSON = replace(ROLES, person="id")


@functools.cache
def strangers():
    return scores(visits(300, 0), visits(300, 1, 1000), visits(300, 2, 2000), roles=BY_PERSON)


@pytest.mark.parametrize("metric", ["membership_auc", "membership_precision", "dcr_share"])
def test_strangers_with_several_rows_score_at_chance(metric):
    assert strangers()[metric].number == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("attack", ["singling_out", "linkability"])
def test_strangers_with_several_rows_raise_no_alarm(attack):
    assert strangers()[attack].details["interval"][0] == 0


def test_repeating_each_persons_row_changes_no_metric():
    def repeated(table, seed):
        times = np.random.default_rng(seed).integers(1, 5, len(table))
        return table.loc[table.index.repeat(times)]

    real, holdout = (people(200, it).assign(id=np.arange(200) + 1000 * it) for it in (0, 1))
    synthetic = pd.concat(
        [real[:80], people(120, 2).assign(id=np.arange(120) + 5000)], ignore_index=True
    )
    # `distance` takes its standard deviations from the rows.
    ids = [it for it in IDS if it not in ("distance", "attribute_disclosure", "linkability")]
    once = scores(real, synthetic, holdout, ids, BY_PERSON)
    often = scores(*map(repeated, (real, synthetic, holdout), range(3)), ids, BY_PERSON)
    for name in ids:
        assert often[name].number == pytest.approx(once[name].number), name


def test_the_second_closest_row_is_another_persons():
    comparison = prepare(visits(40, 0), roles=BY_PERSON).compare(visits(15, 1))
    real, synthetic = comparison.real, comparison.synthetic
    to_each = [
        gower_nearest(synthetic, real.take_people(np.arange(40) == it)).distances[:, 0]
        for it in range(40)
    ]
    expected = np.sort(to_each, axis=0)[:2].T
    assert two_closest(synthetic, real).distances == pytest.approx(expected)


def test_strangers_in_pbcseq_score_at_chance(shared):
    table = pd.read_csv(shared / "data" / "clinical" / "pbcseq.csv")
    parts = [table[table.id % 3 == part] for part in range(3)]
    ids = ["membership_auc", "copied_people", "membership_advantage"]
    found = scores(*parts, ids, type(ROLES)(person="id", order="day"))
    assert [found[it].number for it in ids] == pytest.approx([0.5, 0, 0], abs=0.08)
