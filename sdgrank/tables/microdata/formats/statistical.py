"""SAS, SPSS and Stata files, with their value labels, dates and declared missing values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import pyarrow as pa

from sdgrank.core.errors import InputError, UsageError
from sdgrank.tables.io.missing import MISSING_MARKERS
from sdgrank.tables.microdata.column import matches
from sdgrank.tables.microdata.formats.arrow import read_frame
from sdgrank.tables.microdata.formats.contents import Contents

# The program, and pyreadstat's function.
SUFFIXES = {
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS transport", "read_xport"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS portable", "read_por"),
    ".dta": ("Stata", "read_dta"),
}
_CAUSES: dict[type[Exception], str] = {
    UnicodeDecodeError: "its text is in an unknown encoding",
    OverflowError: "a column that is declared as dates has one outside the years 1 to 9999",
}


def read_statistical(path: Path) -> Contents:
    program, function = SUFFIXES[path.suffix.lower()]
    try:
        import pyreadstat
    except ImportError:
        raise UsageError(
            f'Reading the {program} file {path} needs pip install "sdgrank[statistics]".'
        ) from None
    # A transport file does not say how many rows it has, but is written in lines of 80 bytes.
    if path.stat().st_size % 80 and function == "read_xport":
        raise InputError(f"{path} is not a whole {program} file.")
    read = partial(getattr(pyreadstat, function), path)
    if function == "read_sav":
        read = partial(read, user_missing=True)
    try:
        try:
            frame, about = read()
        except UnicodeDecodeError:  # Transport files and old Stata files name no encoding.
            frame, about = read(encoding="WINDOWS-1252")
        labels = dict(about.variable_value_labels)
        if program == "SAS" and (catalog := _catalog(path)):
            formats = pyreadstat.read_sas7bcat(catalog)[1].value_labels
            labels = {name: formats.get(it, {}) for name, it in about.variable_to_label.items()}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, *_CAUSES) as error:
        cause = _CAUSES.get(type(error), error)
        raise InputError(f"{path} cannot be read as a {program} file: {cause}.") from None
    declared = {name: list(it) for name, it in about.missing_ranges.items()}
    for name, by_code in labels.items():
        for code in _labelled_as_missing(frame[name], by_code):
            declared.setdefault(name, []).append({"lo": code, "hi": code})
    missing = {
        name: _blank_declared(frame, name, ranges, labels.get(name, {}))
        for name, ranges in declared.items()
    }
    value_labels = {}
    for name, by_code in labels.items():
        codes = frame[name].replace("", None).dropna().unique()
        # Labels on a few values only, such as the ends of a scale, leave a column as it is.
        if len(codes) and all(code in by_code for code in codes):
            by_code = _distinct_labels(by_code)
            frame[name] = frame[name].map(by_code).astype("category")
            value_labels[name] = {_code(code): label for code, label in by_code.items()}
    return Contents(read_frame(frame, str(path)).table, value_labels=value_labels, missing=missing)


def _labelled_as_missing(column: Any, labels: Mapping[Any, str]) -> list[float]:
    """Stata cannot declare a number missing, so 999 is labelled "Not measured" instead.

    Among categories such a label is an answer like any other, and so are "No" and a 0 for "Nil".
    """
    if column.dtype.kind not in "iuf" or column.dropna().isin(labels).all():
        return []
    texts = pa.array([it.strip() for it in labels.values()], pa.string())
    says_so = matches(texts, MISSING_MARKERS) & matches(texts, r"na|dk|\pL.{2,}")
    return [it for it in compress(labels, says_so) if it and not isinstance(it, str)]


def _blank_declared(
    frame: Any, name: str, ranges: Sequence[Mapping[str, Any]], labels: Mapping[Any, str]
) -> tuple[str, ...]:
    """Blank the values that the file says are missing, and return their codes and labels."""
    codes = [
        code
        for code in frame[name].dropna().unique()
        if any(it["lo"] <= code <= it["hi"] for it in ranges)
    ]
    frame[name] = frame[name].mask(frame[name].isin(codes))
    others = {label for code, label in labels.items() if code not in codes}
    return (*map(_code, codes), *(it for it in labels.values() if it not in others))


def _catalog(path: Path) -> Path | None:
    """SAS keeps value labels in a file of their own."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next(filter(Path.is_file, beside), None)


def _distinct_labels(labels: Mapping[Any, str]) -> dict[Any, str]:
    """Two codes with one label stay two categories."""
    counts = Counter(labels.values())
    return {
        code: label if label.strip() and counts[label] == 1 else f"{label} ({_code(code)})"
        for code, label in labels.items()
    }


def _code(code: object) -> str:
    return str(code).removesuffix(".0")
