"""`sdgrank.verify`"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sdgrank.api.arguments import Files, PathLike, as_paths
from sdgrank.api.report import Report, frame
from sdgrank.core.canonical import Json
from sdgrank.core.errors import InputError
from sdgrank.ledger.audit.pins import gather
from sdgrank.ledger.audit.verification import Verification, verify_file
from sdgrank.ledger.client.locate import named_place, open_pinned
from sdgrank.ledger.client.pin import Pin
from sdgrank.ledger.stores.location import DEFAULT
from sdgrank.ledger.stores.urls import is_url
from sdgrank.report.ledger import releases as report
from sdgrank.report.toolkit.blocks import Section

if TYPE_CHECKING:
    from pandas import DataFrame

_EXPORT = "ledger.jsonl"


@dataclass(frozen=True, repr=False)
class VerificationResult(Report, Verification):
    """`stands` says whether the file is a release that still stands, and `why_not` why not."""

    def __bool__(self) -> bool:
        return self.stands

    def sections(self) -> list[Section]:
        return report.verification_sections(self)

    def to_dict(self) -> Json:
        return report.verification_to_dict(self)

    def to_frame(self) -> "DataFrame":
        """One row for each release of the file."""
        return frame(map(report.record, self.releases))


def verify(
    file: PathLike, ledger: PathLike | None = None, *, purpose: str | None = None, pins: Files = ()
) -> VerificationResult:
    """Whether a file, or a folder of tables, is a recorded release that still stands.

    `ledger` is a ledger's file, an export or a Sawtooth URL; by default the working folder's.
    """
    found = gather(as_paths(pins))
    where = named_place(os.fspath(ledger) if ledger else None)
    with open_pinned(where or _export_at_hand(found.guide), found.guide) as store:
        return VerificationResult(**vars(verify_file(Path(file), store, found, purpose)))


def _export_at_hand(pin: Pin | None) -> str | None:
    """A recipient may have been sent an export, and no ledger."""
    usual = pin.where if pin else DEFAULT
    if is_url(usual) or Path(usual).exists():
        return None
    if not Path(_EXPORT).exists() and not pin:
        raise InputError(
            f"There is no {DEFAULT} or {_EXPORT} here. Ask the publisher for an export of the "
            "ledger, and name it with --ledger."
        )
    return _EXPORT if Path(_EXPORT).exists() else None
