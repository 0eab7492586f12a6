"""`dossier.yaml`: what the data's holder says of a release, which sdgrank cannot measure."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sdgrank.core.errors import raise_errors
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.spec.document import Document
from sdgrank.spec.fault import Fault
from sdgrank.spec.schema import schema_faults

NOTES = Path("dossier.yaml")
_VERSION = 1


@dataclass(frozen=True)
class GeneratorNotes:
    method: str = ""
    version: str = ""
    settings: str = ""
    seed: str = ""
    privacy: str = ""
    environment: str = ""


@dataclass(frozen=True)
class Notes:
    """The keys of schemas/dossier.schema.json. What is not stated is empty."""

    name: str = ""
    contact: str = ""
    licence: str = ""
    source: str = ""
    preparation: str = ""
    other_checks: str = ""
    not_for: Sequence[str] = ()
    repository: str = ""
    documentation: str = ""
    code: str = ""
    generators: Mapping[str, GeneratorNotes] = field(default_factory=dict)


def read_notes(file: Path, generators: Collection[str]) -> Notes:
    """If `generators` is not empty, the file may describe only those."""
    document = Document.read(file)
    data = {} if document.data is None else document.data
    if isinstance(data, dict) and data:
        document.check_version("dossier", _VERSION)
    faults = schema_faults(data, "dossier")
    described = {} if faults else data.get("generators", {})
    for name in (it for it in described if generators and it not in generators):
        message = f"The table has no generator {quoted(name)}. {suggestion(name, generators)}"
        faults.append(Fault(("generators", name), "unknown-generator", message))
    raise_errors([*document.duplicates, *map(document.problem, faults)])
    not_for = data.get("not_for", ())
    return Notes(
        **{key: it for key, it in data.items() if key not in ("version", "not_for", "generators")},
        not_for=(not_for,) if isinstance(not_for, str) else tuple(not_for),
        generators={name: GeneratorNotes(**it) for name, it in described.items()},
    )
