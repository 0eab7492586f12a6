"""The leak verdicts, as every report leads with them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from sdgrank.core.phrases import listed
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict, worst_verdict
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.blocks import Paragraph, Section

TITLE = "Is anyone exposed?"

_STYLES = {Finding.FOUND: terminal.BAD, Finding.NOT_TESTED: terminal.CAUTION}


def grouped(verdicts: Mapping[str, LeakVerdict]) -> list[tuple[str, LeakVerdict]]:
    """The generators that share each verdict, the worst finding first.

    Verdicts that differ only in their limits are given once, with the largest, which holds for all.
    """
    names = defaultdict(list)
    for name, verdict in verdicts.items():
        names[replace(verdict, limit=verdict.limit and 1)].append(name)
    groups = [
        (listed(alike, most=len(alike)), worst_verdict(verdicts[name] for name in alike))
        for alike in names.values()
    ]
    return sorted(
        groups, key=lambda it: (-list(Finding).index(it[1].finding), -(it[1].people or 0))
    )


def leak_sections(verdicts: Mapping[str, LeakVerdict]) -> list[Section]:
    """One section, or none for a table that carries no verdict."""
    paragraphs = [
        Paragraph(f"{names}: {verdict}", _STYLES.get(verdict.finding, ""))
        for names, verdict in grouped(verdicts)
    ]
    return [Section(TITLE, blocks=paragraphs)] if paragraphs else []
