"""Against values that SDMetrics and Anonymeter gave; record_oracles.py says how."""

import json

import numpy as np
import pytest

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.encoding.spaces import gower_nearest
from tests.metrics.privacy.record_oracles import LEAKS, ORACLES, for_attacks, for_distances
from tests.metrics.privacy.tables import score

RECORDED = json.loads(ORACLES.read_text())


def test_each_distance_is_that_of_sdmetrics():
    real, synthetic, _ = for_distances()
    expected, comparison = RECORDED["sdmetrics==0.32.0"], prepare(real).compare(synthetic)
    found = gower_nearest(comparison.synthetic, comparison.real).distances[:, 0]
    np.testing.assert_allclose(found, expected, rtol=1e-9)
    assert score("dcr", real, synthetic).number == pytest.approx(np.median(expected))


@pytest.mark.parametrize("leak", LEAKS)
@pytest.mark.parametrize("attack", ["singling_out", "linkability"])
def test_risk_lies_within_the_interval_of_anonymeter(attack, leak):
    low, high = RECORDED["anonymeter==1.1.0"][str(leak)][attack]["interval"]
    assert low <= score(attack, *for_attacks(leak)).number <= high
