"""Faults in specs, studies and tables, in each format."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from sdgrank.core.canonical import Json
from sdgrank.core.errors import Problem
from sdgrank.core.phrases import counted
from sdgrank.report.toolkit import markup, terminal

MOST_SHOWN = 50


def is_valid(problems: Sequence[Problem]) -> bool:
    return all(problem.severity == "warning" for problem in problems)


def tally(problems: Sequence[Problem]) -> str:
    severities = [problem.severity for problem in problems]
    return ", ".join(counted(severities.count(kind), kind) for kind in sorted(set(severities)))


def to_terminal(problems: Sequence[Problem]) -> RenderableType:
    parts = [_entry(problem) for problem in problems[:MOST_SHOWN]]
    if len(problems) > MOST_SHOWN:
        parts.append(f"… and {len(problems) - MOST_SHOWN:,} more.")
    return terminal.sections(parts)


def _entry(problem: Problem) -> RenderableType:
    colour = terminal.BAD if problem.severity == "error" else terminal.CAUTION
    place = f"{problem.place}: "
    title = Text.assemble((place, "bold"), (problem.severity, colour), f" [{problem.code}]")
    body: list[RenderableType] = [problem.message]
    if problem.excerpt:
        line = f"{problem.line} | {problem.excerpt.strip()}"
        body.insert(0, Text(line, terminal.QUIET, no_wrap=True, overflow="ellipsis"))
    return Group(terminal.unbroken(title), terminal.indented(*body))


def to_dict(problems: Sequence[Problem]) -> Json:
    keys = ("file", "line", "severity", "code", "message")
    entries = [{key: getattr(problem, key) for key in keys} for problem in problems]
    return {"valid": is_valid(problems), "problems": entries}


def to_markdown(problems: Sequence[Problem]) -> str:
    verdict = "**Valid.**" if is_valid(problems) else "**Not valid.**"
    if not problems:
        return f"{verdict}\n"
    rows = [(item.place, item.severity, item.code, item.message) for item in problems]
    table = markup.markdown_table(("Where", "Severity", "Code", "Problem"), rows)
    return f"{verdict} {tally(problems)}.\n\n{table}\n"


def to_github(problems: Sequence[Problem]) -> str:
    return "".join(
        markup.github_annotation(item.severity, item.code, item.message, item.file, item.line)
        for item in problems
    )
