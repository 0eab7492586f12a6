"""Each rule, with a spec that breaks it."""

import pytest

from sdgrank.core.errors import ProblemsError
from sdgrank.spec.document import Document
from sdgrank.spec.load import check_spec

GOOD = """\
version: 1
metrics:
  PCD: {indicator: utility, better: lower}
  SC: {indicator: utility, better: higher}
  DCR: {indicator: privacy, better: higher}
purposes:
  A:
    indicators: {utility: 0.5, privacy: 0.5}
    desired: [PCD, SC, DCR]
"""
ALL = "desired: [PCD, SC, DCR]"


def problems(text):
    try:
        return check_spec(Document(text.encode(), "spec.yaml"))[1]
    except ProblemsError as error:
        return error.problems


def undesired(desired, others):
    return ALL, f"desired: [{desired}]\n    undesired: {others}"


FAULTS = [
    ((ALL, "desired: {PCD: 0.33, SC: 0.33, DCR: 0.33}"), "not-normalised", 9, "1/3"),
    (("utility: 0.5", "utility: 0.7"), "not-normalised", 8, "sum to 1.2"),
    (undesired("PCD, DCR", "{SC: 0.5}"), "not-normalised", 10, "undesired"),
    (undesired("PCD, SC, DCR", "[SC]"), "not-disjoint", 10, '"SC"'),
    (undesired("SC, DCR", "[PCD]"), "double-negative", 10, "Move it to `desired`"),
    (undesired("PCD, SC", "[DCR]"), "double-negative", 10, "leaks most"),
    (("[PCD,", "[PDC,"), "unknown-metric", 9, 'Did you mean "PCD"'),
    ((ALL, f"{ALL}\n    require: {{dcr: {{min: 1}}}}"), "unknown-metric", 10, '"DCR"'),
    (("privacy: 0.5", "privacy: 0.4, utilty: 0.1"), "unknown-indicator", 8, '"utility"'),
    (("{utility: 0.5, privacy: 0.5}", "[utility]"), "unknown-indicator", 8, "does not weigh"),
    (("privacy: 0.5", "privacy: 1e-3000000"), "limit", 8, "exponent"),
    (("privacy: 0.5", f"privacy: 0.{'3' * 200}"), "limit", 8, "digits"),
    (("privacy: 0.5", "privacy: 1e-60"), "limit", 8, "denominator"),
    (("version: 1", f"version: {'[' * 100_000}"), "limit", 1, "Nesting"),
    (("  SC:", "  PCD: {}\n  SC:"), "duplicate-key", 4, "line 3"),
    (("desired", "descripton: x\n    desired"), "schema", 9, 'Did you mean "description"'),
    (("privacy: 0.5", "privacy: -0.5"), "schema", 8, "not negative"),
    (("privacy: 0.5", "privacy: 1/0"), "schema", 8, "not a number"),
    (("privacy: 0.5", "privacy: .nan"), "schema", 8, "weight"),
    (("privacy: 0.5", "privacy: "), "schema", 8, "empty"),
    (("better: lower", "better: closer"), "schema", 3, "`to`"),
    (("better: lower", "better: lower, to: 1"), "schema", 3, "go together"),
    (("better: lower", "better: less"), "schema", 3, "`lower`, `higher` or `closer`"),
    (("better: lower", "better: lower, precision: 0"), "schema", 3, "above 0"),
    (("indicator: privacy, ", ""), "schema", 5, "needs `indicator`"),
    ((ALL, "desired: []"), "schema", 9, "empty"),
    ((ALL, "desired: [PCD, PCD]"), "schema", 9, "twice"),
    ((ALL, "desired: PCD"), "schema", 9, "list of names"),
    (
        (f"0.5, privacy: 0.5}}\n    {ALL}", "1, privacy: 0}\n    desired: [DCR]"),
        "schema",
        7,
        "any weight",
    ),
    ((ALL, f"{ALL}\n    require: {{SC: {{min: 2, max: 1}}}}"), "schema", 10, "above"),
    ((ALL, f"{ALL}\n    require: {{SC: {{}}}}"), "schema", 10, "`min` or `max`"),
    (("version: 1", "version: one"), "schema", 1, "`1`"),
    ((GOOD, ""), "schema", 1, "sdgrank init"),
    ((ALL, "desired: {PCD: 0,5, SC: 0,5}"), "syntax", 9, "write 0,5 as 0.5"),
    ((ALL, f"{ALL}\n    require: {{SC: {{max: 0,35}}}}"), "syntax", 10, "write 0,35 as 0.35"),
    ((ALL, "desired: {PCD:0.5, SC: 0.5}"), "syntax", 9, "space after the colon"),
    ((ALL, f"{ALL}\ngenerators: [{', '.join(map(str, range(50_000)))}, 7]"), "schema", 10, '"7"'),
    (("  SC:", "\tSC:"), "syntax", 4, "spaces"),
    (("version: 1", "version: !!python/object/apply:os.getcwd []"), "syntax", 1, "Tags"),
    (("version: 1", "version: &loop [*loop]"), "syntax", 1, "&loop"),
    ((ALL, f"{ALL}\n---\nversion: 1"), "syntax", 11, "second document"),
    (("  SC:", "  S\x01C:"), "syntax", 4, "control character"),
]


