"""Kaplan-Meier curves, at the round times that `survival_gap` has cleared for publication."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sdgrank.core.phrases import quoted
from sdgrank.evaluation.result import Evaluation
from sdgrank.report.evaluation.measured import OnlyGenerators, by_entry
from sdgrank.report.toolkit.axis import ChartAxis
from sdgrank.report.toolkit.blocks import Section, TableBlock

EXPLANATION = (
    "The share of people who have not had the event yet. Each step of the real curve holds the "
    "events of at least ten people."
)
_TIMES_IN_A_TABLE = 5


@dataclass(frozen=True)
class Curves:
    """Those of one Cox analysis, all at the same times."""

    name: str
    time: str
    event: str
    times: Sequence[float]
    real: Sequence[float]
    synthetic: Mapping[str, Sequence[float]]

    @property
    def time_axis(self) -> ChartAxis:
        return ChartAxis.covering(min(0, self.times[0]), self.times[-1], 4)

    @property
    def share_axis(self) -> ChartAxis:
        return ChartAxis.covering(
            min(0.9, self.real[-1], *(it[-1] for it in self.synthetic.values())), 1
        )

    def points(self, shares: Sequence[float]) -> str:
        """For an SVG polyline in a square of 1000 units."""
        across, up = self.time_axis, self.share_axis
        pairs = zip((across.ticks[0], *self.times), (1, *shares), strict=True)
        return " ".join(f"{1000 * across.at(x):.0f},{1000 * (1 - up.at(y)):.0f}" for x, y in pairs)


def survival_curves(evaluation: Evaluation, names: OnlyGenerators = None) -> list[Curves]:
    """Leaves out an analysis with too few events to publish any point."""
    found = []
    for name, tables in by_entry(evaluation, "curves", names).items():
        first = next(iter(tables.values()))
        synthetic = {table: it["synthetic"] for table, it in tables.items()}
        if times := first["times"]:
            found.append(
                Curves(name, first["time"], first["event"], times, first["real"], synthetic)
            )
    return found


def curves_section(curves: Curves, keys: Mapping[str, str]) -> Section:
    count = len(curves.times)
    places = range(count - 1, -1, -max(count // _TIMES_IN_A_TABLE, 1))[:_TIMES_IN_A_TABLE]
    every = (curves.real, *curves.synthetic.values())
    lines = [
        [f"{curves.times[at]:g}", *(f"{it[at]:.1%}" for it in every)] for at in reversed(places)
    ]
    headers = [curves.time, "real", *(keys[it] for it in curves.synthetic)]
    table = TableBlock(headers, lines, "r" * len(headers))
    return Section(
        "Survival", f"share with no event ({curves.event}) yet, in {quoted(curves.name)}", [table]
    )
