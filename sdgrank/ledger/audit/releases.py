"""Every release, and whether it still stands after all that the ledger has recorded since."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from sdgrank.core.canonical import Json
from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.ledger.audit.result import AuditFinding, Check
from sdgrank.ledger.client.recorded_table import LatestTests, RecordedTable
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.contract.statement import Statement
from sdgrank.ranking.evaluations import Budget
from sdgrank.ranking.leak_verdict import LeakVerdict

WITHDRAWN = "withdrawn"
_MOST_FAULTS = 50
_UNRANKED = "Under the spec in force, its generator is not ranked for its purpose."


@dataclass(frozen=True, slots=True)
class Release:
    """`status` is `stands`, `withdrawn`, or the code under which an audit fails it."""

    position: int
    purpose: str
    generator: str
    sha256: str
    reason: str
    time: str
    key: str
    hash: str
    signer: str = ""
    status: str = "stands"
    why_not: str = ""
    cautions: tuple[str, ...] = ()
    leak: LeakVerdict | None = None
    budget: Budget | None = None

    @property
    def stands(self) -> bool:
        return not self.why_not

    @property
    def epsilon(self) -> Decimal | None:
        return self.budget.epsilon if self.budget else None


@dataclass
class _Known(LatestTests):
    """The latest word on one file for one purpose."""

    exclusion: str = ""


@dataclass(slots=True)
class _Signed:
    release: Release
    known: _Known
    dangers: tuple[str, ...]
    """The kinds that the manager knew of."""
    mismatch: str
    withdrawal: str = ""
    acceptances: tuple[tuple[str, int], ...] = ()
    """The key and the position of each audit that accepted the mismatch."""


class Releases:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._signed: dict[int, _Signed] = {}
        self._known: dict[tuple[str, str, str], _Known] = {}  # by purpose, generator and hash
        self._of_files: dict[str, _Known] = defaultdict(_Known)  # released or not, by hash

    def note(self, statement: Statement) -> None:
        """Call with each statement, just after the replay has applied it."""
        body = statement.body
        match statement.kind:
            case "release":
                self._note_release(statement)
            case "evaluations" if self._known or "notes" in body:
                table = RecordedTable(statement)
                for generator, hashes in table.files.items():
                    for sha256 in hashes:
                        self._of_files[sha256].learn(table, generator)
                self._note_evaluations(table)
            case "withdraw" if body["release"] in self._signed:
                self._signed[body["release"]].withdrawal = (
                    f"Statement {statement.position} withdraws it. The reason given: "
                    f"{quoted(body['reason'], 300)}."
                )
            case "audit":
                for code, _, at in (it.partition(":") for it in body["accepted"]):
                    signed = at.isdecimal() and self._signed.get(int(at))
                    if signed and code == "release-not-evaluated":
                        signed.acceptances += ((statement.author, statement.position),)

    def all(self) -> list[Release]:
        ranked = {name: _ranked(it) for name, it in self._replay.rankings.items()}
        return [self._judged(it, ranked) for it in self._signed.values()]

    def _note_release(self, statement: Statement) -> None:
        body = statement.body
        purpose, generator, sha256 = body["purpose"], body["generator"], body["sha256"]
        table = self._replay.evaluated(purpose)
        known = self._known.setdefault(
            (purpose, generator, sha256), replace(self._of_files[sha256])
        )
        known.exclusion = ""
        known.learn(table, generator)
        mismatch = table.mismatch(generator, sha256)
        cautions = () if table.has(generator, sha256) else (mismatch or table.untied(generator),)
        signature = statement.time, statement.author, statement.hash
        release = Release(
            statement.position,
            purpose,
            generator,
            sha256,
            body["reason"],
            *signature,
            cautions=cautions,
        )
        self._signed[release.position] = _Signed(
            release, known, (*table.dangers(generator),), mismatch
        )

    def _note_evaluations(self, table: RecordedTable) -> None:
        rankings = self._replay.rankings
        outcomes = {name: it for name, it in rankings.items() if it["statement"] == table.position}
        ranked = {name: _ranked(it) for name, it in outcomes.items()}
        failed = {
            name: {each["generator"]: each["failed"] for each in it["excluded"]}
            for name, it in outcomes.items()
        }
        assert self._replay.spec_statement
        in_spec = self._replay.spec_statement.body["spec"]["purposes"]
        for (purpose, generator, sha256), known in self._known.items():
            # A new name must not hide an exclusion, be it the generator's or the purpose's.
            owners = table.owners(sha256)
            name = owners[0] if owners and generator not in owners else generator
            scope = [purpose] if purpose in in_spec else list(in_spec)
            # A better file from the same generator says nothing for the one that is out.
            is_about_the_file = bool(owners) or not table.files.get(name)
            if all(name in failed.get(it, ()) for it in scope):
                known.exclusion = (
                    f"Statement {table.position} excludes {quoted(name)} from purpose "
                    f"{quoted(scope[0])}: it fails {listed(failed[scope[0]][name])}."
                )
            elif is_about_the_file and name in ranked.get(purpose, ()):
                known.exclusion = ""
            if is_about_the_file:
                known.learn(table, name)

    def _judged(self, signed: _Signed, ranked: Mapping[str, set[str]]) -> Release:
        it, known = signed.release, signed.known
        status, why_not = next(self._faults(signed), ("stands", ""))
        is_unranked = not why_not and it.generator not in ranked.get(it.purpose, ())
        return replace(
            it,
            signer=str(self._replay.state.member(it.key)),
            status=status,
            why_not=why_not,
            cautions=(*it.cautions, _UNRANKED) if is_unranked else it.cautions,
            leak=known.leak,
            budget=known.budget,
        )

    def _faults(self, signed: _Signed) -> Iterator[tuple[str, str]]:
        replay, known = self._replay, signed.known
        if signed.withdrawal:
            yield WITHDRAWN, signed.withdrawal
        if signed.mismatch and all(replay.is_compromised(*it) for it in signed.acceptances):
            yield "release-other-file", f"It is not the file that was evaluated. {signed.mismatch}"
        if known.exclusion:
            yield "release-excluded", known.exclusion
        for sentence in known.dangers_beyond(signed.dangers):
            yield "release-unsafe", f"Other tests of the file speak against it. {sentence}"
        if replay.is_compromised(signed.release.key, signed.release.position):
            yield "release-compromised", "The key that signed it was declared compromised."


def check_releases(releases: Sequence[Release]) -> Check:
    withdrawn = sum(it.status == WITHDRAWN for it in releases)
    findings = [
        AuditFinding(
            "error",
            it.status,
            f"The release of {quoted(it.generator)} for purpose {quoted(it.purpose)} in statement "
            f"{it.position} does not stand. {it.why_not}",
            it.position,
            aside=f"Recall the file, then `sdgrank record withdrawal {it.position} --reason TEXT`.",
        )
        for it in releases
        if not it.stands and it.status != WITHDRAWN
    ]
    standing = counted(len(releases) - withdrawn, "release stands", "releases stand")
    summary = f"{standing}; {withdrawn} withdrawn" if withdrawn else standing
    return Check("Releases", summary, findings[:_MOST_FAULTS])


def _ranked(outcome: Json) -> set[str]:
    return {it["generator"] for it in outcome["ranking"]}
