"""The outcome of a ranking, with everything that it followed from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import lcm

from sdgrank.core.canonical import Json
from sdgrank.core.exact import ratio_text
from sdgrank.ranking.canonical import evaluations_hash
from sdgrank.ranking.chance import CloseCall, close_call
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.leak_verdict import ALLOWANCES, Finding
from sdgrank.ranking.panel import Panel
from sdgrank.ranking.requirements import Exclusion
from sdgrank.ranking.scoring import Tally
from sdgrank.spec.model import Purpose, Spec

FORMATS = ("sdgrank-result/1", "sdgrank-result/2")
# The keys of an outcome that only format 2 has. Each is left out where it would be empty.
CAVEATS = ("level", "too_close")


@dataclass(frozen=True)
class Standing:
    generator: str
    rank: int
    score: Fraction


@dataclass(frozen=True)
class Outcome:
    """One purpose's ranking.

    `points[metric].at(i)` is the mean points of `generators[i]`, and a score is the sum of these
    times `weights`, which are effective and negative for undesired metrics. `level` has the
    metrics whose scale separates nobody, each with the data sets where that is so.
    """

    purpose: Purpose
    ranking: tuple[Standing, ...]
    excluded: tuple[Exclusion, ...]
    generators: tuple[str, ...]
    weights: Mapping[str, Fraction]
    points: Mapping[str, Tally]
    level: Mapping[str, tuple[str, ...]]
    panel: Panel = field(compare=False, repr=False)

    @property
    def winners(self) -> tuple[str, ...]:
        return tuple(standing.generator for standing in self.ranking if standing.rank == 1)

    @cached_property
    def leaking_winners(self) -> tuple[str, ...]:
        """Those that the spec lets through, though the table's verdict on them is a leak."""
        return tuple(it for it in self.winners if self.finding(it) is Finding.FOUND)

    @cached_property
    def refuted_winners(self) -> tuple[str, ...]:
        """Those whose declared epsilon the attacks prove false."""
        budgets = self.panel.evaluations.privacy_budgets
        return tuple(it for it in self.winners if it in budgets and budgets[it].is_refuted)

    def tolerates_leak(self, generator: str) -> bool:
        """Whether the purpose measures the leak that was found, and lets it through knowingly.

        A purpose may weigh membership against usefulness. None tolerates copies of real people.
        """
        metrics = self.panel.spec.metrics
        found = {metrics[it].id for it in self.leaks_on(generator)}
        tests_copies = any(metrics[it].id == "copied_people" for it in self.purpose.metrics)
        return tests_copies and bool(found) and found <= {"membership_advantage", "inference"}

    def leaks_on(self, generator: str) -> set[str]:
        """Those of the purpose's metrics that show a leak, in any run."""
        metrics = self.panel.spec.metrics
        return {
            name
            for name in self.purpose.metrics
            if (most := ALLOWANCES.get(metrics[name].id)) is not None
            and any(value and value > most for _, value in self.panel.cells(generator, name))
        }

    def finding(self, generator: str) -> Finding | None:
        """What the leak tests found, or None if the table carries no verdicts."""
        verdict = self.panel.evaluations.leak_verdicts.get(generator)
        return verdict.finding if verdict else None

    @cached_property
    def denominator(self) -> int:
        """A common denominator of all points."""
        return lcm(*{it.denominator for it in self.points.values()})

    @cached_property
    def close_call(self) -> CloseCall | None:
        """The runner-up, if a sole winner leads it by no more than chance."""
        if len(self.ranking) < 2 or len(self.winners) > 1:
            return None
        return close_call(self.panel, self.weights, [it.generator for it in self.ranking])

    @cached_property
    def unmeasured(self) -> tuple[str, ...]:
        """The purpose's metrics of which no generator has a value, as for want of a holdout."""
        table = self.panel.evaluations
        rows = [at for at, label in enumerate(table.labels) if not label.reference]
        return tuple(
            name
            for name in self.purpose.metrics
            if all(table.values[name][at] is None for at in rows)
        )

    def weight_share(self, metrics: Iterable[str]) -> Fraction:
        """How much of the effective weight lies on these scored metrics."""
        own = sum((abs(self.weights[name]) for name in metrics), Fraction(0))
        return own / sum(map(abs, self.weights.values()))

    @cached_property
    def incomplete(self) -> Mapping[str, tuple[str, ...]]:
        """For each ranked generator with missing values, the scored metrics that have them."""
        lacking = {name: it for name in self.weights if (it := self.panel.incomplete(name))}
        found = {
            it: tuple(name for name in lacking if it in lacking[name]) for it in self.generators
        }
        return {generator: metrics for generator, metrics in found.items() if metrics}


@dataclass(frozen=True)
class Result:
    """`evaluations` is the whole table; `ranked` is its rows for `dataset`, if one was chosen."""

    spec: Spec
    evaluations: Evaluations
    ranked: Evaluations
    dataset: str | None
    purposes: Mapping[str, Outcome]
    panel: Panel = field(compare=False, repr=False)

    @cached_property
    def evaluations_hash(self) -> str:
        return evaluations_hash(self.evaluations, self.spec)

    def heading(self, format_name: str) -> Json:
        """The keys that tie a result, or an analysis of it, to its inputs."""
        return {
            "format": format_name,
            "spec": self.spec.hash,
            "evaluations": self.evaluations_hash,
            **({} if self.dataset is None else {"dataset": self.dataset}),
        }

    def to_canonical(self) -> Json:
        """The result with exact scores only: what a ledger hashes and stores."""
        purposes = {name: _canonical(it, self.spec.version) for name, it in self.purposes.items()}
        return {**self.heading(result_format(purposes)), "purposes": purposes}


def result_format(purposes: Mapping[str, Json]) -> str:
    """The earliest format that can hold these canonical outcomes."""
    return FORMATS[any(key in outcome for outcome in purposes.values() for key in CAVEATS)]


def _canonical(outcome: Outcome, spec_version: int) -> Json:
    canonical: Json = {
        "ranking": [
            {"generator": it.generator, "rank": it.rank, "exact": ratio_text(it.score)}
            for it in outcome.ranking
        ],
        "excluded": [
            {"generator": it.generator, "failed": sorted(each.metric for each in it.breaches)}
            for it in outcome.excluded
        ],
    }
    if spec_version > 1 and outcome.level:
        canonical["level"] = sorted(outcome.level)
    if spec_version > 1 and outcome.close_call:
        canonical["too_close"] = outcome.close_call.runner_up
    return canonical
