"""The user's own metrics."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import sdgrank
from sdgrank.core.errors import UsageError
from sdgrank.metrics.custom import plugins
from sdgrank.metrics.registry import METRICS
from sdgrank.ranking.references import COPY
from tests.conftest import ROOT
from tests.metrics.utility.declared import cohort

REAL, FRESH = cohort(200, 0), cohort(200, 1)
PLUGIN = '''\
import sdgrank

@sdgrank.metric(better="lower")
def death_gap(real, synthetic, oldest=100):
    """Difference in the share who died."""
    print("thinking")
    ours, theirs = (it.died[it.age <= oldest].mean() for it in (real, synthetic))
    return abs(ours - theirs)
'''


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    before = dict(METRICS)
    plugins.load_installed.cache_clear()
    yield
    METRICS.clear()
    METRICS.update(before)
    plugins.load_installed.cache_clear()


@pytest.fixture
def project(folder):
    REAL.to_csv("real.csv", index=False)
    FRESH.to_csv("fresh.csv", index=False)
    (folder / "own.py").write_text(PLUGIN)
    return folder


def gap(oldest=100):
    return abs(REAL.died[REAL.age <= oldest].mean() - FRESH.died[FRESH.age <= oldest].mean())


def in_a_worker(sent):
    code = "import pickle, sys; m, *both = pickle.load(sys.stdin.buffer); print(m.code.call(*both))"
    done = subprocess.run([sys.executable, "-c", code], input=sent, capture_output=True, check=True)
    return float(done.stdout.split()[-1])


def measured(function, real=REAL, synthetic=FRESH, **more):
    function = sdgrank.metric(better="lower", id="own")(function)
    return sdgrank.evaluate(real, synthetic, metrics=function, references=False, **more)[
        "synthetic"
    ]["own"]


def test_it_gets_reference_rows_and_stays_a_function():
    @sdgrank.metric(better="closer", to=1)
    def slope_ratio(real, synthetic):
        return synthetic.age.cov(synthetic.pressure) / real.age.cov(real.pressure)

    holdout = cohort(200, 2)
    result = sdgrank.evaluate(REAL, {"g": FRESH}, holdout, metrics=[slope_ratio, "ks"])
    found = result.to_frame().set_index("generator")["slope_ratio"]
    assert found["g"] == pytest.approx(slope_ratio(REAL, FRESH))
    assert found["fresh real rows"] == pytest.approx(slope_ratio(REAL, holdout))
    assert found[COPY] == pytest.approx(1)
    assert abs(found["independent columns"]) < 0.5


def test_frames_hold_what_pandas_would_read_and_are_the_functions_own():
    real = REAL.assign(
        seen=pd.date_range("2020-01-01", periods=200, freq="36h").where(REAL.index > 0),
        smoker=REAL.age > 60,
        code=["007", "010"] * 100,
        stage=REAL.stage.mask(REAL.index == 3),
    )
    given = []

    def spoil(real, synthetic, holdout, seed):
        given.append((real.copy(), len(holdout), seed))
        real.loc[:, "pressure"] = synthetic.loc[:, "pressure"] = 0.0
        return 0

    function = sdgrank.metric(better="lower")(spoil)
    holdout = real.assign(age=FRESH.age, noise=FRESH.noise)[:50]
    sdgrank.evaluate(
        real, {"a": real, "b": real}, holdout, metrics=function, references=False, seed=4
    )
    assert len(given) == 2
    for frame, rows, seed in given:
        pd.testing.assert_frame_equal(frame, real, check_dtype=False)
        assert [frame[it].dtype.kind for it in ("died", "seen", "smoker")] == ["i", "M", "b"]
        assert (rows, seed) == (50, 4)


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda real, synthetic: {}[real.stage[0]], "it raised KeyError at test_custom.py:"),
        (lambda real, synthetic: sys.exit(3), "it raised SystemExit"),
        (lambda real, synthetic: real.age, "it returned a Series, not a number"),
        (lambda real, synthetic: None, "it gave no value"),
        (lambda real, synthetic: np.nan, "it gave no value"),
        (lambda real, synthetic: np.inf, "not a finite number"),
        (lambda real, synthetic, holdout: 1, "needs a holdout"),
    ],
)
def test_a_failure_is_a_reason_that_quotes_no_cell(function, reason):
    found = measured(function)
    assert found.number is None
    assert reason in found.reason
    assert REAL.stage[0] not in found.reason


@pytest.mark.parametrize(
    ("function", "settings", "words"),
    [
        (lambda real, synthetic: 0, {"id": "ks"}, "is a built-in metric"),
        (lambda real, synthetic: 0, {}, "cannot be a metric's id"),
        (lambda real, synthetic: 0, {"id": "a", "to": 1}, "go together"),
        (lambda real, synthetic: 0, {"id": "a", "better": "less"}, "lower, higher or closer"),
        (lambda synthetic, real: 0, {"id": "a"}, "`real` and then `synthetic`"),
        (lambda real, synthetic, column: 0, {"id": "a"}, "needs a default"),
    ],
)
def test_a_wrong_definition_is_refused(function, settings, words):
    with pytest.raises(UsageError, match=words):
        sdgrank.metric(**{"better": "lower", **settings})(function)


def test_a_spec_names_it_by_id_and_sets_its_options(run, project):
    (project / "spec.yaml").write_text(
        "version: 2\n"
        "metrics: {young: {indicator: u, better: lower, compute: death_gap, with: {oldest: 60}}}\n"
        "purposes: {p: {indicators: {u: 1}, desired: {young: 1}}}\n"
    )
    arguments = ["evaluate", "fresh.csv", "--real", "real.csv", "--format", "json"]
    assert "Load your own with --plugin" in run(*arguments, status=1).said
    found = run(*arguments, "--plugin", "own.py").json()
    assert found["generators"]["fresh"]["values"]["young"] == pytest.approx(gap(60))
    assert found["metrics"]["young"]["summary"] == "Difference in the share who died"


def test_a_spec_cannot_name_code(run, project):
    (project / "spec.yaml").write_text(
        "version: 2\n"
        "metrics: {m: {indicator: u, better: lower, compute: 'own:death_gap'}}\n"
        "purposes: {p: {indicators: {u: 1}, desired: {m: 1}}}\n"
    )
    assert "own:death_gap" in run("evaluate", "fresh.csv", "--real", "real.csv", status=1).said
    assert "death_gap" not in METRICS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = (\n", "own.py:1: SyntaxError"),
        ("\nimport no_such_package\n", "own.py:2: ModuleNotFoundError"),
        ("x = 1\n", "own.py defines no metric"),
        (PLUGIN.replace("death_gap", "pcd"), 'own.py:3: "pcd" is a built-in metric'),
    ],
)
def test_a_broken_plugin_is_an_error_with_its_line(run, project, text, words):
    (project / "own.py").write_text(text)
    assert words in run("metrics", "--plugin", "own.py", status=1).said


def test_two_files_cannot_define_one_id(run, project):
    (project / "other.py").write_text(PLUGIN)
    said = run("metrics", "--plugin", "own.py", "--plugin", "other.py", status=1).said
    assert 'both define the metric "death_gap"' in said


def test_an_installed_package_offers_its_metrics(project, monkeypatch):
    (project / "ward_metrics.py").write_text(PLUGIN)
    (info := project / "ward_metrics-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: ward-metrics\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[sdgrank.metrics]\nbroken = no_such_package\ndeath_gap = ward_metrics:death_gap\n"
    )
    monkeypatch.syspath_prepend(project)
    sdgrank.evaluate(REAL, FRESH, metrics="ks", references=False)
    assert "ward_metrics" not in sys.modules
    with pytest.warns(UserWarning, match='"broken" .* is left out'):
        result = sdgrank.evaluate(REAL, FRESH, metrics="death_gap", references=False)
    del sys.modules["ward_metrics"]
    assert result["synthetic"]["death_gap"].number == pytest.approx(gap())


def test_the_digest_follows_the_code(project):
    def digest(text):
        (project / "own.py").write_text(text)
        [name] = plugins.load_plugins("own.py")
        return METRICS[name].code.digest

    assert digest(PLUGIN) == digest(PLUGIN) != digest(PLUGIN.replace("<=", "<"))
    digests = []
    for limit in (1, 2):
        (project / "limits.py").write_text(f"LIMIT = {limit}")
        digests.append(digest("import limits\n" + PLUGIN))
    del sys.modules["limits"]
    assert digests[0] != digests[1]


@pytest.mark.slow
def test_a_worker_needs_no_copy_of_the_file(project):
    plugins.load_plugins("own.py")
    sent = pickle.dumps((METRICS["death_gap"], REAL, FRESH))
    (project / "own.py").unlink()
    assert in_a_worker(sent) == pytest.approx(gap())


def test_the_manuals_example(project):
    manual = (ROOT / "docs" / "metrics" / "custom.md").read_text("utf-8")
    (project / "own.py").write_text(code := manual.split("```python\n")[1].split("```")[0])
    real = {"sex": ["Male", "Male", "Female", "Female"], "income": [">50K", ">50K", ">50K", "no"]}
    tables = pd.DataFrame(real), pd.DataFrame(real).assign(income=">50K")
    result = sdgrank.evaluate(*tables, metrics="pay_gap_error", plugins="own.py", references=False)
    assert result["synthetic"]["pay_gap_error"].number == 0.5
    assert len(code.splitlines()) <= 10


@pytest.mark.slow
def test_a_worker_finds_the_modules_beside_a_plugin(project):
    (project / "code").mkdir()
    (project / "code" / "scales.py").write_text("def doubled(it): return 2 * it")
    plugin = "import scales\n" + PLUGIN.replace("abs(", "scales.doubled(1) * abs(")
    (project / "code" / "own.py").write_text(plugin)
    plugins.load_plugins("code/own.py")
    assert in_a_worker(pickle.dumps((METRICS["death_gap"], REAL, FRESH))) == pytest.approx(
        2 * gap()
    )
