from fractions import Fraction
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from sdgrank.spec.document import Document
from sdgrank.study.config.load import check_study, load_study
from tests.conftest import ROOT

STUDY = """\
version: 1
datasets:
  adult: {file: adult.csv, target: income}
generators:
  mine: {command: [python, gen.py, "{train}", "{output}", "{rows}", "{seed}"], timeout: 600}
  marginals: {builtin: marginals}
protocol: {splits: 4, holdout: 30%, repeats: 5, seed: 0}
metrics: [hellinger, pcd, pmse, accuracy]
"""
SPEC = """\
version: 1
metrics:
  AD: {indicator: privacy, better: lower, compute: attribute_disclosure, with: {neighbours: 3}}
purposes:
  release: {indicators: [privacy], desired: [AD]}
columns: {target: sex, sensitive: [race], ignore: [id]}
"""


@pytest.fixture(autouse=True)
def _data(folder):
    Path("adult.csv").touch()


def check(text):
    return check_study(Document(text.encode(), "study.yaml"))


def test_a_valid_study():
    study, problems = check(STUDY)
    assert problems == []
    assert study.run_count == 40
    assert study.protocol.holdout == Fraction(3, 10)
    assert study.generators[0].timeout == 600


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("target:", "taget:", 3, 'Did you mean "target"?'),
        ("file: adult.csv, ", "", 3, "needs `file`"),
        ('"{train}"', "{train}", 5, "quotes around a placeholder"),
        ('"{output}"', '"{ouptut}"', 5, "Write {output}."),
        ('"{output}", ', "", 5, 'needs "{output}"'),
        ('[python, gen.py, "{train}", "{output}", "{rows}", "{seed}"]', "a b", 5, "a list of arg"),
        ("timeout: 600", "timeout: 0", 5, "above 0"),
        ("timeout: 600", "timeout: 10m", 5, "must be a number"),
        ("timeout: 600", "builtin: copy", 5, "not both"),
        ("{builtin: marginals}", "{timeout: 5}", 6, "needs `command` or `builtin`"),
        ("{builtin: marginals}", "", 6, "is empty"),
        ("builtin: marginals", "builtin: ctgan", 6, "`sdv`"),
        ("builtin: marginals", "builtin: copy, with: {a: 1}", 6, "for the ready generators"),
        ("builtin: marginals", "builtin: synthcity", 6, "names the plugin"),
        ("builtin: marginals", "builtin: sdv, with: {model: gan}", 6, "`ctgan`"),
        ("builtin: marginals", "builtin: sdv, with: [ctgan]", 6, "a mapping"),
        ("builtin: marginals", "builtin: datasynthesizer, with: {epsilom: 1}", 6, '"epsilon"?'),
        ("builtin: marginals", "builtin: datasynthesizer, with: {epsilon: -1}", 6, "not negative"),
        ("  marginals:", "  mine:", 6, "given already"),
        ("  marginals:", "  copy of real:", 6, "reference row"),
        ("splits: 4", "splits: 0", 7, "whole number from 1"),
        ("splits: 4", "splits: 999999", 7, "limit of 1,000,000"),
        ("30%", "30", 7, "between 0 and 1"),
        ("30%", "1e-3000000", 7, "past the limit"),
        ("seed: 0}", "seed: -1}", 7, "not negative"),
        ("pmse", "pmes", 8, 'Did you mean "pmse"?'),
        ("pmse", "carbon", 8, "watts_per_core"),
        ("[hellinger, pcd, pmse, accuracy]", "{run: {compute: pcd}}", 8, "column"),
        ("[hellinger, pcd, pmse, accuracy]", "{f1: {with: {models: [x]}}}", 8, "forest"),
        ("version: 1", "version: 1\nspec: absent.yaml", 2, "no spec absent.yaml"),
    ],
)
def test_a_fault_is_reported_once_with_its_line(old, new, line, said):
    assert old in STUDY
    study, problems = check(STUDY.replace(old, new))
    assert study is None
    assert [(problem.line, said in problem.message) for problem in problems] == [(line, True)]


def test_validate_reports_every_fault_in_one_run(run):
    faulty = STUDY.replace("pcd", "pdc").replace("splits", "split").replace("600", "-1")
    Path("study.yaml").write_text(faulty)
    report = run("validate", "study.yaml", "--format", "json", status=1).json()
    assert [problem["line"] for problem in report["problems"]] == [5, 7, 8]


def test_absent_data_is_a_warning_to_validate_and_an_error_to_study(run):
    Path("study.yaml").write_text(STUDY.replace("adult.csv", "other.csv, source: the registry"))
    assert "comes from the registry" in run("validate", "study.yaml").said
    assert "study.yaml:3: error" in run("study", status=1).said


