"""What `rank` and the analyses tell a board, in every format."""

import re

import pytest
from bs4 import BeautifulSoup

import sdgrank
from sdgrank.analysis.privacy_cost import privacy_cost
from sdgrank.spec.schema import schema_faults
from tests.report import hospital

LEAK = "overfitted exposes at least 320 people: do not release it."


def words(html):
    return " ".join(BeautifulSoup(html, "html.parser").body.text.split())


def test_scores_on_a_scale_are_out_of_100_whatever_the_weights_sum_to(run, folder):
    hospital.write(folder)
    # 3/4 × (0.77 − 0.5) / (0.8 − 0.5) + 1/4 × 1, where the effective weights sum to 1/2.
    assert "1 smoothed_cart 92 of 100" in run("rank").said
    assert "Score 92.5 +2.8" in run("explain", "--purpose", "model-training").said
    assert "model-training,smoothed_cart,1,46.25,,92.5," in run("rank", "--format=csv").stdout
    assert "smoothed_cart 92 of 100" in words(run("rank", "--format=html").stdout)
    assert "changes no other score" in run("sensitivity").said
    assert run("compare", "--format=json").json()["baselines"]["model-training"]["min_max"]["tau"]


def test_an_undesired_metric_keeps_a_score_within_0_and_100(run, folder):
    spec = hospital.SPEC.replace(
        "[hellinger, dependence]", "[hellinger]\n    undesired: [dependence]"
    )
    hospital.write(folder, "smoothed_cart", spec=spec)
    # The mean of 90 points, and of 100 − 84.
    said = run("explain", "--purpose", "public-release").said
    assert "dependence 0.84 1, 0 16 0.5 8.0 Score 53.0" in said


@pytest.mark.parametrize("command", ["rank", "explain", "sensitivity"])
def test_a_leaking_winner_never_looks_fine_under_an_older_spec(run, folder, command):
    hospital.write(folder, spec=hospital.OLD_SPEC)
    said = run(command).said
    assert LEAK in said
    assert "The best generator with no leak found is synthpop_cart." in said
    assert "robust winner" not in said


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_the_leak_verdict_comes_before_any_ranking(run, folder, name):
    hospital.write(folder, spec=hospital.OLD_SPEC)
    shown = run("rank", f"--format={name}")
    said = words(shown.stdout) if name == "html" else shown.said
    assert said.index("at least 320 people") < said.index("catch 12") < said.index("ranks first")
    assert re.search(r"overfitted[\s|\d.]+LEAKS", said)


def test_a_leak_that_the_purpose_weighs_is_still_said(run, folder):
    hospital.write(folder, edits={"synthpop_cart": hospital.MEMBERSHIP_LEAK})
    said = run("rank").said
    assert "synthpop_cart ranks first. synthpop_cart exposes at least 90 people. It shows" in said
    grade = run("sensitivity", "--format=json").json()["purposes"]["model-training"]["grade"]
    assert grade == "leaks"


def test_a_leak_within_the_purposes_limit_is_worded_as_that(run, folder):
    edits = {"synthpop_cart": hospital.MEMBERSHIP_LEAK}
    hospital.write(folder, edits=edits, spec=hospital.SPEC.replace("max: 0.05", "max: 0.1"))
    said = run("rank", "--purpose", "public-release").said
    assert "who was in the real data, within the limit that this purpose sets" in said


def test_a_leak_that_no_metric_of_the_purpose_shows_is_not_taken_as_allowed(run, folder):
    leak = {**hospital.MEMBERSHIP_LEAK, "membership_advantage": 0.01}
    hospital.write(folder, edits={"synthpop_cart": leak})
    assert "90 people: do not release it" in run("rank", "--purpose", "public-release").said


def test_a_winner_with_under_half_the_points_is_not_passed_in_silence(run, folder):
    hospital.write(folder, "mst-epsilon-0.1", edits={"mst-epsilon-0.1": {"auc": 0.58}})
    assert "Even the best scores only 45 of 100." in run("rank", "--purpose=model-training").said


def test_programs_get_the_verdicts_too(run, folder):
    hospital.write(folder, spec=hospital.OLD_SPEC)
    shown = run("rank", "--format=json")
    assert LEAK in " ".join(shown.stderr.split())
    document = shown.json()
    assert document["leaks"]["overfitted"]["people"] == 320
    assert document["budgets"]["mst-epsilon-1"] == {"epsilon": 1, "epsilon_lower_bound": 0}
    assert not list(schema_faults(document, "result"))
    ranking = sdgrank.rank("spec.yaml", "evaluations.csv")
    assert ranking.purposes["teaching"].leaking_winners == ("overfitted",)
    assert ranking.to_frame().set_index("generator").leak["overfitted"] == "found"


def test_a_leak_in_one_run_is_the_generators_verdict(run, folder):
    (folder / "spec.yaml").write_text(hospital.OLD_SPEC)
    (folder / "evaluations.csv").write_text(
        "generator,run,hellinger,dependence,leak,leak_people\n"
        "a,1,0,1,none found,\na,2,0,1,found,7\nb,1,1,0,none found,\nb,2,1,0,,\n"
    )
    said = run("rank").said
    assert "a: Leak: at least 7 people" in said
    assert "b: Not tested." in said


