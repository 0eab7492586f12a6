"""Which of the spec's analyses a metric covers."""

from collections.abc import Iterator
from contextlib import contextmanager

from sdgrank.core.phrases import quoted
from sdgrank.metrics.context import RealData
from sdgrank.metrics.metric import Cause, UndefinedError
from sdgrank.metrics.utility.regression.variables import ColumnError
from sdgrank.spec.model import Analysis


def chosen_analyses(real_data: RealData, names: tuple[str, ...]) -> list[Analysis]:
    """Those named, or else all."""
    analyses = real_data.spec.analyses if real_data.spec else {}
    return [analysis for name, analysis in analyses.items() if name in names or not names]


@contextmanager
def within(analysis: Analysis, side: str) -> Iterator[None]:
    """Says in which analysis and on which table a fit failed."""
    try:
        yield
    except (UndefinedError, ColumnError) as error:
        cause = error.cause if isinstance(error, UndefinedError) else Cause.NEEDS_INPUT
        reason = f"{quoted(analysis.name)} cannot be fitted on the {side} table: {error}"
        raise UndefinedError(reason.removesuffix("."), cause) from None
