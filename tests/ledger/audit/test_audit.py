"""The comparison with local files, the warnings, and the auditor's verdict."""

import json
from pathlib import Path

import pytest

from sdgrank.ledger.audit.history import MOST_OF_A_KIND
from tests.ledger.chain import (
    AUDITOR,
    FOUNDER,
    SCIENTIST,
    Chain,
    paper_spec,
    paper_table,
    write_rows,
)
from tests.ledger.conformance import change

WEIGHTS = "{utility: 0.5, privacy: 0.5}", "{utility: 0.8, privacy: 0.2}"


def reweighted(purpose="A"):
    spec = paper_spec()
    spec["purposes"][purpose] = spec["purposes"].pop("A")
    spec["purposes"][purpose]["indicators"] = {"utility": "4/5", "privacy": "1/5"}
    return spec


def with_files(**files):
    table = paper_table()
    for row in table["rows"]:
        row[4] = files.get(row[0], "")
    return table


@pytest.fixture
def warnings(folder, findings, run):
    """The findings for a chain, beside local files that agree with it."""

    def warnings(chain, *arguments, status=0):
        chain.save(folder)
        Path("spec.yaml").write_text(run("ledger", "show", "spec").stdout)
        Path("evaluations.csv").write_text(run("ledger", "show", "evaluations").stdout)
        return findings(*arguments, status=status)

    return warnings


class TestComparison:
    def test_each_weight_is_named_with_the_winner_that_it_changes(self, ledger, findings):
        change("spec.yaml", *WEIGHTS)
        found = findings(status=1)
        assert "utility rises from 0.5 to 0.8" in found["spec-differs:5"]
        assert "privacy falls from 0.5 to 0.2" in found["spec-differs:5"]
        assert 'purpose "A" changes from "mice_lr" to "mpom"' in found["ranking-differs:6"]

    def test_a_cell_fails_even_where_no_ranking_changes(self, ledger, findings):
        change("evaluations.csv", "-2.12", "-2.1200000000000000001")
        assert findings(status=1) == {
            "evaluations-differ:6": "evaluations.csv differs from statement 6. "
            '"LC" of "mc_medgan" changes from -2.12 to -2.1200000000000000001.'
        }

    def test_rows_metrics_and_gaps_are_named(self, ledger, findings):
        for old, new in (("\nbn,", "\nbayes,"), (",MDR", ",other"), ("0.314", "")):
            change("evaluations.csv", old, new)
        message = findings(status=1)["evaluations-differ:6"]
        for words in ('"bn" is dropped', '"bayes" is added', '"MDR" is dropped', "0.314 to empty"):
            assert words in message

    def test_spelling_and_layout_are_no_difference(self, ledger, findings):
        change("spec.yaml", WEIGHTS[0], "{privacy: 50%, utility: 1/2}  # as agreed")
        header, *rows = Path("evaluations.csv").read_text().replace("0.314", "3.140e-1").split()
        lines = [f"{line},note" for line in (header, *reversed(rows))]
        Path("mine.csv").write_text("\r\n".join(lines).replace(",", ";"))
        assert findings("--strict", "--evaluations", "mine.csv") == {}

    def test_without_local_files_the_audit_says_what_it_left_out(self, ledger, run, findings):
        Path("spec.yaml").unlink()
        Path("evaluations.csv").unlink()
        assert set(findings()) == {"no-local-spec", "no-local-evaluations"}
        findings("--strict", status=1)
        run("audit", "--ledger", "--spec", "absent.yaml", status=3)

    @pytest.mark.parametrize("length", [1, 5])
    def test_a_ledger_with_no_ranking_does_not_pass(self, ledger, folder, findings, length):
        ledger.copy(length).save(folder)
        assert [name.partition(":")[0] for name in findings(status=1)] == ["no-ranking"]

    def test_a_new_spec_leaves_no_ranking(self, ledger, run, findings):
        change("spec.yaml", *WEIGHTS)
        run("record", "spec", "--key", "manager")
        assert "no-ranking:7" in findings(status=1)

    def test_a_table_for_each_purpose(self, ledger, folder, run, findings):
        ledger.copy(5).save(folder)
        run("record", "evaluations", "--purpose", "A", "--key", "scientist")
        assert 'purpose "B" or "C"' in findings()["no-ranking:5"]
        findings("--purpose", "B", status=1)
        change("evaluations.csv", "0.314", "0.414")
        run("record", "evaluations", "--purpose", "C", "--purpose", "B", "--key", "scientist")
        assert findings("--purpose", "B", "--purpose", "C") == {}
        assert "evaluations-differ:6" in findings(status=1)
        shown = ("ledger", "show", "rankings", "--format", "json")
        assert "Give --purpose" in run(*shown, status=2).said
        expected = run("rank", "--purpose", "C", "--format", "json").stdout
        assert run(*shown, "--purpose", "C").stdout == expected


