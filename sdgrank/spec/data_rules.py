"""Version 2's rules on how a spec describes the real data. None of them needs the data."""

from collections.abc import Iterator
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from sdgrank.core.exact import fraction_text
from sdgrank.core.phrases import listed, quoted, suggestion
from sdgrank.spec.fault import Fault, KeyPath, dotted
from sdgrank.spec.limits import Limits
from sdgrank.spec.model import Analysis, Columns, LinkedTable, Model, Spec


def errors(spec: Spec, limits: Limits) -> Iterator[Fault]:
    for key, noun, count, most in (
        ("analyses", "analyses", len(spec.analyses), limits.analyses),
        ("rules", "rules", len(spec.rules), limits.rules),
        ("database", "tables", len(spec.database), limits.tables),
    ):
        if count > most:
            yield Fault((key,), "limit", f"There are {count:,} {noun}; the limit is {most:,}.")
            return
    for analysis in spec.analyses.values():
        yield from _analysis_errors(spec, analysis, limits)
    for name, condition in spec.rules.items():
        path = ("rules", name)
        if not condition:
            yield Fault(path, "schema", f"{dotted(path)} is empty. Fill it in.")
        elif len(condition) > limits.rule_length:
            message = f"{dotted(path)} is past the limit of {limits.rule_length:,} characters."
            yield Fault(path, "limit", message)
    yield from _narrowing_errors(spec)
    yield from column_errors(spec.columns, ("columns",))
    if spec.database:
        yield from _database_errors(spec)


def column_errors(columns: Columns, path: KeyPath, *, linked: bool = False) -> Iterator[Fault]:
    """`linked` says that the rows belong to a parent table's rows, and so need no `person`."""
    if columns.order and not (columns.person or linked):
        message = (
            f"{dotted((*path, 'order'))} orders one person's rows, so it needs `person`: the "
            "column that says whose each row is."
        )
        yield Fault((*path, "order"), "schema", message, relies_on=((*path, "person"),))
    roles: dict[str, str] = {}
    for role in ("person", "order", "weight"):
        if (column := getattr(columns, role)) and roles.setdefault(column, role) != role:
            message = f"{quoted(column)} cannot be both `{roles[column]}` and `{role}`."
            yield Fault((*path, role), "schema", message)


def _analysis_errors(spec: Spec, analysis: Analysis, limits: Limits) -> Iterator[Fault]:
    path = ("analyses", analysis.name)
    event, predictors = (*path, "event"), (*path, "predictors")
    if not (analysis.outcome and analysis.predictors and all(analysis.predictors)):
        yield Fault(path, "schema", f"{dotted(path)} needs `outcome` and `predictors`.")
    if analysis.model is Model.COX and not analysis.event:
        message = (
            f"{dotted(path)} is a Cox model, so it needs `event`: the column that says whether "
            "follow-up ended in the event."
        )
        yield Fault(event, "schema", message)
    elif analysis.event and analysis.model is not Model.COX:
        message = f"{dotted(event)} is only for `model: cox`. Remove it, or change the model."
        yield Fault(event, "schema", message, relies_on=((*path, "model"),))
    elif analysis.event == analysis.outcome:
        message = f"{dotted(event)} must differ from `outcome`, which is the follow-up time."
        yield Fault(event, "schema", message)
    if len(analysis.predictors) > limits.predictors:
        message = f"{dotted(predictors)} is past the limit of {limits.predictors:,} terms."
        yield Fault(predictors, "limit", message)
        return
    seen = set()
    for at, term in enumerate(analysis.predictors):
        if explained := sorted({analysis.outcome, analysis.event or ""} & set(term)):
            message = f"{quoted(explained[0])} is what the model explains. It cannot also predict."
            yield Fault((*predictors, at), "schema", message)
        elif frozenset(term) in seen:
            message = f"{dotted(predictors)} lists {quoted(' × '.join(term))} twice. Keep one."
            yield Fault((*predictors, at), "schema", message)
        seen.add(frozenset(term))
    known = dict.fromkeys(name for term in analysis.predictors for name in term)
    for name in (name for name, _ in analysis.reference if name not in known):
        message = f"{quoted(name)} is not one of {dotted(predictors)}. {suggestion(name, known)}"
        yield Fault((*path, "reference", name), "schema", message, relies_on=(predictors,))
    if analysis.table and analysis.table not in spec.database:
        yield _unknown_table(spec, analysis.table, (*path, "table"))


def _narrowing_errors(spec: Spec) -> Iterator[Fault]:
    """`with: {analysis: NAME}` and `with: {rule: NAME}` name an entry of the spec."""
    for metric in spec.metrics.values():
        for key, section, known in (
            ("analysis", "analyses", spec.analyses),
            ("rule", "rules", spec.rules),
        ):
            given = metric.options.get(key, ())
            given = fraction_text(given) if isinstance(given, Fraction) else given
            for name in (given,) if isinstance(given, str) else given:
                if name not in known:
                    message = f"{quoted(name)} is not under `{section}`. {suggestion(name, known)}"
                    path = ("metrics", metric.name, "with", key)
                    yield Fault(path, f"unknown-{key}", message, relies_on=((section, name),))


def _database_errors(spec: Spec) -> Iterator[Fault]:
    for role in (it for it in ("person", "order") if getattr(spec.columns, it)):
        message = f"With a `database`, `{role}` belongs to one of its tables. Move it there."
        yield Fault(("columns", role), "schema", message)
    for table in spec.database.values():
        yield from _table_errors(spec, table)
    parents = {name: sorted(set(it.links.values())) for name, it in sorted(spec.database.items())}
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        message = (
            f"The links go in a circle: {' → '.join(map(quoted, circle[:10]))}. Each row must "
            "lead back to a person or to a table with no links, so remove one of these links."
        )
        yield Fault(("database", circle[0], "links"), "link-cycle", message)
        return
    if spec.person_table is None:
        marked = [quoted(it.name) for it in spec.database.values() if it.person]
        found = f"{listed(marked)} have it" if marked else "none has it"
        message = f"One table, with a row for each person, needs `person: true`, but {found}."
        yield Fault(("database",), "schema", message)


def _table_errors(spec: Spec, table: LinkedTable) -> Iterator[Fault]:
    path = ("database", table.name)
    if not table.name.strip(".") or {"/", "\\"} & set(table.name):
        message = f"{quoted(table.name)} cannot name a table, since it cannot name its file."
        yield Fault(path, "schema", message)
    for column, parent in table.links.items():
        link = (*path, "links", column)
        if parent not in spec.database:
            yield _unknown_table(spec, parent, link)
        elif not spec.database[parent].key:
            message = f"{dotted(link)} points to {quoted(parent)}, which has no `key`. Give it one."
            yield Fault(link, "schema", message, relies_on=(("database", parent, "key"),))
    if table.order and not (table.links or table.columns.person):
        message = f"{dotted((*path, 'order'))} orders one parent's rows, so it needs `links`."
        yield Fault((*path, "order"), "schema", message, relies_on=((*path, "links"),))
    yield from column_errors(table.columns, (*path, "columns"), linked=bool(table.links))


def _unknown_table(spec: Spec, name: str, path: KeyPath) -> Fault:
    message = f"{quoted(name)} is not under `database`. {suggestion(name, spec.database)}"
    return Fault(path, "unknown-table", message)
