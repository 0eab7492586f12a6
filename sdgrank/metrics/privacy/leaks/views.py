"""The ways in which a synthetic table is read and linked to the real one."""

from enum import StrEnum
from typing import NamedTuple

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.privacy.leaks import bounds
from sdgrank.metrics.privacy.leaks.alignment import Field, as_written, realigned
from sdgrank.metrics.privacy.leaks.findings import Findings, RowPairs, findings
from sdgrank.metrics.privacy.leaks.hidden import hidden_records
from sdgrank.metrics.privacy.leaks.histories import histories
from sdgrank.metrics.privacy.leaks.links import Search, link
from sdgrank.metrics.privacy.leaks.population import attributes, axis, drifted, population
from sdgrank.metrics.privacy.leaks.text import has_column
from sdgrank.metrics.privacy.people import first_rows


class Reading(StrEnum):
    SHARP = "sharp"
    """Exact agreement counts most, which finds copies with a few cells changed."""
    BLURRED = "blurred"
    """Nearness in many measurements counts most, which finds copies with noise."""
    REALIGNED = "realigned"
    """Rounding, shifts, other units and other codes are undone first."""


# A disguise changes the whole table. So large a leak needs few passes, and little of `alpha`.
_SEARCHES = {
    Reading.SHARP: Search(0, (16, 64, 8, 64, 16)),
    Reading.BLURRED: Search(0.03, (4, 8, 4, 6)),
    Reading.REALIGNED: Search(0.005, (4, 16)),
}
_SHARES = {Reading.SHARP: 0.6, Reading.BLURRED: 0.35, Reading.REALIGNED: 0.05}


class LeakView(NamedTuple):
    reading: Reading
    of_histories: bool
    findings: Findings
    share: float
    """This view's share of the false alarms that a test may raise."""

    def as_rows(self, pairs: RowPairs, comparison: Comparison) -> RowPairs:
        """A history stands as its person's first row."""
        if not self.of_histories:
            return pairs
        real, synthetic = first_rows(comparison.real), first_rows(comparison.synthetic)
        return RowPairs(real[pairs.real], synthetic[pairs.synthetic])


def views(comparison: Comparison, *, like_holdout: bool = False) -> list[LeakView]:
    """With `like_holdout`, only by the columns in which members and holdout are alike."""
    hidden, by_person, found = hidden_records(comparison), histories(comparison), []
    kinds = list(filter(None, ([comparison], by_person, [hidden] if hidden else [])))
    for kind, subject in [(each, it) for each in kinds for it in each]:
        without = drifted(population(subject.real_data)) if like_holdout else frozenset()
        for reading in Reading:
            share = _SHARES[reading] / len(kinds) / len(kind)
            alpha = comparison.real_data.alpha * bounds.COPIES * share
            if shown := _read(subject, reading, without, alpha):
                found.append(LeakView(reading, kind is by_person, shown, share))
    return found


@cached
def written_fields(comparison: Comparison) -> dict[str, Field]:
    everyone, synthetic = population(comparison.real_data), comparison.synthetic
    names = [name for name in attributes(everyone) if has_column(synthetic, name)]
    return {name: as_written(axis(everyone, name), synthetic, name) for name in names}


def compared(fields: dict[str, Field], without: frozenset[str]) -> list[Field]:
    """A column that was blanked would only put every synthetic row far from every real one."""
    return [it for name, it in fields.items() if name not in without and not it.is_blank]


@cached
def _read(
    comparison: Comparison, reading: Reading, without: frozenset[str], alpha: float
) -> Findings | None:
    """None if no column is left, or if the reading changes nothing."""
    everyone, synthetic = population(comparison.real_data), comparison.synthetic
    fields = written = written_fields(comparison)
    if reading is Reading.REALIGNED:
        fields = {name: realigned(everyone, it, synthetic, name) for name, it in written.items()}
        if all(it is written[name] for name, it in fields.items()):
            return None
    kept = compared(fields, without)
    if not any(it.axis.is_measurement or reading is not Reading.BLURRED for it in kept):
        return None
    links = link(everyone, synthetic, kept, _SEARCHES[reading], comparison.seed)
    return findings(links, alpha, is_sharp=reading is Reading.SHARP)
