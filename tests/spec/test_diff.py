import pytest

from sdgrank.spec.diff import Flag, changes
from tests.analysis.cases import random_result, spec_of

SPEC = """
version: 1
metrics:
  fit: {indicator: utility, better: higher}
  gap: {indicator: utility, better: lower}
  leak: {indicator: privacy, better: lower, compute: dcr}
purposes:
  release:
    indicators: {utility: 0.5, privacy: 0.5}
    desired: {fit: 0.5, leak: 0.5}
    require: {leak: {min: 0, max: 0.3}}
"""


def told(old, new, before=SPEC):
    assert old in before
    return [
        (it.sentence, it.flag) for it in changes(spec_of(before), spec_of(before.replace(old, new)))
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{fit: 0.5, leak: 0.5}", "[leak, fit]  # equal"),
        ("{utility: 0.5, privacy: 0.5}", "{privacy: 50%, utility: 2/4}"),
        ("max: 0.3", "max: 30e-2"),
        ("version: 1", "version: 1\nmethod: {ties: min}"),
        ("better: higher", "better: higher, column: fit"),
    ],
)
def test_a_respelling_is_no_change(old, new):
    assert told(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "words", "flag"),
    [
        ("max: 0.3", "max: 0.4", "leak is loosened from at most 0.3 to 0.4", Flag.LOOSENED),
        ("min: 0,", "min: -1,", "leak is loosened from at least 0 to -1", Flag.LOOSENED),
        ("min: 0,", "", "leak no longer has to be at least 0", Flag.LOOSENED),
        ("max: 0.3", "max: 0.2", "leak is tightened from at most 0.3 to 0.2", None),
        ("min: 0,", "min: 0.1,", "leak is tightened from at least 0 to 0.1", None),
        ("require: {", "require: {gap: {max: 2}, ", "gap must now be at most 2", None),
        ("release:", "share:", 'Purpose "release" is renamed "share"', None),
        ("better: higher", "better: lower", 'from "higher" to "lower"', Flag.REDEFINED),
        ("compute: dcr", "compute: nndr", 'of "release" tests other values', Flag.REDEFINED),
        ("better: higher", "better: higher, column: F", 'column changes from "fit" to "F"', None),
        ("version: 1", "version: 1\ngenerators: [b, a]", "generators gains a and b", None),
        ("version: 1", "version: 1\nmethod: {ties: average}", "method.ties changes", None),
        ("version: 1", "version: 1\nname: Registry", 'name is set to "Registry"', None),
    ],
)
def test_one_change_gets_one_sentence(old, new, words, flag):
    [(sentence, flagged)] = told(old, new)
    assert words in sentence
    assert flagged == flag


def test_weights_are_told_one_by_one():
    assert [sentence for sentence, _ in told("{fit: 0.5, leak: 0.5}", "{leak: 2/3, gap: 1/3}")] == [
        'Purpose "release": desired metric fit is dropped (its weight was 0.5).',
        'Purpose "release": the weight of desired metric leak rises from 0.5 to 2/3.',
        'Purpose "release": desired metric gap is added with weight 1/3.',
    ]


def test_a_requirement_cannot_be_shed_unseen_by_renaming_the_purpose():
    renamed = SPEC.replace("release:", "share:").replace("max: 0.3", "max: 0.9")
    assert [it.flag for it in changes(spec_of(SPEC), spec_of(renamed))] == [Flag.LOOSENED, None]


def test_rewards_worse_is_flagged_when_listed_and_when_it_takes_effect():
    listed = "    rewards_worse: [gap]\n    require:"
    assert [flag for _, flag in told("    require:", listed)] == [Flag.REWARDS_WORSE]
    dormant = SPEC.replace("    require:", listed)
    woken = told("    require:", "    undesired: [gap]\n    require:", dormant)
    assert [flag for _, flag in woken] == [Flag.REWARDS_WORSE]
    assert [flag for _, flag in told("    rewards_worse: [gap]\n", "", dormant)] == [None]


@pytest.mark.parametrize("seed", range(30))
def test_changes_mirror_each_other_and_exist_exactly_when_hashes_differ(seed):
    one, other = random_result(seed).spec, random_result(seed + 1).spec
    assert changes(one, one) == ()
    assert bool(changes(one, other)) == (one.hash != other.hash)
    forth = {it.path: (it.old, it.new) for it in changes(one, other)}
    assert forth == {it.path: (it.new, it.old) for it in changes(other, one)}
