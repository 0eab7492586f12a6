import pytest

from sdgrank.core.errors import ProblemsError
from sdgrank.core.versions import UpgradeError
from sdgrank.spec.canonical import from_canonical, to_canonical
from sdgrank.spec.diff import Flag, changes
from sdgrank.spec.write import spec_yaml
from tests.building import spec_from

FULL = """\
version: 2
method: {points: scale}
metrics:
  pcd: {indicator: u, better: lower, best: 0.16, worst: 3.2}
  overlap: {indicator: u, better: higher, best: fresh, worst: no skill, with: {analysis: death}}
purposes:
  p: {indicators: [u], desired: [pcd, overlap], require: {pcd: {beats: no skill}}}
analyses:
  death: {model: cox, outcome: futime, event: died, predictors: [age, sex, [age, sex]]}
  relapse: {model: logistic, outcome: recur, predictors: [grade], table: visits}
rules:
  follow-up: '"fu.date" >= "accept.dt"'
columns:
  weight: PWGTP
  missing: [N, -99]
  formats: {seen: "%d%b%Y:%H:%M:%S"}
  latest_year: {born: 2027}
database:
  patients: {key: id, person: true}
  visits: {links: {patient_id: patients}, order: day, columns: {ignore: [note]}}
"""

FAULTS = [
    (("best: 0.16, ", ""), "missing-anchor", 4, "needs `best`"),
    (("best: 0.16", "best: 4"), "reversed-anchors", 4, "Swap them"),
    (("best: 0.16", "best: 3.20"), "reversed-anchors", 4, "same `best` and `worst`"),
    (("best: fresh", "best: no skill"), "reversed-anchors", 5, "same `best` and `worst`"),
    (("lower, best: 0.16", "closer, to: 1, best: -1"), "reversed-anchors", 4, "distance"),
    (("best: 0.16", "best: [0]"), "schema", 4, "a number or the name of a reference row"),
    (("best: 0.16", "best: 1e999"), "limit", 4, "exponent"),
    (("analysis: death", "analysis: deaht"), "unknown-analysis", 5, 'Did you mean "death"'),
    (("analysis: death", "rule: x"), "unknown-rule", 5, "not under `rules`"),
    (("event: died, ", ""), "schema", 9, "needs `event`"),
    (("event: died", "event: futime"), "schema", 9, "must differ"),
    (("model: cox", "model: linear"), "schema", 9, "only for `model: cox`"),
    (("model: cox", "model: kox"), "schema", 9, "`poisson` or `cox`"),
    (("[grade]", "[recur]"), "schema", 10, "cannot also predict"),
    (("[grade]", "[[a, b], [b, a]]"), "schema", 10, "twice"),
    (("[grade]", "age + sex"), "schema", 10, "a list of columns"),
    (("table: visits", "table: visit"), "unknown-table", 10, 'Did you mean "visits"'),
    (("weight: PWGTP", "person: id"), "schema", 14, "belongs to one of its tables"),
    (("born: 2027", "born: 27"), "schema", 17, "four digits"),
    (("key: id, ", ""), "schema", 20, "has no `key`"),
    (("patient_id: patients", "patient_id: people"), "unknown-table", 20, "not under `database`"),
    (("person: true", "links: {mother: patients}"), "link-cycle", 19, "circle"),
    (("order: day", "person: true"), "schema", 18, '"patients" and "visits" have it'),
    (("links: {patient_id: patients}, ", ""), "schema", 20, "needs `links`"),
    (("ignore: [note]", "person: a, weight: a"), "schema", 20, "cannot be both"),
]


def problems(text):
    with pytest.raises(ProblemsError) as caught:
        spec_from(text)
    return caught.value.problems


@pytest.mark.parametrize(("edit", "code", "line", "words"), FAULTS, ids=[it[3] for it in FAULTS])
def test_one_fault_gives_one_error_on_its_line(edit, code, line, words):
    (problem,) = problems(FULL.replace(*edit))
    assert (problem.code, problem.line) == (code, line)
    assert words in problem.message


def test_order_needs_person():
    text = FULL[: FULL.index("database")].replace(", table: visits", "")
    (problem,) = problems(text.replace("weight: PWGTP", "order: day"))
    assert "needs `person`" in problem.message
    assert spec_from(text.replace("weight: PWGTP", "order: day\n  person: id")).columns.order


def test_it_survives_being_written_and_recorded():
    spec = spec_from(FULL)
    assert spec.analyses["death"].predictors == (("age",), ("sex",), ("age", "sex"))
    assert spec.person_table.name == "patients"
    assert spec_from(spec_yaml(spec)).hash == from_canonical(to_canonical(spec)).hash == spec.hash


def test_each_new_key_in_a_version_1_file_says_that_it_needs_version_2():
    found = problems(FULL.replace("version: 2", "version: 1"))
    assert [it.line for it in found] == [2, 4, 4, 5, 5, 7, 8, 11, 14, 15, 16, 17, 18]
    assert all("needs version 2" in it.message for it in found)


def test_a_later_version_asks_for_an_upgrade_and_blames_no_key():
    with pytest.raises(UpgradeError, match=r"^spec\.yaml:1: .* version 3, .* upgrade sdgrank\.$"):
        spec_from(FULL.replace("version: 2", "version: 3\nunknown: key"))


def test_a_loaded_spec_knows_the_line_of_a_key_without_changing_its_meaning():
    spec, moved = spec_from(FULL), spec_from(f"# A comment.\n{FULL}")
    path = ("analyses", "relapse", "predictors", "grade")
    assert [it.problem(path, "code", "Text.").place for it in (spec, moved)] == [
        "spec.yaml:10",
        "spec.yaml:11",
    ]
    assert spec == moved


@pytest.mark.parametrize(
    ("edit", "sentence", "flag"),
    [
        (("scale", "places"), "Points are given by places, no longer by scale.", None),
        (("0.16", "0.2"), 'Metric "pcd": best changes from "0.16" to "0.2".', None),
        (
            (", require: {pcd: {beats: no skill}}", ""),
            'Purpose "p": pcd no longer has to beat "no skill".',
            Flag.LOOSENED,
        ),
        ((", [age, sex]]", "]"), 'Analysis "death": predictors loses age × sex.', Flag.REDEFINED),
        (("rules:", "rules:\n  old: age < 120"), 'Rule "old" is new: age < 120.', None),
        (
            ("order: day", "order: t"),
            'Table "visits": order changes from "day" to "t".',
            Flag.REDEFINED,
        ),
        (("[N, -99]", "[N]"), "The spec's columns.missing loses -99.", Flag.REDEFINED),
        (
            ("2027", "1999"),
            'The spec\'s columns.latest_year.born changes from "2027" to "1999".',
            Flag.REDEFINED,
        ),
    ],
)
def test_a_change_is_put_in_words(edit, sentence, flag):
    (change,) = changes(spec_from(FULL), spec_from(FULL.replace(*edit)))
    assert (change.sentence, change.flag) == (sentence, flag)


def test_a_changed_rule_is_flagged():
    (change,) = changes(spec_from(FULL), spec_from(FULL.replace(">=", "<>")))
    assert change.flag is Flag.REDEFINED
