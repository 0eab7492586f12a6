"""The four purposes of a draft: what each weighs, and what it requires."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import NamedTuple


class DraftPurpose(NamedTuple):
    name: str
    description: str
    indicators: Mapping[str, tuple[int, tuple[str, ...]]]
    """Each with its relative weight and its metrics, of which a draft keeps those that apply."""
    needs_relationships: bool = True
    least_integrity: str = "0.99"
    """An analyst can drop a few orphans. A database with foreign keys refuses any."""
    is_public: bool = False

    def weights(
        self, available: Collection[str]
    ) -> tuple[dict[str, Fraction], dict[str, Fraction]]:
        """Of the indicators and of the metrics. Each indicator's metrics weigh the same in total,
        so that its weight is also its effective weight."""
        kept = {
            indicator: (weight, found)
            for indicator, (weight, metrics) in self.indicators.items()
            if (found := [it for it in metrics if it in available])
        }
        total = sum(weight for weight, _ in kept.values())
        return (
            {indicator: Fraction(weight, total) for indicator, (weight, _) in kept.items()},
            {it: Fraction(1, len(kept) * len(found)) for _, found in kept.values() for it in found},
        )


_LINKED = {
    "histories": (
        2,
        ("key_integrity", "cardinality", "transitions", "linked_dependence", "linked_detection"),
    )
}
_PRIVACY = {"privacy": (1, ("membership_advantage", "inference"))}

PURPOSES = (
    DraftPurpose(
        "public-release",
        "Release to outsiders, who need faithful data and must learn nothing about anyone",
        {
            "fidelity": (3, ("hellinger", "dependence", "detection", "worst_group")),
            "utility": (1, ("interval_overlap", "survival_gap")),
            **_LINKED,
        },
        is_public=True,
    ),
    DraftPurpose(
        "education",
        "Teaching, where analyses should come out as they do on the real data",
        {
            "fidelity": (2, ("hellinger", "dependence")),
            "utility": (2, ("interval_overlap", "conclusion_agreement", "survival_gap")),
            **_LINKED,
            **_PRIVACY,
        },
    ),
    DraftPurpose(
        "software-testing",
        "Valid test data that covers every case, for teams that may not see real data",
        {
            "validity": (2, ("support_coverage", "range_adherence", "rule_violations")),
            "fidelity": (2, ("hellinger", "dependence")),
            **_LINKED,
            **_PRIVACY,
        },
        needs_relationships=False,
        least_integrity="1",
    ),
    DraftPurpose(
        "model-training",
        "Training models that will be used on real people",
        {
            "utility": (2, ("auc", "boosted_r2", "interval_overlap")),
            "fidelity": (2, ("dependence", "detection")),
            **_LINKED,
            **_PRIVACY,
        },
    ),
)

INDICATORS = {
    metric: indicator
    for purpose in PURPOSES
    for indicator, (_, metrics) in purpose.indicators.items()
    for metric in metrics
}
