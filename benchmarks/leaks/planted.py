"""The verdict on honest tables and planted leaks, on every public data set and ten splits of each.

Each split's verdicts are kept in the temporary folder, so a run that is stopped goes on later.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from statistics import median_low
from typing import NamedTuple

from benchmarks.datasets import DATASETS, Dataset
from benchmarks.harness import SHARED, Figure
from benchmarks.leaks.cases import FURTHER_HONEST, FURTHER_LEAKS, HONEST, LEAKS
from benchmarks.leaks.splits import TESTED_CODE, Split, generator, kept, planted, verdict_on
from sdgrank.core.phrases import percent
from sdgrank.evaluation.evaluator import prepare
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict

SPLITS = 10
FURTHER_SPLITS = 4
CROWDED = 0.05
"""A data set is crowded if over this share of its people have a record that another has too."""

_ALONE = (
    "unseen people, as many",
    "20 people verbatim, among unseen people",
    "40 people, 2% noise",
)
_NO_HOLDOUT, _IN_STUDY, _AT_LIMIT = ", with no holdout", ", in a study", ", at the limit"
_BACKGROUNDS = ("unseen people, as many", "smoothed CART")


class Trial(NamedTuple):
    dataset: str
    case: str
    verdict: LeakVerdict

    @property
    def is_found(self) -> bool:
        return self.verdict.finding is Finding.FOUND


def measure() -> Iterator[Figure]:
    trials = [
        Trial(dataset.name, *result)
        for seed in range(SPLITS)
        for dataset in DATASETS
        for result in kept(
            f"{dataset.name} {seed}", TESTED_CODE, partial(_try, dataset, seed)
        ).items()
    ]
    crowded = [it.name for it in DATASETS if _shared_records(it) > CROWDED]
    yield from _false_alarms(trials)
    for case in (*LEAKS, *(it + _NO_HOLDOUT for it in _ALONE if it in LEAKS), *FURTHER_LEAKS):
        chosen = [it for it in trials if it.case == case and it.dataset not in crowded]
        yield _caught(f"Caught: {case}", chosen)
    distinct = [it for it in trials if it.case in LEAKS and it.dataset not in crowded]
    yield _caught(f"**Caught: the first {len(LEAKS)} kinds together**", distinct)
    for dataset in DATASETS:
        own = [it for it in trials if it.dataset == dataset.name]
        limit = median_low(
            it.verdict.limit for it in own if it.case in _BACKGROUNDS and it.verdict.limit
        )
        work = f"Caught at the stated limit, typically {limit:,}: {dataset.name}"
        at_limit = [it for it in own if it.case.endswith(_AT_LIMIT)]
        yield _caught(work + " (crowded)" * (dataset.name in crowded), at_limit, by_dataset=False)
    yield _whole_adult()


def _whole_adult() -> Figure:
    folder = SHARED / "data" / "adult"
    evaluator = prepare(folder / "train.csv", folder / "holdout.csv")
    verdicts = [verdict_on(evaluator.compare(it)) for it in (folder / "synthetic").iterdir()]
    limits = [it.limit for it in verdicts if it.limit]
    work = f"The stated limit on all {evaluator.real.rows:,} training rows of Adult"
    return Figure(work, f"{len(limits)} generators' files", f"{min(limits)} to {max(limits)}")


def _try(dataset: Dataset, seed: int) -> dict[str, LeakVerdict]:
    split, found = Split.of(dataset, seed), {}
    further = FURTHER_HONEST | FURTHER_LEAKS if seed < FURTHER_SPLITS else {}
    for case, make in (HONEST | LEAKS | further).items():
        random = generator(case, seed)
        table = make(split, random)
        found[case] = verdict = split.verdict(table)
        if case in _ALONE:
            found[case + _NO_HOLDOUT] = split.verdict(table, holdout=False)
        if case in HONEST:
            # What passes at 1% also passes at a tenth of that.
            is_found = verdict.finding is Finding.FOUND
            found[case + _IN_STUDY] = split.verdict(table, runs=SPLITS) if is_found else verdict
        if case in _BACKGROUNDS and verdict.limit:
            found[case + _AT_LIMIT] = split.verdict(
                planted(split.some(verdict.limit, random), table)
            )
    return found


def _shared_records(dataset: Dataset) -> float:
    split = Split.of(dataset, 0)
    rows = split.unseen.astype(str).fillna("").agg("|".join, axis=1)
    return float(rows.sort_values().groupby(level=0).agg("/".join).duplicated(keep=False).mean())


def _false_alarms(trials: list[Trial]) -> Iterator[Figure]:
    files = [
        Trial(name, file.stem, verdict_on(evaluator.compare(file)))
        for name in ("adult", "titanic")
        for evaluator in [
            prepare(*(SHARED / "data" / name / it for it in ("train.csv", "holdout.csv")))
        ]
        for file in sorted((SHARED / "data" / name / "synthetic").glob("*eps*.csv"))
    ]
    for case in (*HONEST, _ALONE[0] + _NO_HOLDOUT, *FURTHER_HONEST):
        yield _alarms(f"False alarms: {case}", [it for it in trials if it.case == case])
    yield _alarms("False alarms: DataSynthesizer's differentially private files", files)
    honest = [it for it in trials if it.case.removesuffix(_NO_HOLDOUT) in HONEST | FURTHER_HONEST]
    yield _alarms("**False alarms: all these together**", honest + files)
    runs = sorted((it for it in trials if it.case.endswith(_IN_STUDY)), key=lambda it: it.is_found)
    studies = list({(it.dataset, it.case): it for it in runs}.values())
    yield _alarms(f"False alarms: an honest generator over a study of {SPLITS} splits", studies)


def _alarms(work: str, trials: list[Trial]) -> Figure:
    wrong = [it for it in trials if it.is_found]
    measured, share = f"{len(wrong)} of {len(trials):,}{_where(wrong)}", len(wrong) / len(trials)
    return Figure(work, measured, percent(share), "≤ 1%", share <= 0.01)


def _caught(work: str, trials: list[Trial], *, by_dataset: bool = True) -> Figure:
    missed = [it for it in trials if not it.is_found]
    measured, share = (
        f"{len(trials) - len(missed):,} of {len(trials):,}",
        1 - len(missed) / len(trials),
    )
    where = _where(missed, "missed in") if by_dataset else ""
    return Figure(work, measured + where, percent(share), "≥ 95%", share >= 0.95)


def _where(trials: list[Trial], lead: str = "in") -> str:
    counts = Counter(it.dataset for it in trials).most_common()
    return f"; {lead} " + ", ".join(f"{name} ({count})" for name, count in counts) if counts else ""