class TestWarnings:
    def test_a_spec_changed_after_results(self, ledger, warnings):
        ledger.spec(reweighted())
        ledger.evaluations()
        found = warnings(ledger)
        assert list(found) == ["spec-changed:7"]
        assert "utility rises from 0.5 to 0.8" in found["spec-changed:7"]
        assert 'changes from "mice_lr" to "mpom"' in found["spec-changed:7"]
        warnings(ledger, "--strict", status=1)

    def test_a_spec_changed_before_any_result_is_no_warning(self, ledger, warnings):
        chain = ledger.copy(5)
        chain.spec(reweighted())
        chain.evaluations()
        assert warnings(chain) == {}

    def test_evaluations_replaced(self, ledger, warnings):
        table = paper_table()
        table["rows"] = [row for row in table["rows"] if row[0] != "mc_medgan"]
        next(row for row in table["rows"] if row[0] == "mice_lr")[3] = True
        ledger.evaluations(table)
        message = warnings(ledger)["evaluations-replaced:7"]
        for words in ('"mc_medgan" is dropped', '"mice_lr" is re-marked', 'from "mice_lr" to'):
            assert words in message

    def test_evaluations_replaced_with_the_same_winners(self, ledger, warnings):
        ledger.evaluations(paper_table("mc_medgan", LC="-2"))
        assert warnings(ledger)["evaluations-replaced:7"].endswith("No winner changes.")

    def test_a_renamed_purpose_hides_neither_change(self, ledger, warnings):
        spec = reweighted("New")
        spec["purposes"] = {"New": spec["purposes"]["New"]}
        ledger.spec(spec)
        ledger.evaluations(paper_table("mc_medgan", LC="-2"))
        found = warnings(ledger)
        assert '"New" had no ranking before; its winner is "mpom"' in found["spec-changed:7"]
        assert "from -2.12 to -2" in found["evaluations-replaced:8"]

    def test_one_key_for_spec_and_evaluations(self, ledger, warnings):
        chain = ledger.copy(4)
        chain.spec(by=FOUNDER)
        chain.evaluations(by=FOUNDER)
        assert list(warnings(chain)) == ["one-key:6"]

    @pytest.mark.parametrize(("since", "expected"), [(6, ["compromised-key:6"]), (7, [])])
    def test_a_key_later_declared_compromised(self, ledger, warnings, since, expected):
        ledger.revoke("scientist", SCIENTIST, since=since)
        assert list(warnings(ledger)) == expected

    @pytest.mark.parametrize(
        ("generator", "file", "expected"),
        [
            ("mice_lr", "a", {}),
            ("bn", "b", {"release-not-first:7": 'ranks 6th, behind "mice_lr"'}),
        ],
    )
    def test_releases(self, ledger, warnings, generator, file, expected):
        chain = ledger.copy(5)
        chain.evaluations(with_files(mice_lr="a" * 64, bn="b" * 64))
        chain.release(generator, sha256=file * 64, reason="Licence")
        found = warnings(chain)
        assert found.keys() == expected.keys()
        assert all(words in found[name] for name, words in expected.items())

    @pytest.mark.parametrize(("file", "words"), [("b", 'output of "bn"'), ("c", "none of the")])
    def test_another_file_fails_unless_an_auditor_has_accepted_it(
        self, ledger, warnings, file, words
    ):
        chain = ledger.copy(5)
        chain.evaluations(with_files(mice_lr="a" * 64, bn="b" * 64))
        chain.release(sha256=file * 64)
        assert words in warnings(chain, status=1)["release-other-file:7"]
        chain.audit(accepted=["release-not-evaluated:7"])
        warnings(chain, "--strict")

    def test_no_pin(self, ledger, findings):
        Path("ledger.pin").unlink()
        assert "cannot rule out" in findings()["no-pin"]
        findings("--strict", status=1)

    def test_a_flood_of_warnings_is_counted_not_lost(self, ledger, warnings):
        for number in range(MOST_OF_A_KIND + 3):
            ledger.release(sha256=f"{number:064x}")
        found = warnings(ledger)
        assert len(found) == MOST_OF_A_KIND + 1
        assert "3 more warnings" in found["earlier-release-not-evaluated:9"]


