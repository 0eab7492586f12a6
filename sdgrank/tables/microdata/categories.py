"""Categories. A word is one category however it is typed; a code stays as it is written."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sdgrank.tables.io.missing import MISSING_WORDS
from sdgrank.tables.microdata.column import Cells

_NUMBER = re.compile(r"[+-]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})([eE][+-]\d\d?)?", re.ASCII)
# What a program makes of a number that it holds as a float: 46.0, 1e+05, 0.30000000000000004.
_FLOAT = re.compile(r"-?(0|[1-9]\d*)(\.0+|\.\d{12,}|(\.\d+)?[eE][+-]\d+)", re.ASCII)
_DECIMAL_COMMA = re.compile(r"-?\d+,\d\d?", re.ASCII)
_CODE = re.compile(r"[A-Z]{2,5}")
_TRUTH_PAIRS = [("true", "false"), ("1", "0"), ("yes", "no"), ("y", "n"), ("t", "f")]


def _written(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    return text.lower() if text.lower() in ("true", "false") else text


def _by_value(name: str) -> str:
    if not _NUMBER.fullmatch(name):
        return name
    number = Decimal(name)
    return str(int(number)) if number == int(number) else f"{float(number):.12g}"


def _loosely(name: str) -> str:
    """`46.0` and `46,0` as `46`, and `Male.` as `male`. `0389` and `250.10` stay as they are."""
    name = name.replace(",", ".") if _DECIMAL_COMMA.fullmatch(name) else name
    return _by_value(name) if _FLOAT.fullmatch(name) else name.casefold().removesuffix(".")


def _merge_spellings(counts: Counter[str]) -> Counter[str]:
    """`Male`, `MALE` and `male.` are one word typed three ways; `a` and `A` may be two codes."""
    # Among whole numbers 250.0 is 250. Among diagnoses it may be another.
    are_whole = all(re.fullmatch(r"-?\d+", _loosely(name)) for name in counts)
    loose = Counter(map(_loosely, counts))
    commonest: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        key = _loosely(name)
        typed_ways = (name.lower(), name.upper(), name.title(), name.capitalize())
        if len(key) > 2 and name in typed_ways and not re.search(r"\d", name):
            merged[commonest.setdefault(key, name)] += counts[name]
        else:
            is_float = _FLOAT.fullmatch(name) and (are_whole or loose[key] == 1)
            merged[key if is_float else name] += counts[name]
    return merged


def _missing_among(names: Collection[str], cells: Cells) -> set[str]:
    missing = {name for name in names if name.lower() in MISSING_WORDS}
    told = {name for name in names if name.lower() in cells.missing_spellings}
    others = set(names) - missing - told
    # Beside blank cells, or among codes such as EU and US, NA is a category.
    are_codes = bool(others) and all(map(_CODE.fullmatch, others))
    if "" in missing or are_codes:
        missing -= {"NA"}
    # So is N beside Y, or M beside F, whatever it means among numbers.
    if any(len(name) == 1 and name.isalpha() for name in others):
        told = {name for name in told if len(name) > 1 or not name.isalpha()}
    # And so is no beside yes, or NO beside SE.
    if are_codes or "yes" in map(str.lower, others):
        told = {name for name in told if name.lower() != "no"}
    return missing | told


@dataclass(frozen=True)
class Vocabulary:
    """Labels in the order of their codes, which start at 1; a missing value is 0."""

    labels: tuple[str, ...]
    value_labels: Mapping[str, str] = field(default_factory=dict)
    """The real file's label for each of its own codes, which other tables may hold instead."""

    @classmethod
    def learn(cls, cells: Cells) -> "Vocabulary":
        """The real table's categories, commonest first."""
        counts: Counter[str] = Counter()
        for text, count in zip(cells.distinct.to_pylist(), cells.counts.tolist(), strict=True):
            counts[_written(text)] += count
        for name in _missing_among(counts, cells):
            del counts[name]
        counts = _merge_spellings(counts)
        labels = tuple(sorted(counts, key=lambda name: (-counts[name], name)))
        return cls(labels, cells.value_labels)

    @property
    def keeps_spellings_apart(self) -> bool:
        """Whether it has codes, such as 0389, that are not written as their number would be."""
        return any(_by_value(name) != name for name in self.labels)

    @property
    def stored(self) -> tuple[float, ...]:
        """The number behind each label. Empty unless every label stands for one."""
        codes = {_written(label.strip()): code for code, label in self.value_labels.items()}
        found = [codes.get(label, "") for label in self.labels]
        return tuple(map(float, found)) if all(map(_NUMBER.fullmatch, found)) else ()

    def encode(self, cells: Cells) -> tuple[NDArray[np.int32], "Vocabulary"]:
        """The column's codes, and this vocabulary extended by the labels that it lacked."""
        names = list(map(_written, cells.distinct.to_pylist()))
        known = [self._code(name, cells) for name in names]
        if cells.value_labels or self.value_labels:
            known = self._by_value_labels(names, known, cells)
        names = [_by_value(name) if _FLOAT.fullmatch(name) else name for name in names]
        unseen = sorted({name for name, code in zip(names, known, strict=True) if code is None})
        added = {name: code for code, name in enumerate(unseen, len(self.labels) + 1)}
        codes = [added[n] if code is None else code for n, code in zip(names, known, strict=True)]
        extended = replace(self, labels=(*self.labels, *unseen)) if unseen else self
        return np.array(codes, np.int32).take(cells.positions), extended

    def _code(self, name: str, cells: Cells) -> int | None:
        if name in self._exact:
            return self._exact[name]
        loose = _loosely(name)
        if name.lower() in cells.missing_spellings:
            return 0
        if name.lower() in MISSING_WORDS:
            return self._loose.get(loose, 0) if len(name) > 2 else 0
        # A number that is stored as a number has no spelling to compare.
        by_value = None if cells.is_text else self._by_value.get(_by_value(name))
        return self._exact.get(loose) or self._loose.get(loose) or by_value

    def _by_value_labels(
        self, names: list[str], guessed: list[int | None], cells: Cells
    ) -> list[int | None]:
        """One table may hold the codes of the other's labels. Where 1 is declared to be "No", that
        goes before the guess that it is yes, unless the guess fits more of the values."""
        other = {_written(label.strip()): code for code, label in cells.value_labels.items()}
        other |= {code: _written(label.strip()) for code, label in self.value_labels.items()}

        def declared(name: str, guess: int | None) -> int | None:
            if name in self._exact:
                return guess
            if (theirs := other.get(name) or other.get(_loosely(name))) in self._exact:
                return self._exact[theirs]
            return 0 if guess == 0 or (theirs and theirs.lower() in MISSING_WORDS) else None

        both = list(map(declared, names, guessed)), guessed
        first, second = sorted(both, key=lambda it: it.count(None))
        return [second[at] if code is None else code for at, code in enumerate(first)]

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.labels, 1)}

    @cached_property
    def _by_value(self) -> dict[str, int]:
        return {_by_value(name): code for name, code in reversed(self._exact.items())}

    @cached_property
    def _loose(self) -> dict[str, int]:
        """Another letter case, or another way to write yes and no."""
        codes = {_loosely(name): code for name, code in reversed(self._exact.items())}
        for pair in _TRUTH_PAIRS:
            if codes and set(codes) == set(pair):
                yes, no = codes[pair[0]], codes[pair[1]]
                return {
                    w: c for words in _TRUTH_PAIRS for w, c in zip(words, (yes, no), strict=True)
                }
        return codes
