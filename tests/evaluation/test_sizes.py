"""A table must not beat its rivals by its number of rows."""

import pytest

import sdgrank
from tests.metrics.privacy.tables import people, with_noise

POOLED = ["pmse", "pmse_logit", "log_cluster"]
REAL = people(300, 0)


def evaluated(**tables):
    return sdgrank.evaluate(REAL, tables, metrics=[*POOLED, "hellinger"], references=False)


@pytest.mark.parametrize("rows", [12, 3000])
def test_a_table_of_a_far_other_size_gets_no_pooled_score(rows):
    result = evaluated(odd=with_noise(people(rows, 1), 1), usual=people(300, 2))
    for name in POOLED:
        assert result["odd"][name].number is None
        assert 'match the 300 of "usual"' in result["odd"][name].reason
        assert result["usual"][name].number is not None
    assert result["odd"]["hellinger"].number > result["usual"]["hellinger"].number


def test_tables_that_are_equally_short_keep_their_scores():
    tables = {"a": people(30, 1), "b": people(30, 2)}
    alone = evaluated(a=tables["a"])["a"]["pmse_logit"].number
    assert 0 < alone == evaluated(**tables)["a"]["pmse_logit"].number
    withheld = evaluated(**tables, usual=people(300, 3))["a"]["pmse_logit"]
    assert withheld.details["value"] == alone


def test_a_smaller_difference_is_pointed_out():
    with pytest.warns(UserWarning, match='having 100 rows, beside the 300 of "usual", flatters'):
        result = evaluated(short=people(100, 1), usual=people(300, 2))
    assert result["short"]["pmse"].number is not None
