"""The sentence that `sensitivity` leads with."""

import pytest

from sdgrank.analysis.sensitivity.robustness import sensitivity
from sdgrank.report.analysis.robustness import headline, share
from tests.analysis.cases import simple_result

THREE = {"a": [3, 1], "b": [2, 3], "c": [1, 2]}
NOISY = {("a", "", "1"): [0], ("a", "", "2"): [9], ("b", "", "1"): [4], ("b", "", "2"): [4]}


@pytest.mark.parametrize(
    ("weights", "rows", "start", "end"),
    [
        (
            (0.9, 0.1),
            THREE,
            "a is a robust winner",
            "the weight of x falls from 0.9 to under 0.666.",
        ),
        ((0.74, 0.26), THREE, "a is a fairly robust winner", "from 0.74 to under 0.666."),
        ((0.6667, 0.3333), THREE, "a is a narrow winner", "from 0.667 to under 0.666."),
        (("2/3", "1/3"), THREE, "a and b tie for first", "b wins if the weight of x falls at all."),
        ((0.5, 0.5), {"a": [2, 2], "b": [1, 1]}, "a is a robust winner", "puts another ahead."),
        ((0.5, 0.5), {"a": [2, 2], "b": [2, 2]}, "a and b tie for first", "separates them."),
    ],
)
def test_it_says_who_wins_how_robustly_and_what_would_change_it(weights, rows, start, end):
    result = simple_result(dict(zip("xy", weights, strict=False)), rows)
    sentence = headline(sensitivity(result).purposes["P"])
    assert sentence.startswith(start)
    assert sentence.endswith(end)


def test_a_win_that_rests_on_lucky_runs_is_not_called_robust():
    sentence = headline(sensitivity(simple_result({"x": 1}, NOISY)).purposes["P"])
    assert "100% of nearby weightings" in sentence
    assert "a robust winner" not in sentence


def test_rounding_never_makes_a_share_certain():
    assert list(map(share, (0, 0.0001, 0.644, 0.9999, 1))) == ["0%", "<1%", "64%", ">99%", "100%"]
