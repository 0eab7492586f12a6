"""The leak verdicts, as every report leads with them."""

from collections import defaultdict
from collections.abc import Mapping

from sdgrank.core.phrases import listed
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.blocks import Paragraph, Section

TITLE = "Is anyone exposed?"

_STYLES = {Finding.FOUND: terminal.BAD, Finding.NOT_TESTED: terminal.CAUTION}


def grouped(verdicts: Mapping[str, LeakVerdict]) -> list[tuple[str, LeakVerdict]]:
    """The generators that share each verdict, the worst finding first."""
    names = defaultdict(list)
    for name, verdict in verdicts.items():
        names[verdict].append(name)
    worst_first = sorted(
        names, key=lambda it: (-list(Finding).index(it.finding), -(it.people or 0))
    )
    return [(listed(names[it], most=len(names[it])), it) for it in worst_first]


def leak_sections(verdicts: Mapping[str, LeakVerdict]) -> list[Section]:
    """One section, or none for a table that carries no verdict."""
    paragraphs = [
        Paragraph(f"{names}: {verdict}", _STYLES.get(verdict.finding, ""))
        for names, verdict in grouped(verdicts)
    ]
    return [Section(TITLE, blocks=paragraphs)] if paragraphs else []
