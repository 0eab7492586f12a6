"""What the commands that analyse a ranking share."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rich.console import RenderableType

from sdgrank.cli.output import Output
from sdgrank.core.errors import InputError
from sdgrank.core.phrases import listed, quoted

if TYPE_CHECKING:
    from sdgrank.api.report import Report
    from sdgrank.ranking.result import Outcome, Result

FORMATS = ("text", "json", "markdown")


def renderers(shown: "Report") -> dict[str, Callable[[], RenderableType]]:
    return {"text": shown.__rich__, "json": shown.to_json, "markdown": shown.to_markdown}


def finish(output: Output, shown: "Report", result: "Result") -> None:
    output.write(**renderers(shown))
    require_winners(result)


def require_winners(result: "Result") -> None:
    """Exit with status 1 unless every purpose has a winner that could be released."""
    faults: dict[str, list[str]] = {}
    for name, outcome in result.purposes.items():
        if fault := _fault(outcome):
            faults.setdefault(fault, []).append(quoted(name))
    if faults:
        raise InputError(" ".join(f"{fault} for {listed(it)}." for fault, it in faults.items()))


def _fault(outcome: "Outcome") -> str:
    if not outcome.ranking:
        return "No generator qualifies"
    if not all(map(outcome.tolerates_leak, outcome.leaking_winners)):
        return "A generator that exposes real people ranks first"
    return "A generator with a false epsilon ranks first" if outcome.refuted_winners else ""
