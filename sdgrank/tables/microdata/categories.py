"""Categories: one label for each value, however it is spelled."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sdgrank.tables.io.missing import MISSING_WORDS
from sdgrank.tables.microdata.column import Cells

_NUMBER = re.compile(r"[+-]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})([eE][+-]\d\d?)?", re.ASCII)
_CODE = re.compile(r"[A-Z]{2,5}")
_TRUTH_PAIRS = [("true", "false"), ("1", "0"), ("yes", "no"), ("y", "n"), ("t", "f")]


def label(text: str) -> str:
    """`46`, `46.0` and `46.00000000000001` are one label, and so are `TRUE` and `True`."""
    text = unicodedata.normalize("NFKC", text)
    if _NUMBER.fullmatch(text):
        number = Decimal(text)
        return str(int(number)) if number == int(number) else f"{float(number):.12g}"
    return text.lower() if text.lower() in ("true", "false") else text


def _loosely(name: str) -> str:
    return name.casefold().removesuffix(".")


def _merge_spellings(counts: Counter[str]) -> Counter[str]:
    """`Male`, `MALE` and `male.` are one word typed three ways; `a` and `A` may be two codes."""
    commonest: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        typed_ways = (name.lower(), name.upper(), name.title(), name.capitalize())
        is_word = len(_loosely(name)) > 2 and name in typed_ways
        merged[commonest.setdefault(_loosely(name), name) if is_word else name] += counts[name]
    return merged


@dataclass(frozen=True)
class Vocabulary:
    """Labels in the order of their codes, which start at 1; a missing value is 0."""

    labels: tuple[str, ...]

    @classmethod
    def learn(cls, cells: Cells) -> "Vocabulary":
        """The real table's categories, commonest first."""
        counts: Counter[str] = Counter()
        occurrences = cells.counts.tolist()
        for text, count in zip(cells.distinct.to_pylist(), occurrences, strict=True):
            counts[label(text)] += count
        counts = _merge_spellings(counts)
        missing = {name for name in counts if name.lower() in MISSING_WORDS}
        named = [name for name in counts if name not in missing]
        # Beside blank cells, or among codes such as EU and US, NA is a category.
        if "" in missing:
            named += missing - {""}
        elif "NA" in missing and named and all(_CODE.fullmatch(name) for name in named):
            named.append("NA")
        return cls(tuple(sorted(named, key=lambda name: (-counts[name], name))))

    def encode(self, cells: Cells) -> tuple[NDArray[np.int32], "Vocabulary"]:
        """The column's codes, and this vocabulary extended by the labels that it lacked."""
        names = [label(text) for text in cells.distinct.to_pylist()]
        known = [self._code(name) for name in names]
        unseen = sorted({name for name, code in zip(names, known, strict=True) if code is None})
        added = {name: code for code, name in enumerate(unseen, len(self.labels) + 1)}
        codes = [added[n] if code is None else code for n, code in zip(names, known, strict=True)]
        extended = Vocabulary((*self.labels, *unseen)) if unseen else self
        return np.array(codes, np.int32).take(cells.positions), extended

    def _code(self, name: str) -> int | None:
        if name in self._exact:
            return self._exact[name]
        if name.lower() in MISSING_WORDS:
            return self._loose.get(_loosely(name), 0) if len(name) > 2 else 0
        return self._loose.get(_loosely(name))

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.labels, 1)}

    @cached_property
    def _loose(self) -> dict[str, int]:
        """Another letter case, or another way to write yes and no."""
        codes = {_loosely(name): code for name, code in reversed(self._exact.items())}
        for pair in _TRUTH_PAIRS:
            if set(codes) == set(pair):
                yes, no = codes[pair[0]], codes[pair[1]]
                return {
                    w: c for words in _TRUTH_PAIRS for w, c in zip(words, (yes, no), strict=True)
                }
        return codes
