"""A draft spec for another tool's table. It takes a direction only where one is stated."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from sdgrank.ranking import leak_verdict
from sdgrank.ranking.evaluations import Label
from sdgrank.spec.model import TableNames
from sdgrank.spec.write import inline
from sdgrank.tables.scores.cells import is_number
from sdgrank.tables.scores.grid import Grid, read_grids
from sdgrank.tables.scores.intervals import ends_of
from sdgrank.tables.scores.layout import Layout, is_row_counter, usual_value_column
from sdgrank.tables.scores.sheet import Sheet, folded, read_sheet, tidy
from sdgrank.tables.scores.vocabulary import OCCASIONS, USUAL_HEADERS, spread_columns

# What benchmarks call the rows that they measure on real data, as in `Real (train)` or `oracle`.
_REAL_DATA = re.compile(
    r"((real|orig(inal)?|true|actual|observed|oracle|ground ?truth|(hold|held) ?out|trtr"
    r"|train(ing)?|test|val(id(ation)?)?|identity( ?synthesizer)?) ?)+(data|data ?set|set|rows)?"
)
_DIRECTIONS = {
    **dict.fromkeys(("lower", "min", "minimize", "minimise"), "lower"),
    **dict.fromkeys(("higher", "max", "maximize", "maximise"), "higher"),
}
_STATED_IN_NAME = {
    "↓": "lower",
    "↑": "higher",
    "lower is better": "lower",
    "higher is better": "higher",
}
_NUMBERED_RUN = re.compile(r"(.+)([-_.# ])([0-9]+)")


@dataclass(frozen=True)
class _Survey:
    table: dict[str, object]
    directions: dict[str, str]  # for each metric; empty where the table does not say
    generators: list[str]
    has_intervals: bool


def draft_for_table(
    paths: Sequence[Path], built_in: Mapping[str, tuple[str, str]]
) -> tuple[str, list[str]]:
    """The spec's YAML, and the metrics whose direction is left to fill in.

    `built_in` has the indicator and direction of each metric that sdgrank computes.
    """
    sheets = [read_sheet(_fullest(grids)) for grids in read_grids(paths)]
    surveys = [_survey(sheet) for sheet in sheets]
    directions = {name: it for survey in surveys for name, it in survey.directions.items()}
    if not directions:
        message = "No column holds numbers, so there is no metric to draft a spec for."
        raise sheets[0].grid.error(sheets[0].header_row, "missing-metric", message)
    table = surveys[0].table
    names = dict.fromkeys(name for survey in surveys for name in survey.generators)
    if 0 < len(references := list(filter(_names_real_data, names))) < len(names):
        table["references"] = references
    indicators = _indicators(directions)
    # Another tool's `accuracy` or `dcr` may run the other way. Only sdgrank writes `sha256`.
    if directions.keys() <= built_in.keys() and all("sha256" in it.headers for it in sheets):
        for name in directions:
            indicators[name], directions[name] = built_in[name]
    undirected = [name for name, better in directions.items() if not better]
    has_intervals = any(survey.has_intervals for survey in surveys)
    return _yaml(2 if has_intervals else 1, table, indicators, directions), undirected


def _names_real_data(name: str) -> bool:
    words = re.findall(r"[^\W_]+", folded(name).removesuffix(".csv"))
    return bool(_REAL_DATA.fullmatch(" ".join(words)))


def _fullest(grids: Sequence[Grid]) -> Grid:
    """The sheet with most numbers: a workbook may open with a cover."""
    return max(grids, key=lambda grid: sum(map(is_number, grid.cells())))


def _survey(sheet: Sheet) -> _Survey:
    """Guess the names that a spec would give, and see how the sheet lies when read by them."""
    roles = _usual_columns(sheet)
    directions = _metrics_in_rows(sheet, roles) if "metric" in roles else _metrics(sheet, roles)
    ends = {
        end for it in directions if set(ends_of(it)) <= directions.keys() for end in ends_of(it)
    }
    remarks = leak_verdict.COLUMNS[1:]
    directions = {it: way for it, way in directions.items() if it not in (*ends, *remarks)}
    names = {role: sheet.headers[at] for role, at in roles.items()}
    generator = names.pop("generator", "")
    guess = TableNames((generator,) if generator else (), **names)  # type: ignore[arg-type]
    layout = Layout(sheet, {name: name for name in directions}, guess)
    if layout.is_transposed:
        generators = [sheet.headers[at] for at in layout.generator_columns]
        table = _own_names(sheet, roles) | _run_separator(generators)
        return _Survey(table, directions, generators, bool(ends))
    if layout.value_column is not None:
        roles["value"] = layout.value_column
    naming = layout.generator_columns
    if naming:
        roles = {role: at for role, at in roles.items() if at != naming[0]}
        roles["generator"] = naming[0]
    if "run" not in roles and (run := _occasion(sheet, roles)) is not None:
        roles["run"] = run
    table = _own_names(sheet, roles)
    if naming and (further := _further_keys(sheet, roles)):
        table["generator"] = [sheet.headers[at] for at in (*naming, *further)]
        for at in further:
            directions.pop(sheet.headers[at], None)
    return _Survey(table, directions, sheet.column(naming[0]) if naming else [], bool(ends))


def _usual_columns(sheet: Sheet) -> dict[str, int]:
    columns = {role: sheet.find(*names) for role, names in USUAL_HEADERS.items()}
    roles = {role: at for role, at in columns.items() if at is not None}
    if "metric" in roles and not sheet.holds_names(roles["metric"]):
        del roles["metric"]  # A `test` column beside `train` holds values.
    if None not in (usual_value_column(sheet), sheet.find("direction", "better")):
        roles.setdefault("metric", 0)
    return roles


def _metrics_in_rows(sheet: Sheet, roles: dict[str, int]) -> dict[str, str]:
    stated = sheet.find("direction", "better")
    words = [""] * len(sheet.rows) if stated is None else sheet.column(stated)
    return {
        name: _DIRECTIONS.get(folded(word)) or _direction_in(name)
        for name, word in zip(map(tidy, sheet.column(roles["metric"])), words, strict=True)
        if name and folded(name) not in Label._fields
    }


def _metrics(sheet: Sheet, roles: dict[str, int]) -> dict[str, str]:
    """The columns of numbers, other than labels and the spreads of other columns."""
    spreads = spread_columns(sheet.headers)
    return {
        header: _direction_in(header)
        for at, header in enumerate(sheet.headers)
        if header
        and header not in spreads
        and folded(header) not in (*Label._fields, *USUAL_HEADERS["run"])
        and at not in roles.values()
        and not is_row_counter(sheet, at)
        and any(map(is_number, sheet.column(at)))
    }


def _occasion(sheet: Sheet, roles: dict[str, int]) -> int | None:
    """A column such as `timestamp`, if it alone tells the repeated rows apart."""
    keys, at = _keys(roles), sheet.find(*sorted(OCCASIONS))
    if at is None or not keys or not sheet.holds_names(at):
        return None
    return (
        at if _row_count(sheet, keys) < _row_count(sheet, [*keys, at]) == len(sheet.rows) else None
    )


def _further_keys(sheet: Sheet, roles: dict[str, int]) -> list[int]:
    """Settings, such as epsilon or a way of cleaning, may be what tells generators apart."""
    keys = _keys(roles)
    others = [at for at in range(len(sheet.headers)) if at not in roles.values()]
    among_labels = [at for at in others if at < max(keys) and not is_row_counter(sheet, at)]
    further = _telling_apart(sheet, keys, among_labels)
    # Further right, a setting shows by values that recur. Words come before numbers.
    recurring = [
        at for at in others if at > max(keys) and _row_count(sheet, [at]) < len(sheet.rows)
    ]
    words = [at for at in recurring if sheet.holds_names(at)]
    numbers = [at for at in recurring if at == max(keys) + 1 and at < len(sheet.headers) - 1]
    more = _telling_apart(sheet, [*keys, *further], [*words, *numbers])
    is_enough = _row_count(sheet, [*keys, *further, *more]) == len(sheet.rows)
    return [*further, *sorted(more)] if is_enough else further


def _keys(roles: dict[str, int]) -> list[int]:
    return [at for role, at in roles.items() if role != "value"]


def _telling_apart(sheet: Sheet, keys: Sequence[int], candidates: Iterable[int]) -> list[int]:
    found: list[int] = []
    for at in candidates:
        if _row_count(sheet, [*keys, *found, at]) > _row_count(sheet, [*keys, *found]):
            found.append(at)
    return found


def _row_count(sheet: Sheet, columns: Iterable[int]) -> int:
    return len(set(zip(*map(sheet.column, columns), strict=True)))


def _own_names(sheet: Sheet, roles: dict[str, int]) -> dict[str, object]:
    headers = {role: sheet.headers[at] for role, at in roles.items()}
    return {role: header for role, header in headers.items() if header and folded(header) != role}


def _run_separator(generators: Sequence[str]) -> dict[str, object]:
    """Only where every generator has the runs 1, 2, 3…: `eps_1` and `eps_10` are no runs."""
    matches = [match for name in generators if (match := _NUMBERED_RUN.fullmatch(name))]
    runs = Counter(match[3] for match in matches)
    in_sequence = {str(it) for it in range(1, len(runs) + 1)} == set(runs)
    if len(matches) == len(generators) and in_sequence and min(runs.values(), default=0) > 1:
        return {"run_separator": matches[0][2]}
    return {}


def _direction_in(name: str) -> str:
    return next((better for sign, better in _STATED_IN_NAME.items() if sign in folded(name)), "")


def _indicators(metrics: Iterable[str]) -> dict[str, str]:
    """Synthcity's names start with their family, as in `privacy.k-anonymization.syn`."""
    families = {name: name.partition(".")[0] for name in metrics}
    is_dotted = all(family and family != name for name, family in families.items())
    return families if is_dotted else dict.fromkeys(families, "quality")


