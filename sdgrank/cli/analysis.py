"""What the commands that analyse a ranking share."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rich.console import RenderableType

from sdgrank.cli.output import Output, warn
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
    """A file or a pipe may hide the report, so a grave fault in a winner is also told aloud."""
    from sdgrank.report.ranking.decision import caveats

    grave = (it for each in result.purposes.values() for it in caveats(each) if it.is_grave)
    for sentence in dict.fromkeys(it.text for it in grave):
        warn(sentence)
    if unserved := [quoted(name) for name, it in result.purposes.items() if not it.ranking]:
        raise InputError(f"No generator qualifies for {listed(unserved)}.")
