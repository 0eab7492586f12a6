"""Estimates, curves, rules and distorted groups in each format."""

import pytest

import sdgrank
from sdgrank.evaluation.evidence import read_evidence
from sdgrank.report.evaluation import curves, estimates, findings
from tests.browser import DESKTOP, PAPER, PHONE, browser, layout_faults, visit  # noqa: F401
from tests.metrics.utility.declared import cohort

HOSTILE = "<img src=x>"
SPEC = """\
version: 2
metrics: {worst_group: {indicator: fidelity, better: lower}}
purposes: {teaching: {indicators: {fidelity: 1}, desired: {worst_group: 1}}}
analyses:
  mortality: {model: cox, outcome: months, event: died, predictors: [age, sex, stage]}
rules:
  <img src=y>: age < 85
"""
METRICS = "interval_overlap,survival_gap,rule_violations,worst_group"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    (spec := tmp_path_factory.mktemp("project") / "spec.yaml").write_text(SPEC)
    real, fresh = (cohort(2000, seed).replace("late", HOSTILE) for seed in (0, 1))
    tables = {
        "faithful": fresh,
        "datasynthesizer_backwards": fresh.assign(age=139 - fresh.age),
        "thinned": fresh[fresh.stage != "terminal"],
    }
    return sdgrank.evaluate(real, tables, spec=spec, metrics=METRICS, references=False)


@pytest.mark.parametrize("render", ["__repr__", "to_markdown", "to_html"])
def test_every_format_names_what_changes(result, render):
    said = " ".join(getattr(result, render)().split())
    if render == "__repr__":
        assert "2 reversed: age 3 not estimable: stage = terminal (vs early)" in said
    else:
        assert "age: the effect is reversed; hazard ratio 1.0" in said
        assert "(vs early): the effect cannot be estimated" in said
    assert "share with no event (died) yet" in said
    assert "Rows that break a rule" in said
    assert "Who is misrepresented most?" in said
    assert render == "__repr__" or "<img" not in said.replace("\\<", "")


def test_the_saved_evidence_gives_the_same_charts(result, tmp_path):
    result.save_evidence(tmp_path / "evaluations.csv")
    saved = read_evidence(tmp_path / "evaluations.csv")
    for part in (estimates.forests, curves.survival_curves, findings.distortions):
        assert part(saved) == part(result.evaluation)
    [forest] = estimates.forests(saved, ["faithful"])
    assert (forest.tables, forest.changes("faithful")) == (["faithful"], [])
    name = "datasynthesizer_backwards"
    [section] = findings.rule_sections(saved, {name: name}, [name], conditions=False)
    assert ["<img src=y>", "10.2%", "29.5%"] in section.blocks[0].rows


def test_the_terminals_forest_plot_puts_each_estimate_on_its_side(result):
    [forest] = estimates.forests(result.evaluation)
    rows = estimates.text_plot(forest, {it: it for it in forest.tables}).rows
    sides = {table: plot.index("●") > plot.index("│") for _, table, plot, _ in rows[:3]}
    assert sides == {"real": True, "faithful": True, "datasynthesizer_backwards": False}


@pytest.mark.parametrize(
    ("is_ratio", "found", "text"),
    [
        (True, (0.7, 0.4, 1.0), "2.01 (1.49 to 2.72)"),
        (True, (0.00032, 0.0003, 0.00034), "1.000320 (1.000300 to 1.000340)"),
        (True, (20, -900, 900), "4.85e+08 (0 to 1.01e+304)"),
        (False, (-5321.5, -6000, -4643), "-5321.5 (-6000.0 to -4643.0)"),
    ],
)
def test_figures_have_the_digits_that_their_interval_needs(is_ratio, found, text):
    estimate = estimates.TermEstimate(*found, 1)
    assert estimates.Term("x", estimate, {}, is_ratio).text(estimate) == text


def test_the_metrics_that_ignore_weights_say_so():
    tables = (cohort(200, seed) for seed in (0, 1))
    result = sdgrank.evaluate(*tables, metrics="ks,pmse_logit", weight="age", references=False)
    for text in (repr(result), result.to_markdown(), result.to_html()):
        assert "ignore the weights: pmse_logit." in " ".join(text.replace("\\", "").split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("width", "media"), [(DESKTOP, "screen"), (PHONE, "screen"), (PAPER, "print")]
)
def test_the_charts_fit_and_keep_text_as_text(result, tmp_path, visit, width, media):  # noqa: F811
    (tmp_path / "r.html").write_text(result.to_html())
    page = visit(tmp_path / "r.html", width, media)
    assert layout_faults(page) == []
    assert (page.locator("img").count(), page.locator(".forest .point").count()) == (0, 15)
