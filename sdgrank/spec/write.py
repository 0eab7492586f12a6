"""Specs as YAML that people can read and that loads to the same meaning."""

import re

import yaml

from sdgrank.core.canonical import Json
from sdgrank.core.exact import fraction_text
from sdgrank.spec.canonical import to_canonical
from sdgrank.spec.model import Spec

SCHEMA_FILE = "spec.schema.json"
SCHEMA_COMMENT = f"# yaml-language-server: $schema={SCHEMA_FILE}\n"
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # The loader keeps every scalar as text, so a number needs no quotes to stay exact.
        kind = ("float" if "." in data else "int") if _NUMBER.fullmatch(data) else "str"
        style = None if data.isprintable() else '"'
        return self.represent_scalar(f"tag:yaml.org,2002:{kind}", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def inline(value: Json) -> str:
    """A name, list or mapping as YAML on one line, for use in a hand-laid-out draft."""
    text = yaml.dump(
        [value],
        Dumper=_Dumper,
        default_flow_style=True,
        sort_keys=False,
        allow_unicode=True,
        width=float("inf"),
    )
    return text.strip()[1:-1]


def spec_yaml(spec: Spec) -> str:
    document = to_canonical(spec, spell=fraction_text)
    for name, metric in document["metrics"].items():
        if metric["column"] == name:
            del metric["column"]
    return yaml.dump(
        document,
        Dumper=_Dumper,
        default_flow_style=None,
        sort_keys=False,
        allow_unicode=True,
        width=100,
    )
