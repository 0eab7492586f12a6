"""`sdgrank.Ledger`"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sdgrank.api.arguments import Files, Names, PathLike, as_names, as_paths, whole_number
from sdgrank.api.audit import AuditResult, audit_ledger
from sdgrank.api.inputs import EvaluationsLike, SpecLike, as_spec, current_evaluations
from sdgrank.api.ledger.reading import LedgerReader
from sdgrank.api.ledger.results import PushResult, RecordResult
from sdgrank.core.errors import InputError
from sdgrank.core.phrases import listed, quoted
from sdgrank.core.project import EVALUATIONS, SPEC
from sdgrank.core.versions import UpgradeError
from sdgrank.ledger.audit.result import at_most
from sdgrank.ledger.client import dropped, pin, recording, releasing
from sdgrank.ledger.client.committed import committed_pins
from sdgrank.ledger.client.founding import found
from sdgrank.ledger.client.keys import load_key, load_public_key
from sdgrank.ledger.client.locate import named_place
from sdgrank.ledger.client.push import push
from sdgrank.ledger.client.writer import Receipt, Writer, pin_receipt
from sdgrank.ledger.contract.state import State
from sdgrank.ledger.stores.location import DEFAULT
from sdgrank.ledger.stores.urls import is_url
from sdgrank.ranking.rank import rank
from sdgrank.report.ledger.releases import privacy_sentences
from sdgrank.report.ranking.decision import decision
from sdgrank.spec.canonical import to_canonical
from sdgrank.spec.diff import changes
from sdgrank.spec.load import load_spec

_MOST_CHANGES = 20


class Ledger(LedgerReader):
    """The working folder's ledger, or the one at `where`: a file, an export or a Sawtooth URL.

    A `key` is a name or a path; without one, SDGRANK_KEY or else the login name signs. Each write
    advances ledger.pin in the working folder.
    """

    def init(self, *, key: PathLike | None = None) -> RecordResult:
        """Found the ledger. The founder is admin, manager and scientist."""
        receipt = found(named_place(self._where) or DEFAULT, key, self._progress)
        assert receipt.statement
        result = self._concluded(
            receipt,
            f"The founder, {receipt.statement.body['name']}, is admin, manager and scientist.",
            f"Commit {pin.FILE} after each change. Next: `sdgrank record spec`.",
        )
        if any(it.ledger != receipt.ledger for it in committed_pins(receipt.ledger).own):
            self._warn(
                "Git holds the pin of an earlier ledger of this project, so audits will find this "
                "one swapped. Restore that ledger, or sign for its loss: `sdgrank ledger abandon`."
            )
        return result

    def grant(
        self, role: str, holder: PathLike, *, name: str | None = None, key: PathLike | None = None
    ) -> RecordResult:
        """Give a role to `holder`, which is a key's name, a .pub file or hex."""
        public, own_name = load_public_key(holder)
        with self._writing(key) as writer:
            body = {"role": role, "key": public, "name": name or own_name}
            return self._concluded(writer.record("grant", body))

    def revoke(
        self,
        role: str,
        holder: PathLike,
        *,
        compromised_since: int | None = None,
        reason: str = "",
        key: PathLike | None = None,
    ) -> RecordResult:
        public, _ = load_public_key(holder)
        since = compromised_since and whole_number("compromised_since", compromised_since, least=1)
        body = {"role": role, "key": public, "compromised_since": since, "reason": reason}
        with self._writing(key) as writer:
            result = self._concluded(writer.record("revoke", body))
            if since and "admin" in State(writer.store.read).member(public).roles:
                self._warn(
                    "That key is the last admin, so it stays one. Grant admin to a new key, then "
                    "revoke it."
                )
        return result

    def record_spec(
        self, spec: SpecLike = SPEC, *, reason: str = "", key: PathLike | None = None
    ) -> RecordResult:
        new = as_spec(spec)
        with self._writing(key) as writer:
            changed = changes(recording.recorded_spec(writer), new) if writer.head.spec else ()
            receipt = writer.record("spec", {"spec": to_canonical(new), "reason": reason})
        next_step = "It has no rankings until `sdgrank record evaluations`."
        return self._concluded(receipt, *at_most(_MOST_CHANGES, map(str, changed)), next_step)

    def record_evaluations(
        self,
        evaluations: EvaluationsLike = EVALUATIONS,
        *,
        purposes: Names = (),
        reason: str = "",
        key: PathLike | None = None,
    ) -> RecordResult:
        """Record whatever `sdgrank.rank` takes. The ledger ranks it under its own spec."""
        with self._writing(key) as writer:
            spec, position = recording.recorded_spec(writer), writer.head.spec
            if _folder_has_another_spec(spec.hash):
                self._warn(
                    f"{SPEC} is not recorded. Ranking under the spec of statement {position}."
                )
            result = rank(spec, current_evaluations(evaluations, spec), as_names(purposes))
            body = recording.evaluations_body(result, position, reason)
            receipt = writer.record("evaluations", body)
            fallen = releasing.excluded_releases(writer, result) if receipt.statement else []
        outcomes = result.purposes.items()
        recorded = self._concluded(receipt, *(f"Purpose {n}: {decision(it)}" for n, it in outcomes))
        if unserved := listed(quoted(name) for name, it in outcomes if not it.ranking):
            self._warn(f"No generator qualifies for {unserved}, so none can be released for it.")
        for it in fallen:
            self._warn(
                f"Statement {it.position} released {quoted(it.body['generator'])}, which is now "
                f"excluded. Audits fail until `sdgrank record withdrawal {it.position}`."
            )
        return recorded

    def record_release(
        self,
        file: PathLike,
        *,
        purpose: str,
        generator: str,
        reason: str = "",
        key: PathLike | None = None,
    ) -> RecordResult:
        """Release a file or a folder of tables. It must be the one that was evaluated."""
        with self._writing(key) as writer:
            receipt, table = releasing.release(writer, Path(file), purpose, generator, reason)
        privacy = privacy_sentences(table.leaks.get(generator), table.budgets.get(generator))
        result = self._concluded(receipt, *privacy)
        if receipt.statement and table.dangers(generator):
            self._warn(
                "The privacy tests speak against this release. If you did not know, keep the file "
                f"back and run `sdgrank record withdrawal {receipt.statement.position}`."
            )
        if not table.files.get(generator):
            self._warn(f"{table.untied(generator)} Audits and `sdgrank verify` will say so.")
        return result

    def record_withdrawal(
        self, release: int, *, reason: str, key: PathLike | None = None
    ) -> RecordResult:
        """Take back the release that stands at this position."""
        position = whole_number("release", release, least=1)
        with self._writing(key) as writer:
            receipt = releasing.withdraw(writer, position, reason)
        result = self._concluded(receipt, "Tell those who hold the file, and send a new export.")
        releases = self.releases().releases
        files = {it.sha256 for it in releases if it.position == position}
        for other in (it for it in releases if it.sha256 in files and it.stands):
            self._warn(f"Statement {other.position} releases the same file, and still stands.")
        return result

    def abandon(self, *, reason: str, key: PathLike | None = None) -> RecordResult:
        """Sign for the pins in git's history that the ledger does not extend."""
        with self._opened() as (store, seen):
            receipt = dropped.abandon(Writer(store, load_key(key), seen), reason)
        return self._concluded(receipt, "Record again whatever of that history should still hold.")

    def push(self, url: str, *, key: PathLike | None = None) -> PushResult:
        """Move a file ledger onto Sawtooth. If it is cut short, call it again."""
        old, where = pin.folder_pin(), named_place(self._where)
        # After a finished move the pin names the network, and the file is still the usual one.
        if not where and old and is_url(old.where) and Path(DEFAULT).exists():
            where = DEFAULT
        with self._opened(where) as (file, seen):
            new, sent = push(file, url, load_key(key), seen, self._progress)
        pin.write_pin(new)
        return PushResult(new.ledger, new.where, file.where, sent)

    def audit(
        self,
        *,
        spec: PathLike | None = None,
        evaluations: Files = (),
        purposes: Names = (),
        pins: Files = (),
        copies: Names = (),
        strict: bool = False,
        key: PathLike | None = None,
        accept: Names = (),
    ) -> AuditResult:
        """Replay the ledger and compare it with the local files, its pins and other `copies`.

        Only an explicit `key`, an auditor's, signs the verdict and can `accept` warnings.
        """
        result = audit_ledger(
            [self._where, *as_names(copies)],
            spec=spec,
            tables=as_paths(evaluations),
            purposes=as_names(purposes),
            own_pins=as_paths(pins),
            strict=strict,
            key=key,
            accept=as_names(accept),
            progress=self._progress,
        )
        if isinstance(result.verdict, RecordResult):
            pin_receipt(result.verdict.receipt, self._warn)
        return result

    @contextmanager
    def _writing(self, key: PathLike | None) -> Iterator[Writer]:
        with self._opened() as (store, seen):
            writer = Writer(store, load_key(key), seen)
            dropped.check_history(store, writer.head)
            yield writer

    def _concluded(self, receipt: Receipt, *details: str) -> RecordResult:
        pin_receipt(receipt, self._warn)
        return RecordResult(receipt, details)


def _folder_has_another_spec(recorded_hash: str) -> bool:
    try:
        return SPEC.is_file() and load_spec(SPEC).hash != recorded_hash
    except (InputError, UpgradeError):
        return True
