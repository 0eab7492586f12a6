from collections import Counter
from types import SimpleNamespace

import pytest

from sdgrank.report.study.progress import progress
from sdgrank.study.execution.eta import Eta
from sdgrank.study.execution.task import FinishedTask, RunOutcome


def test_time_left_weighs_each_generator_by_its_own_runs():
    eta = Eta(Counter({("a", "quick"): 2, ("a", "slow"): 2, ("b", "slow"): 3}))
    assert progress(eta, 5) == "0 of 7 steps done"
    for name, outcome in [
        ("quick", RunOutcome(failure="x", seconds=2)),
        ("slow", RunOutcome(seconds=200)),
    ]:
        eta.note(FinishedTask(SimpleNamespace(dataset="a", name=name), outcome))
    # Two workers did 202 seconds of work in 101, and 2 + 4 × 200 are left.
    assert eta.seconds_left(101) == pytest.approx(401)
    assert progress(eta, 101) == "2 of 7 steps done, 1 failed, about 7 min left"
