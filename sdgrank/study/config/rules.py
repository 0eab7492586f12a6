"""What a study file must satisfy beyond its schema."""

import re
from collections.abc import Iterator

from sdgrank.core.phrases import listed, nearest, quoted
from sdgrank.evaluation.scores import REMARKS
from sdgrank.ranking.evaluations import Label
from sdgrank.ranking.references import REFERENCES
from sdgrank.spec.fault import Fault, KeyPath, dotted
from sdgrank.spec.model import Spec
from sdgrank.study.config.model import MOST_RUNS, PLACEHOLDERS, Generator, Study
from sdgrank.study.generators.catalogue import CONTROLS

LABELS = (*Label._fields, *REMARKS)


def faults(study: Study) -> Iterator[Fault]:
    entries: dict[str, Generator] = {}
    for generator in study.generators:
        path = ("generators", generator.entry)
        yield from _generator_faults(generator, path)
        if entries.setdefault(generator.name, generator).entry != generator.entry:
            yield Fault(path, "schema", f"A sweep also makes {quoted(generator.name)}. Rename one.")
    for entry in study.datasets:
        if entry.path and not entry.path.exists():
            where = f"It comes from {entry.source}" if entry.source else _FROM_THE_FOLDER
            message = f"There is no file {entry.path}. {where}"
            # A warning, since a study is also checked where the personal data is not, as in CI.
            yield Fault(("datasets", entry.name, "file"), "missing-file", message, "warning")
    if not 0 < study.protocol.holdout < 1:
        message = "`protocol.holdout` must lie between 0 and 1, such as 30% or 0.3."
        yield Fault(("protocol", "holdout"), "schema", message)
    if study.run_count > MOST_RUNS:
        message = f"The study has {study.run_count:,} runs, past the limit of {MOST_RUNS:,}."
        yield Fault(("protocol",), "limit", message)
    for request in study.requests or ():
        path = ("metrics", request.name)
        if request.name.casefold() in LABELS:
            message = (
                f"The table has a column {quoted(request.name)} of its own. Rename the metric."
            )
            yield Fault(path, "reserved-name", message)
        if request.metric.id == "carbon" and not study.carbon:
            message = (
                "The metric carbon needs your own figures. "
                "Add `carbon: {watts_per_core: ..., grams_per_kwh: ...}`."
            )
            yield Fault(path, "undeclared-carbon", message, relies_on=(("carbon",),))
    if study.spec:
        yield from _spec_warnings(study, study.spec)


_FROM_THE_FOLDER = "Paths start from the study file's folder."


def _generator_faults(generator: Generator, path: KeyPath) -> Iterator[Fault]:
    if generator.name in REFERENCES:
        yield Fault(path, "reserved-name", f"{quoted(generator.name)} names a reference row.")
    if bool(generator.command) == bool(generator.builtin):
        both = ", not both" if generator.command else ""
        yield Fault(path, "schema", f"{dotted(path)} needs `command` or `builtin`{both}.")
    elif generator.command or generator.builtin in CONTROLS:
        for key, given in (("with", generator.settings), ("interpreter", generator.interpreter)):
            if given:
                message = f"`{key}` is for the ready generators, such as sdv. Remove it here."
                yield Fault((*path, key), "schema", message)
    if generator.command:
        yield from _placeholder_faults(generator.command, (*path, "command"))


def _placeholder_faults(command: tuple[str, ...], path: KeyPath) -> Iterator[Fault]:
    used = set()
    for at, argument in enumerate(command):
        for name in re.findall(r"\{(\w+)\}", argument):
            # Other braces are left alone: they may be a program's own, as in `awk {print}`.
            meant = nearest(name, PLACEHOLDERS, likeness=0.75)
            used.add(meant)
            if name == "epsilon" and argument == "{epsilon}":
                message = "{epsilon} has no value. Give the generator `epsilon` or `sweep`."
                yield Fault((*path, at), "unknown-placeholder", message, relies_on=(path[:-1],))
            elif name not in PLACEHOLDERS and re.fullmatch(r"([-\w]+=)?\{\w+\}", argument):
                choices = listed((f"{{{it}}}" for it in ([meant] if meant else PLACEHOLDERS)), "or")
                message = f"There is no placeholder {quoted(f'{{{name}}}')}. Write {choices}."
                yield Fault((*path, at), "unknown-placeholder", message)
    if "output" not in used:
        message = f'{dotted(path)} needs "{{output}}", the CSV file that the generator must write.'
        yield Fault(path, "missing-placeholder", message)


def _spec_warnings(study: Study, spec: Spec) -> Iterator[Fault]:
    """What `rank` would refuse, said before the hours of work."""
    computed = {request.name for request in study.requests or ()}
    computed |= {"epsilon"} if any(it.epsilon for it in study.generators) else set()
    lacking = [name for name, it in spec.metrics.items() if it.column not in computed]
    if lacking and study.requests != ():
        message = f"The study does not compute the spec's {listed(map(quoted, lacking))}."
        yield Fault(("metrics",), "missing-metric", message, "warning")
    for key, wanted, entries in (
        ("generators", spec.generators, study.generators),
        ("datasets", spec.datasets, study.datasets),
    ):
        if wanted and set(wanted) != {entry.name for entry in entries}:
            message = f"The spec ranks only a table whose {key} are {listed(map(quoted, wanted))}."
            yield Fault((key,), key, message, "warning")