def test_the_spec_beside_the_study_gives_metrics_and_roles():
    Path("spec.yaml").write_text(SPEC)
    study, problems = check(STUDY.rpartition("metrics:")[0])
    (request,), roles = study.requests, study.datasets[0].roles
    assert (request.name, request.options["neighbours"]) == ("AD", 3)
    assert (roles.target, roles.sensitive, roles.ignore) == ("income", ("race",), ("id",))
    assert problems == []
    assert 'not compute the spec\'s "AD"' in check(STUDY)[1][0].message
    assert check(f"{STUDY}spec: none")[0].datasets[0].roles.sensitive == ()


def test_the_schema_also_takes_yaml_as_an_editor_reads_it(run):
    import yaml

    validator = Draft202012Validator(run("schema", "study").json())
    validator.validate(yaml.safe_load(STUDY))
    validator.validate(yaml.safe_load((ROOT / "specs/studies/hittmeir.yaml").read_text()))


@pytest.mark.parametrize(
    ("name", "runs"), [("hittmeir", 120), ("dankar", 320), ("dankar-wide", 160)]
)
def test_the_papers_studies_are_valid(name, runs):
    study, problems = load_study(ROOT / "specs" / "studies" / f"{name}.yaml")
    assert study.run_count == runs
    assert {problem.code for problem in problems} <= {"missing-file"}


VERSION_2 = STUDY.replace("version: 1", "version: 2")


def generators(entry, study=VERSION_2):
    return check(study.replace("{builtin: marginals}", entry))[0].generators[1:]


def test_a_sweep_makes_one_generator_of_each_combination():
    made = generators(
        "{builtin: mst, with: {delta: 1e-9}, sweep: {epsilon: [1/2, 2], bins: [8, 9]}}"
    )
    assert [it.name for it in made[1:3]] == [
        "marginals-epsilon-1/2-bins-9",
        "marginals-epsilon-2-bins-8",
    ]
    assert [it.epsilon for it in made] == [0.5, 0.5, 2, 2]
    assert made[0].settings == {"delta": "1e-9", "epsilon": "0.5", "bins": "8"}
    (swept,) = generators('{command: [gen, "--depth={depth}", "{output}"], sweep: {depth: [3]}}')
    assert (swept.command[1], swept.epsilon, swept.secret_bits) == ("--depth=3", None, 0)


@pytest.mark.parametrize(
    ("entry", "epsilon"),
    [
        ("{builtin: aim}", 1),
        ("{builtin: datasynthesizer}", 0.1),
        ("{builtin: datasynthesizer, with: {epsilon: 3}}", 3),
        ("{builtin: datasynthesizer, with: {epsilon: 0}}", None),
        ("{builtin: synthcity, with: {plugin: pategan}}", 1),
        ("{builtin: synthcity, with: {plugin: arf}}", None),
    ],
)
def test_a_private_generator_declares_its_epsilon_and_hides_its_seed_in_version_1_too(
    entry, epsilon
):
    (generator,) = generators(entry, STUDY)
    assert (generator.epsilon, bool(generator.secret_bits)) == (epsilon, bool(epsilon))


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("{builtin: cart, epsilon: 1}", "not differentially private"),
        ("{builtin: mst, epsilon: 0}", "above 0"),
        ("{builtin: mst, sweep: {epsilon: [1, -1]}}", "above 0"),
        ("{builtin: mst, epsilon: 1, sweep: {epsilon: [1, 2]}}", "twice"),
        ("{builtin: mst, sweep: {epsilon: 1}}", "a list of values"),
        ("{builtin: cart, sweep: {leef: [5]}}", 'Did you mean "leaf"?'),
        ("{builtin: cart, sweep: {leaf: [5, many]}}", "whole number"),
        ("{builtin: mst, seed_bits: 8}", "from 30 to 128"),
        ('{command: [gen, "{epsilon}", "{output}"]}', "has no value"),
        ('{command: [gen, "{output}"], sweep: {seed: [1, 2]}}', "fills in {seed} itself"),
    ],
)
def test_a_fault_of_a_budget_or_a_sweep_is_reported_once(entry, said):
    study, problems = check(VERSION_2.replace("{builtin: marginals}", entry))
    assert study is None
    assert [(problem.line, said in problem.message) for problem in problems] == [(6, True)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("timeout: 600", "epsilon: 1"),
        ("target: income", "person: id"),
        ("metrics: [", "plugins: [adult.csv]\nmetrics: ["),
    ],
)
def test_a_new_key_needs_version_2(old, new):
    assert check(VERSION_2.replace(old, new))[1] == []
    assert [problem.code for problem in check(STUDY.replace(old, new))[1]] == ["needs-version"]


def test_only_version_2_has_reference_rows_by_default():
    assert [check(it)[0].protocol.references for it in (STUDY, VERSION_2)] == [False, True]


def test_a_later_version_asks_for_an_upgrade(run):
    Path("study.yaml").write_text(STUDY.replace("version: 1", "version: 3"))
    assert "upgrade sdgrank" in run("study", status=1).said
