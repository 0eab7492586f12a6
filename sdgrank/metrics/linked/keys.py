"""Whether links find their parents, and parents have as many children as real ones do."""

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Integers
from sdgrank.metrics.linked.database import Database, as_database
from sdgrank.metrics.linked.links import BROKEN, EMPTY
from sdgrank.metrics.linked.schema import Link, qualified
from sdgrank.metrics.metric import Value


def databases(comparison: Comparison) -> tuple[Database, Database]:
    """The real database and the synthetic one."""
    roles = comparison.roles
    return as_database(comparison.real, roles), as_database(comparison.synthetic, roles)


def key_integrity(comparison: Comparison) -> Value:
    """An empty link is broken unless real ones are empty too. A row whose own key is empty or not
    unique counts as one broken link, if no link to it does."""
    real, synthetic = (it.links for it in databases(comparison))
    shares, sound, total = {}, 0, 0
    for link, parents in synthetic.parents.items():
        found = int(np.count_nonzero(parents >= 0))
        tried = found + int(np.count_nonzero(parents <= BROKEN))
        if not (real.parents[link] == EMPTY).any():
            tried += int(np.count_nonzero(parents == EMPTY))
        if tried:
            shares[str(link)] = found / tried
        sound, total = sound + found, total + tried
    bad_keys = {
        qualified(name, real.schema.tables[name].key or ""): int(rows.sum())
        for name, rows in synthetic.bad_keys.items()
        if rows.any()
    }
    total += sum(bad_keys.values())
    details = {"links": shares, **({"empty_or_repeated_keys": bad_keys} if bad_keys else {})}
    return Value(sound / total if total else 0.0, details)


def cardinality(comparison: Comparison) -> Value:
    real, synthetic = databases(comparison)
    distances = {}
    for link in real.schema.links:
        ours, theirs = _children(real, link), _children(synthetic, link)
        if link.table in real.schema.personal and link.parent not in real.schema.personal:
            # Twice the patients fill twice the prescriptions for each drug, and rightly so.
            scale = (real.links.people * len(theirs)) / (synthetic.links.people * len(ours))
            theirs = np.rint(theirs * scale).astype(np.intp)
        distances[str(link)] = _ks(ours, theirs)
    return Value(float(np.mean(list(distances.values()))), {"links": distances})


@cached
def _children(database: Database, link: Link) -> Integers:
    """How many each parent has, which may be none."""
    parents = database.links.parents[link]
    return np.bincount(parents[parents >= 0], minlength=database.links.sizes[link.parent])


def _ks(ours: Integers, theirs: Integers) -> float:
    if not len(ours) or not len(theirs):
        return float(len(ours) != len(theirs))
    size = int(max(ours.max(), theirs.max())) + 1
    curves = [np.bincount(it, minlength=size).cumsum() / len(it) for it in (ours, theirs)]
    return float(np.abs(curves[0] - curves[1]).max())