class TestVerdict:
    def kinds(self, run):
        log = run("ledger", "log", "--format", "json").json()["statements"]
        return [it["kind"] for it in log[6:]]

    def test_only_an_explicit_auditors_key_records(self, ledger, run, monkeypatch):
        monkeypatch.setenv("SDGRANK_KEY", "auditor")
        run("audit", "--ledger")
        assert "role auditor" in run("audit", "--ledger", "--key", "founder", status=1).said
        assert self.kinds(run) == []
        run("audit", "--ledger", "--key", "auditor")
        assert self.kinds(run) == ["audit"]

    def test_strict_fails_until_an_auditor_accepts_that_very_warning(self, ledger, run, warnings):
        ledger.release()
        warnings(ledger, "--key", "auditor")
        strict = ("audit", "--ledger", "--strict")
        run(*strict, status=1)
        run(*strict, "--accept", "release-not-evaluated:7", status=2)
        assert (
            "Did you mean"
            in run(*strict, "--key", "auditor", "--accept", "release-evaluated", status=2).said
        )
        run(*strict, "--key", "auditor", "--accept", "release-not-evaluated:7")
        assert "Accepted by auditor" in run(*strict).said
        release = ("record", "release", "spec.yaml", "--purpose", "A", "--generator", "mice_lr")
        run(*release, "--key", "manager")
        run(*strict, status=1)

    def test_no_warning_is_accepted_in_advance(self, ledger, warnings):
        ledger.audit(accepted=["release-not-evaluated:8"])
        ledger.release()
        assert list(warnings(ledger, "--strict", status=1)) == ["release-not-evaluated:8"]

    def test_a_compromised_auditors_acceptance_is_void(self, ledger, folder, run):
        ledger.release()
        ledger.audit(accepted=["release-not-evaluated:7"])
        ledger.revoke("auditor", AUDITOR, since=8)
        ledger.save(folder)
        found = run("audit", "--ledger", "--format", "json").json()["findings"]
        assert [(it["id"], it["accepted_by"]) for it in found] == [
            ("release-not-evaluated:7", None),
            ("compromised-key:8", None),
        ]

    def test_a_faulty_local_file_is_quoted_on_screen_but_not_in_the_ledger(self, ledger, run):
        change("evaluations.csv", "0.314", "record 4711")
        assert "record 4711" in run("audit", "--ledger", "--key", "auditor", status=1).said
        assert self.kinds(run) == ["audit"]
        assert b"record 4711" not in Path("ledger.db").read_bytes()

    @pytest.mark.parametrize("fault", ["edited", "swapped"])
    def test_a_broken_ledger_gets_a_signed_verdict_file(self, ledger, folder, run, fault):
        if fault == "edited":
            write_rows(folder, [raw.replace(b"0.314", b"0.114") for raw in ledger.raws])
        else:
            Chain.ranked().save(folder, pin=False)
        before = Path("ledger.db").read_bytes()
        run("audit", "--ledger", "--key", "auditor", status=1)
        assert Path("ledger.db").read_bytes() == before
        (file,) = folder.glob("verdict-*.json")
        assert json.loads(file.read_text())["body"]["ledger"] == ledger.head.ledger
        assert "not consistent" in run("audit", file, status=1).said
        change(file, '"consistent":false', '"consistent":true')
        assert "changed after it was signed" in run("audit", file, status=1).said

    def test_an_export_gets_a_verdict_file_from_an_auditor_only(self, ledger, folder, run):
        run("ledger", "export", "out.jsonl")
        run("audit", "--ledger", "out.jsonl", "--key", "outsider", status=1)
        run("audit", "--ledger", "out.jsonl", "--key", "auditor")
        (file,) = folder.glob("verdict-*.json")
        assert run("audit", file, "--format", "json").json()["consistent"]


class TestReports:
    def test_the_checklist(self, ledger, run):
        lines = run("audit", "--ledger").stdout.splitlines()
        names = ["Statements", "State", "Pins", "Spec", "Evaluations", "Ranking", "History"]
        marked = [line.split()[:2] for line in lines[2 : lines.index("Roles")] if line[2:3].strip()]
        assert marked == [["part" if name == "Pins" else "ok", name] for name in names]
        assert lines[-1] == "Audit passed."
        assert any(
            line.split()[:2] == ["auditor", "auditor"] and "founder" in line for line in lines
        )

    def test_users_text_stays_text(self, ledger, folder, run):
        hostile = "[red]<b>|\x1b[2J\u202e[x](http://y)"
        ledger.add("grant", {"role": "admin", "key": SCIENTIST.public, "name": hostile})
        ledger.release(reason=hostile)
        ledger.save(folder)
        for command in (("audit", "--ledger"), ("ledger", "log"), ("ledger", "show", "roles")):
            text = run(*command).stdout
            assert "[red]<b>|" in text
            assert not {"\x1b", "\u202e"} & set(text)
        markdown = run("audit", "--ledger", "--format", "markdown").stdout
        assert r"\[red\]&lt;b&gt;\|" in markdown
        assert "<b>" not in markdown
