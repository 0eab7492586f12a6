"""The outcome of `evaluate --check`."""

from dataclasses import asdict

from rich.console import Group, RenderableType
from rich.text import Text

from sdgrank.core.phrases import counted, listed, percent
from sdgrank.evaluation.check import FITTED_TOLERANCE, TOLERANCE, Confirmation, Difference
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.markup import json_text


def to_terminal(check: Confirmation) -> RenderableType:
    agreed = f"{counted(check.agreed, 'value')} of {check.file} computed again and found equal"
    if check.confirmed:
        parts: list[RenderableType] = [Text.assemble(("Confirmed: ", terminal.GOOD), f"{agreed}.")]
    elif check.cause:
        title = Text.assemble(("Cannot be checked here: ", terminal.CAUTION), check.cause)
        moved = counted(len(check.differences), "value")
        parts = [title, Text(f"{moved} moved, which --format json lists; {agreed}.")]
    else:
        found = counted(len(check.differences), "difference")
        title = Text.assemble(("Not confirmed: ", terminal.BAD), f"{found}; {agreed}.")
        lines = [(each.generator, _describe(each)) for each in check.differences]
        parts = [Group(title, terminal.indented(terminal.table(["", ""], lines)))]
    if check.unchecked:
        parts.append(Text(f"Not checked: {listed(check.unchecked, most=50)}.", terminal.CAUTION))
    tolerances = (
        f"Tolerance: {TOLERANCE[0]:g}; for metrics that fit a model or sample, "
        f"{FITTED_TOLERANCE[0]:g} plus {percent(FITTED_TOLERANCE[1])} of the value."
    )
    return terminal.sections([*parts, Text(tolerances, terminal.QUIET)])


def to_json(check: Confirmation) -> str:
    def tolerance(bounds: tuple[float, float]) -> dict[str, float]:
        return {"absolute": bounds[0], "relative": bounds[1]}

    return json_text(
        {
            "format": "sdgrank-check/1",
            "confirmed": check.confirmed,
            "cause": check.cause or None,
            "agreed": check.agreed,
            "differences": list(map(asdict, check.differences)),
            "unchecked": list(check.unchecked),
            "tolerance": tolerance(TOLERANCE),
            "fitted_tolerance": tolerance(FITTED_TOLERANCE),
        }
    )


def _describe(difference: Difference) -> str:
    if difference.column in (None, "sha256", "leak"):
        return difference.message
    recorded = "blank" if difference.recorded is None else f"{difference.recorded:.7g}"
    if difference.computed is None:
        return f"{difference.column}: recorded {recorded}, but undefined: {difference.message}"
    return f"{difference.column}: recorded {recorded}, computed {difference.computed:.7g}"
