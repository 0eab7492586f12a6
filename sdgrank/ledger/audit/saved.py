"""The audit of a result that `rank --format json` saved, with no ledger."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sdgrank.core.canonical import Json, hash_json
from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.exact import parse_ratio
from sdgrank.core.files import MIB, read_limited
from sdgrank.core.git import history
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.core.versions import check_format
from sdgrank.ledger.audit import verdict
from sdgrank.ledger.audit.compare import Claim, ClaimedRanking, LocalFiles, compare, read_local
from sdgrank.ledger.audit.result import Audit, AuditFinding, Check
from sdgrank.ledger.contract.decisions import winners
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ranking.canonical import to_canonical
from sdgrank.ranking.result import FORMATS
from sdgrank.spec.load import load_spec
from sdgrank.spec.model import Spec
from sdgrank.spec.schema import schema_faults

MAX_BYTES = 64 * MIB
_MOST_VERSIONS = 30


def audit_saved(file: Path, files: LocalFiles, *, strict: bool) -> Audit:
    """A verdict file is taken too: its signature is checked and its findings are shown."""
    with file.open("rb") as stream:
        data = read_limited(stream, str(file), MAX_BYTES)
    try:
        document = json.loads(data)
        found = document["format"]
    except (ValueError, RecursionError, LookupError, TypeError):
        found = None
    for newest in (FORMATS[-1], verdict.FORMAT):
        check_format(found, newest)
    if found == verdict.FORMAT:
        return _signed_verdict(file, data)
    if found not in FORMATS:
        raise InputError(
            f"{file} is not a result, as `sdgrank rank -o result.json` saves one. "
            f"If it is a ledger, run `sdgrank audit --ledger {file}`."
        )
    outcomes = _outcomes(file, document, files)
    spec = _committed_spec(files.spec, document["spec"])
    table = _committed_table(files, spec, document["evaluations"])
    ranking = ClaimedRanking(str(file), None, document["evaluations"], table, outcomes)
    privacy = {part: document[part] for part in ("leaks", "budgets") if part in document}
    dataset = document.get("dataset")
    claim = Claim(str(file), None, document["spec"], spec, [ranking], dataset, privacy)
    first = {name: winners(outcome) for name, outcome in outcomes.items()}
    leaking = [name for name, it in privacy.get("leaks", {}).items() if it["finding"] == "found"]
    return Audit(str(file), compare(claim, files), strict, winners=first, leaking=leaking)


def _outcomes(file: Path, document: Json, files: LocalFiles) -> Json:
    try:
        faults = [fault.message for fault in schema_faults(document, "result")]
        for outcome in () if faults else document["purposes"].values():
            for it in outcome["ranking"]:
                float(parse_ratio(it["exact"]))
    except (ValueError, ArithmeticError):
        faults = ["It holds a value that no ranking gives."]
    if faults or not document["purposes"]:
        raise InputError(f"{file} is not a whole result. {(faults or ['It has no purpose.'])[0]}")
    saved = document["purposes"]
    for name in (name for name in files.purposes if name not in saved):
        raise UsageError(f"{file} has no purpose {quoted(name)}. {suggestion(name, saved)}")
    return {name: saved[name] for name in files.purposes or saved}


def _committed_spec(file: Path | None, wanted: str) -> Spec | None:
    """A result holds only hashes. To say what changed, find the version that has the hash."""
    for version in _versions(file) if file else ():
        with suppress(InputError):
            if (spec := load_spec(version)).hash == wanted:
                return spec
    return None


def _committed_table(files: LocalFiles, spec: Spec | None, wanted: str) -> Json:
    if not spec or len(files.tables) != 1 or not files.tables[0].is_file():
        return None
    for version in _versions(files.tables[0]):
        with suppress(InputError):
            table = to_canonical(read_local([version], spec, {wanted}), spec)
            if hash_json(table) == wanted:
                return table
    return None


def _versions(file: Path) -> Iterator[Path]:
    """The file as it is, then copies of it as it was in git."""
    yield file
    with suppress(UsageError), tempfile.TemporaryDirectory() as folder:
        for _, data in history(file, 4 * MIB, _MOST_VERSIONS):
            copy = Path(folder, file.name)
            copy.write_bytes(data)
            yield copy


def _signed_verdict(file: Path, data: bytes) -> Audit:
    try:
        document = verdict.read_verdict(data)
    except RefusalError as refusal:
        raise InputError(f"{file} is not a valid verdict. {refusal.reason}") from None
    body = document["body"]
    findings = [AuditFinding(**it) for it in body["findings"]]
    signer = f"Signed by the key {document['author']}, at {document['time']} by its own clock"
    said = f"The signer found {body['where']} {'' if body['consistent'] else 'not '}consistent"
    if not body["consistent"]:
        findings.insert(0, AuditFinding("error", "failed-verdict", f"{said}."))
    return Audit(str(file), [Check("Signature", signer), Check("Verdict", said, findings)])
