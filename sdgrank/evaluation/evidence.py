"""The evidence behind a table of scores, which is kept beside it for the dossier."""

import json
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.outputs import check_destination, write_output
from sdgrank.core.project import evidence_file
from sdgrank.core.versions import check_format
from sdgrank.evaluation.document import FORMAT, from_document, to_document
from sdgrank.evaluation.result import Evaluation


def write_evidence(evaluation: Evaluation, table: Path) -> Path:
    file = evidence_file(table)
    check_destination(file)
    write_output(file, json.dumps(to_document(evaluation), separators=(",", ":")) + "\n")
    return file


def read_evidence(table: Path) -> Evaluation | None:
    """None if the table has none. The caller holds its values against the table's."""
    if not (file := evidence_file(table)).exists():
        return None
    try:
        document = json.loads(file.read_bytes())
        check_format(document["format"], FORMAT)
        if document["format"] == FORMAT:
            return from_document(document)
    except (AttributeError, LookupError, TypeError, ValueError):
        pass
    raise InputError(f"{file} is not the evidence that `sdgrank evaluate` writes. Move it away.")
