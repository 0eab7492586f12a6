"""What the commands that analyse a ranking share."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rich.console import RenderableType

from sdgrank.cli.output import Output
from sdgrank.core.errors import InputError
from sdgrank.core.phrases import listed, quoted

if TYPE_CHECKING:
    from sdgrank.api.report import Report
    from sdgrank.ranking.result import Result

FORMATS = ("text", "json", "markdown")


def renderers(shown: "Report") -> dict[str, Callable[[], RenderableType]]:
    return {"text": shown.__rich__, "json": shown.to_json, "markdown": shown.to_markdown}


def finish(output: Output, shown: "Report", result: "Result") -> None:
    output.write(**renderers(shown))
    require_winners(result)


def require_winners(result: "Result") -> None:
    """Exit with status 1 unless every purpose has a winner that could be released."""
    outcomes = {quoted(name): it for name, it in result.purposes.items()}
    faults = {
        "No generator qualifies for {}.": [n for n, it in outcomes.items() if not it.ranking],
        "The winner for {} exposes people.": [
            n for n, it in outcomes.items() if it.leaking_winners
        ],
        "The winner for {} declares a false epsilon.": [
            n for n, it in outcomes.items() if it.refuted_winners
        ],
    }
    if sentences := [text.format(listed(names)) for text, names in faults.items() if names]:
        raise InputError(" ".join(sentences))