@pytest.mark.parametrize(("edit", "code", "line", "words"), FAULTS, ids=[it[3] for it in FAULTS])
def test_one_fault_gives_one_error_on_its_line(edit, code, line, words):
    (problem,) = problems(GOOD.replace(*edit))
    assert (problem.severity, problem.code, problem.line) == ("error", code, line)
    assert words in problem.message


@pytest.mark.parametrize(
    "edit",
    [
        ("", ""),
        (ALL, "desired: {PCD: 0.3333333333, SC: 0.3333333333, DCR: 0.3333333333}"),
        (ALL, "desired: {PCD: 1e-3, SC: 49.9%, DCR: 1/2}"),
        undesired("PCD, DCR", "[SC]"),
        undesired("SC, DCR", "[PCD]\n    rewards_worse: [PCD]"),
        undesired("PCD, SC, DCR", "{}"),
        *(("SC", name) for name in ("no", "on", "2024", "null", "1e3", "2024-01-01")),
    ],
)
def test_valid_spellings(edit):
    assert problems(GOOD.replace(*edit)) == []


def test_all_faults_come_in_one_run():
    text = (
        GOOD.replace("better: lower", "better: low")
        .replace("privacy: 0.5", "privacy: 0.6")
        .replace(*undesired("PCD, SC, X", "[SC]\n    colour: red"))
    ) + "version: 1\n"
    assert [(it.line, it.code) for it in problems(text)] == [
        (3, "schema"),
        (8, "not-normalised"),
        (9, "unknown-metric"),
        (10, "not-disjoint"),
        (11, "schema"),
        (12, "duplicate-key"),
    ]


@pytest.mark.parametrize("slip", ["netric_1234_gap", "metric_1234_gaps", "metric_1234gap"])
def test_the_nearest_of_many_names(slip):
    metrics = "".join(f"  metric_{n}_gap: {{indicator: u, better: lower}}\n" for n in range(1500))
    purposes = f"purposes: {{p: {{indicators: [u], desired: [{slip}]}}}}"
    (problem,) = problems(f"version: 1\nmetrics:\n{metrics}{purposes}")
    assert 'Did you mean "metric_1234_gap"?' in problem.message


def test_warnings():
    found = problems(GOOD.replace(ALL, "desired: [PCD, SC]"))
    assert [(it.severity, it.code, it.line) for it in found] == [
        ("warning", "unused-metric", 5),
        ("warning", "unused-indicator", 8),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n"
        + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(5000)),
        f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 50_000}]",
    ],
    ids=["wide", "deep", "long"],
)
def test_chains_of_aliases_are_refused(text):
    assert [problem.code for problem in problems(text)] == ["limit"]


@pytest.mark.parametrize(
    "url", ["postgresql://ann:s3:cret@db/x", "postgresql://db?password=s3cret"]
)
def test_a_quoted_line_shows_no_password(url):
    with pytest.raises(ProblemsError) as caught:
        Document(f"version: 1\ndata: {url}: [\n".encode(), "study.yaml")
    [problem] = caught.value.problems
    assert "postgresql://" in problem.excerpt
    assert "cret" not in problem.excerpt
