"""The JSON Schemas, and their complaints in plain words."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import islice
from operator import getitem

from jsonschema import Draft202012Validator, ValidationError

from sdgrank.core.canonical import Json
from sdgrank.core.files import shipped
from sdgrank.core.phrases import listed, quoted, suggestion
from sdgrank.spec.fault import Fault, KeyPath, dotted

MOST_FAULTS = 200
_KINDS = {"object": "a mapping of names to values", "array": "a list"}


def schema_text(name: str) -> str:
    return shipped("schemas", f"{name}.schema.json")


@cache
def _schema(name: str) -> Json:
    return json.loads(schema_text(name))


def schema_faults(data: Json, name: str) -> list[Fault]:
    """Where `data` breaks the named schema. A schema's `errorMessage` says what a value must be."""
    errors = Draft202012Validator(_schema(name)).iter_errors(data)
    faults = (fault for error in errors for fault in _faults(error))
    return list({fault.path: fault for fault in islice(faults, MOST_FAULTS)}.values())


def blank_out(data: Json, faults: Sequence[Fault]) -> Json:
    """Set each faulty value to None, in place, so that the rest can still be checked."""
    for fault in sorted(faults, key=lambda fault: -len(fault.path)):
        if not fault.path:
            return None
        reduce(getitem, fault.path[:-1], data)[fault.path[-1]] = None
    return data


def _faults(error: ValidationError) -> Iterator[Fault]:
    path: KeyPath = tuple(error.absolute_path)
    keyword = error.validator
    rule: Json = error.schema
    value: Json = error.instance
    keys = rule.get("properties", {})
    if keyword == "additionalProperties":
        for key in (key for key in value if key not in keys):
            message = f"{dotted(path)} has an unknown key {quoted(key)}. {suggestion(key, keys)}"
            yield Fault((*path, key), "schema", message)
    elif keyword == "required":
        for key in (key for key in rule["required"] if key not in value):
            meaning = keys.get(key, rule).get("description", "")
            yield Fault((*path, key), "schema", f"{dotted(path)} needs `{key}`. {meaning}".strip())
    elif value is None:
        message = f"{dotted(path)} is empty. It must be {_expectation(rule)}."
        yield Fault(path, "schema", message)
    elif keyword in ("minItems", "minProperties", "minLength"):
        yield Fault(path, "schema", f"{dotted(path)} is empty. Fill it in.")
    elif keyword == "uniqueItems":
        [(repeated, _)] = Counter(map(str, value)).most_common(1)
        yield Fault(path, "schema", f"{dotted(path)} lists {quoted(repeated)} twice. Keep one.")
    elif keyword in ("type", "enum", "const", "pattern", "anyOf", "oneOf"):
        found = quoted(value) if isinstance(value, str) else _kind(value)
        yield Fault(path, "schema", f"{dotted(path)} must be {_expectation(rule)}, not {found}.")
    else:
        yield Fault(path, "schema", f"{dotted(path)}: {error.message[-200:]}.")


def _kind(value: Json) -> str:
    return "a list" if isinstance(value, list) else "a mapping"


def _expectation(rule: Json) -> str:
    if "errorMessage" in rule:
        return str(rule["errorMessage"]).removeprefix("Must be ").removesuffix(".")
    if "enum" in rule:
        return listed(dict.fromkeys(f"`{choice}`" for choice in rule["enum"]), "or", most=50)
    types = [rule["type"]] if isinstance(rule.get("type"), str) else rule.get("type", ["object"])
    return listed(dict.fromkeys(_KINDS.get(name, "a single value") for name in types), "or")
