"""Telling a file that a later release wrote from one that is damaged."""

import re

from sdgrank.core.errors import Problem, SdgrankError

UPGRADE = "upgrade"


class UpgradeError(SdgrankError):
    """A format version is too new for this release. Nothing is known to be wrong with the file."""

    code = UPGRADE

    def __init__(self, message: str, problem: Problem | None = None) -> None:
        super().__init__(message, problem)
        self.problem = problem

    def __str__(self) -> str:
        return str(self.problem or self.args[0])


def upgrade_message(what: str, version: object, newest: int) -> str | None:
    """What to say if `version` is a whole number above `newest`. `what` is such as "spec"."""
    if not re.fullmatch("[1-9][0-9]{0,8}", str(version)) or int(str(version)) <= newest:
        return None
    return (
        f"The {what} format is version {version}, and this release of sdgrank reads up to version "
        f"{newest}. To read it, upgrade sdgrank."
    )


def check_version(what: str, version: object, newest: int) -> None:
    if message := upgrade_message(what, version, newest):
        raise UpgradeError(message)


def check_format(found: object, newest: str) -> None:
    """Raise UpgradeError if `found` is a later version of a format such as `sdgrank-result/1`."""
    family, _, version = newest.partition("/")
    if isinstance(found, str) and found.startswith(f"{family}/"):
        check_version(family.removeprefix("sdgrank-"), found.partition("/")[2], int(version))