def _yaml(
    version: int, table: dict[str, object], indicators: dict[str, str], directions: dict[str, str]
) -> str:
    sizes = Counter(indicators.values())
    lines = [f"version: {version}", ""]
    if table:
        lines.append("# The table's own names for its columns and rows.")
        if "references" in table:
            lines += [
                "# Please confirm `references`: by their names these rows were measured on real",
                "# data, so they are shown but not ranked. Remove any that is a generator.",
            ]
        lines += [f"table: {inline(table)}", ""]
    lines += [
        "# `better` is `lower`, `higher`, or `closer` with `to: NUMBER`. It is filled in only",
        "# where the table states it. Group the metrics under indicators, such as privacy.",
        "metrics:",
    ]
    for name, better in directions.items():
        indicator = inline(indicators[name])
        lines.append(f"  {inline(name)}: {{indicator: {indicator}, better: {better}}}")
    lines += [
        "",
        "purposes:",
        "  overall:",
        "    description: Every indicator has an equal weight",
        f"    indicators: {inline(list(sizes))}",
        "    desired:",
    ]
    for name, indicator in indicators.items():
        weight = Fraction(1, len(sizes) * sizes[indicator])
        lines.append(
            f"      - {inline(name)}" if len(sizes) == 1 else f"      {inline(name)}: {weight}"
        )
    return "\n".join(lines) + "\n"
