"""A study file's generators: their privacy budgets, and one generator for each value of a sweep."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from math import prod

from sdgrank.core.canonical import Json
from sdgrank.core.errors import Severity
from sdgrank.core.phrases import quoted
from sdgrank.spec.fault import Fault, KeyPath, dotted
from sdgrank.spec.schema import schema_faults
from sdgrank.study.config.model import PLACEHOLDERS, SECRET_SEED_BITS, Generator
from sdgrank.study.config.reader import StudyReader, settings, words
from sdgrank.study.generators.catalogue import BUILTINS, CONTROLS
from sdgrank.study.generators.commands import fill

MOST_IN_A_SWEEP = 1000


def read_generators(reader: StudyReader, entry: str, data: Json) -> Iterator[Generator]:
    path = ("generators", entry)
    generator = Generator(
        entry,
        words(data.get("command")),
        data.get("builtin") or "",
        settings(data.get("with")),
        words(data.get("interpreter")),
        reader.positive(data.get("timeout"), (*path, "timeout")),
        int(data.get("threads") or 1),
        settings(data.get("env")),
        words(data.get("files")),
        data.get("version") or "",
        entry=entry,
        description=data.get("description") or "",
    )
    sweep = {key: words(values) for key, values in (data.get("sweep") or {}).items() if values}
    if (count := prod(map(len, sweep.values()))) > MOST_IN_A_SWEEP:
        message = f"The sweep makes {count:,} generators, past the limit of {MOST_IN_A_SWEEP:,}."
        reader.faults.append(Fault((*path, "sweep"), "limit", message))
        return
    stated = settings({"epsilon": data.get("epsilon")})
    keys = [*generator.settings, *stated, *sweep]
    for key in {key: None for key in keys if keys.count(key) > 1}:
        message = f"{dotted(path)} sets {quoted(key)} twice. Keep one."
        reader.faults.append(Fault(path, "schema", message))
    reader.faults.extend(_sweep_faults(generator, sweep, (*path, "sweep")))
    for values in product(*sweep.values()):
        swept = dict(zip(sweep, values, strict=True))
        name = "-".join([entry, *(part for pair in swept.items() for part in pair)])
        one = _configured(reader, replace(generator, name=name, swept=swept), stated | swept)
        is_secret = data.get("secret_seed", "true" if one.epsilon else "false") == "true"
        yield replace(one, secret_bits=is_secret * int(data.get("seed_bits") or SECRET_SEED_BITS))


def _configured(reader: StudyReader, generator: Generator, given: dict[str, str]) -> Generator:
    """A ready generator runs with the epsilon that it declares, and declares what it runs with."""
    path = ("generators", generator.entry)
    place = ("sweep", "epsilon") if "epsilon" in generator.swept else ("epsilon",)
    epsilon = reader.positive(given.get("epsilon"), (*path, *place))
    if epsilon:
        given = given | {"epsilon": f"{epsilon:.15g}"}
    if not generator.builtin:
        command = tuple(fill(word, given) for word in generator.command)
        env = {name: fill(text, given) for name, text in generator.env.items()}
        return replace(generator, command=command, env=env, epsilon=epsilon)

    chosen = {**generator.settings, **given}
    default = BUILTINS[generator.builtin].default_epsilon(chosen)
    is_control = generator.builtin in CONTROLS
    if epsilon and not default:
        # A control that claims an epsilon shows what the audit of such claims can see.
        message = (
            f"{generator.builtin} is not differentially private, so its epsilon is a false claim. "
            "The ready generators mst, aim and datasynthesizer are."
        )
        severity: Severity = "warning" if is_control else "error"
        reader.faults.append(Fault((*path, *place), "not-private", message, severity))
    if default and not epsilon:
        # DataSynthesizer takes 0 for no noise at all.
        number = reader.number(chosen.get("epsilon", default), (*path, "with", "epsilon"))
        epsilon = float(number or 0) or None
    return replace(
        generator, settings=generator.settings if is_control else chosen, epsilon=epsilon
    )


def _sweep_faults(
    generator: Generator, sweep: Mapping[str, tuple[str, ...]], path: KeyPath
) -> Iterator[Fault]:
    texts = [*generator.command, *generator.env.values()]
    for key, values in sweep.items():
        if key in PLACEHOLDERS:
            message = f"The study fills in {{{key}}} itself. Give the setting another name."
            yield Fault((*path, key), "reserved-name", message)
        elif generator.builtin in ("", *CONTROLS):
            if not any(f"{{{key}}}" in text for text in texts):
                message = f'No command is told the value of {key}. Add "{{{key}}}" to one.'
                yield Fault((*path, key), "unused-setting", message, "warning")
        elif key != "epsilon":
            for at, value in enumerate(values):
                yield from _setting_faults(generator, key, value, (*path, key, at))


def _setting_faults(generator: Generator, key: str, value: str, path: KeyPath) -> Iterator[Fault]:
    """What the schema would say of this value under `with`."""
    entry = {"builtin": generator.builtin, "with": {key: value}}
    for fault in schema_faults({"generators": {generator.entry: entry}}, "study"):
        if value and fault.path[2:] == ("with", key):
            yield replace(fault, path=path, message=fault.message.replace(".with", ".sweep", 1))