def test_a_table_from_before_the_leak_tests_says_so(run, folder):
    hospital.write(folder, spec=hospital.OLD_SPEC, without=("leak",))
    assert "Not tested. This table was computed without the leak tests." in run("rank").said


def test_a_diff_says_when_the_new_winner_leaks(run, folder):
    hospital.write(folder)
    loose = hospital.SPEC.replace("    require: {copied_people: {max: 0}}\n", "")
    (folder / "new.yaml").write_text(loose.replace("3/4, privacy: 1/4", "0.99, privacy: 0.01"))
    assert f"smoothed_cart to overfitted. {LEAK}" in run("diff", "spec.yaml", "new.yaml").said


def test_a_winner_whose_epsilon_is_refuted_is_called_false(run, folder):
    edits = {"mst-epsilon-1": {"epsilon_lower_bound": 3.2}}
    hospital.write(folder, "mst-epsilon-1", "mst-epsilon-0.1", edits=edits)
    said = run("rank").said
    assert "the attacks prove at least 3.2: its privacy guarantee is false" in said
    assert "lies outside it" in said


@pytest.mark.parametrize("command", ["rank", "explain", "sensitivity"])
def test_a_lead_within_chance_is_too_close_to_call(run, folder, command):
    hospital.write(folder, edits={"mst-epsilon-10": {"hellinger": 0, "dependence_high": 0.8}})
    said = run(command, "--purpose", "public-release").said
    assert "smoothed_cart and mst-epsilon-10 are too close to call" in said
    assert "robust winner" not in said


@pytest.mark.parametrize("spec", [hospital.OLD_SPEC, hospital.SPEC])
def test_a_winner_that_is_no_better_than_independent_columns_is_never_robust(run, folder, spec):
    spec = spec.replace("      dependence: {beats: independent columns}\n", "")
    hospital.write(folder, "marginals", "mst-epsilon-0.1", spec=spec)
    name = "teaching" if spec == hospital.OLD_SPEC else "public-release"
    assert "no better than independent columns" in run("rank", "--purpose", name).said
    assert run("sensitivity", "--format=json").json()["purposes"][name]["grade"] == "no-skill"


def test_beating_independent_columns_on_one_metric_does_not_make_up_for_a_lower_score(run, folder):
    hospital.write(folder, "mst-epsilon-1", edits={"mst-epsilon-1": {"hellinger": 0.5}})
    assert "no better than independent columns" in run("rank", "--purpose", "public-release").said


def test_when_none_qualifies_it_says_who_came_closest_and_what_helps(run, folder):
    edits = {"smoothed_cart": {"membership_advantage": 0.08}}
    hospital.write(folder, "smoothed_cart", "synthpop_cart", "overfitted", edits=edits)
    said = run("rank", status=1).said
    assert "No generator qualifies. smoothed_cart came closest: it breaks 1 of 3" in said
    assert "overfitted: Real people reappear in it (copied_people is 320;" in said
    assert said.index("What usually helps") < said.index("Smooth or round its numbers")


def test_a_generator_that_leaks_is_never_called_close(run, folder):
    edits = {"overfitted": {"membership_advantage": 0}, "marginals": {"membership_advantage": 0.9}}
    hospital.write(folder, "overfitted", "marginals", edits=edits)
    assert "marginals came closest" in run("rank", status=1).said


def test_a_missing_holdout_is_named_as_the_cause(run, folder):
    hospital.write(folder, "smoothed_cart", "marginals", edits=hospital.without_holdout())
    said = run("rank", status=1).said
    assert "cannot be measured without a large enough holdout" in said
    assert "smoothed_cart came closest: it meets every other requirement" in said
    assert "Set a holdout aside" in said


def test_usefulness_against_epsilon_leaves_privacy_out_and_keeps_the_excluded(folder):
    hospital.write(folder)
    ranking = sdgrank.rank("spec.yaml", "evaluations.csv")
    cost = privacy_cost(ranking.purposes["model-training"])
    assert [(float(it.epsilon), it.usefulness) for it in cost.sweeps["mst"]] == [
        (0.1, 10),
        (1, 60),
        (10, 80),
    ]
    assert cost.unprotected[0] == "synthpop_cart"
    public = privacy_cost(ranking.purposes["public-release"])
    assert [it.qualifies for it in public.sweeps["mst"]] == [False, True, True]
    assert "Usefulness for model-training" in words(ranking.to_html())


@pytest.mark.parametrize(
    ("metric", "better", "bound", "value", "words"),
    [
        ("transitions", "lower", "max", "0.9", "It keeps too little of how values change"),
        ("linked_dependence", "higher", "min", "0.1", "It keeps too little of how tables"),
        ("key_integrity", "higher", "min", "0.1", "Too many of its links find no parent"),
        ("membership_advantage", "lower", "max", "", "A test was not made"),
    ],
)
def test_an_exclusion_starts_in_plain_words(run, folder, metric, better, bound, value, words):
    (folder / "spec.yaml").write_text(
        f"version: 2\nmethod: {{missing: worst}}\n"
        f"metrics: {{{metric}: {{indicator: all, better: {better}}}}}\n"
        f"purposes: {{any: {{indicators: {{all: 1}}, desired: [{metric}], "
        f"require: {{{metric}: {{{bound}: 0.5}}}}}}}}"
    )
    (folder / "evaluations.csv").write_text(f"generator,{metric}\ngood,0.5\nbad,{value}\n")
    assert words in run("rank").said
