"""Confidence limits for a share."""

from typing import Any

import numpy as np

Z = 1.959963984540054
"""The normal quantile of a 95% interval."""


def wilson_centre_and_margin(share: Any, size: Any, z: float = Z) -> tuple[Any, Any]:
    pull = z * z / size
    centre = (share + pull / 2) / (1 + pull)
    return centre, np.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)


def wilson(share: Any, size: Any, z: float = Z) -> tuple[Any, Any]:
    """Wilson's limits, which lie apart at 0% and 100% too. Takes numbers or arrays."""
    centre, reach = wilson_centre_and_margin(share, size, z)
    return np.maximum(centre - reach, 0), np.minimum(centre + reach, 1)


def cautious_limits(share: Any, size: Any, z: float) -> tuple[Any, Any]:
    """The wider of Wilson's limit and the arcsine limit, on each side.

    Far out in the tails, Wilson's is too near on the side of the closer end, and the arcsine's on
    the other. A search through thousands of small groups would find both faults.
    """
    angle, reach = np.arcsin(np.sqrt(share)), z / (2 * np.sqrt(size))
    low, high = wilson(share, size, z)
    return (
        np.minimum(low, np.square(np.sin(np.maximum(angle - reach, 0)))),
        np.maximum(high, np.square(np.sin(np.minimum(angle + reach, np.pi / 2)))),
    )
