"""synthpop's measures of disclosure from the quasi-identifiers (Raab, Nowok and Dibben 2024)."""

from collections.abc import Sequence

import numpy as np

from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Integers, Table, person_of, row_hashes
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.metrics.privacy.people import holders


def replicated_uniques(comparison: Comparison) -> Value:
    """repU: the share of real people whose keys are theirs alone, and one synthetic person's."""
    real, synthetic = comparison.real, comparison.synthetic
    (own, theirs), size = _codes(comparison.roles.quasi_identifiers, real, synthetic)
    is_unique = holders(own, person_of(real), size) == 1
    is_replicated = is_unique & (holders(theirs, person_of(synthetic), size) == 1)
    details = {"unique_in_real": _share_of_people(real, is_unique[own])}
    return Value(_share_of_people(real, is_replicated[own]), details)


def disco(comparison: Comparison) -> Value:
    """DiSCO: the share of real people whose keys lead to one synthetic value, and to their own."""
    real, roles = comparison.real, comparison.roles
    found, in_real = {}, {}
    for name in roles.sensitive:
        if not (keys := [key for key in roles.quasi_identifiers if key != name]):
            raise UndefinedError("every quasi-identifier is also listed as sensitive")
        found[name] = _disclosed(real, comparison.synthetic, keys, name)
        in_real[name] = _disclosed(real, real, keys, name)
    return Value(max(found.values()), {"columns": found, "disclosive_in_real": in_real})


def _disclosed(real: Table, released: Table, keys: list[str], target: str) -> float:
    (own_keys, their_keys), groups = _codes(keys, real, released)
    (own, theirs), cells = _codes([*keys, target], real, released)
    in_group = np.bincount(their_keys, minlength=groups)[own_keys]
    agreeing = np.bincount(theirs, minlength=cells)[own]
    return _share_of_people(real, (agreeing == in_group) & (agreeing > 0))


def _codes(names: Sequence[str], real: Table, other: Table) -> tuple[list[Integers], int]:
    """A number for each row of the two tables that is equal where these columns are."""
    hashes = np.concatenate([row_hashes(table.select(names), 0) for table in (real, other)])
    distinct, codes = np.unique(hashes, return_inverse=True)
    return np.split(codes, [len(real)]), len(distinct)


def _share_of_people(table: Table, rows: np.ndarray) -> float:
    """Of those with at least one such row."""
    return int(np.count_nonzero(np.bincount(person_of(table)[rows]))) / table.people
