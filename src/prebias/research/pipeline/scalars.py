"""Give a config's values the types that its schema wants.

YAML reads the names `No` and `01001` as False and 513, and `--config` passes every nested value
as text.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from prebias.files import PathLike

Schema = Mapping[str, Any]

_KINDS = {bool: "boolean", int: "integer", float: "number", type(None): "null"}


class _Scalar(NamedTuple):
    text: str
    value: object


class _Loader(yaml.SafeLoader):
    """Keeps the text of each scalar that YAML takes for something else."""


def _scalar(loader: yaml.SafeLoader, node: Any) -> _Scalar:
    return _Scalar(node.value, yaml.SafeLoader.yaml_constructors[node.tag](loader, node))


for _tag in ("bool", "int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _scalar)


def _from_text(text: str, kinds: list[str]) -> object:
    """The boolean, number or null that the text spells, if the schema takes it."""
    if "string" in kinds:
        return None if text == "null" and "null" in kinds else text
    for load in (json.loads, yaml.safe_load):  # YAML takes 1e-3 for text, and JSON has no `yes`.
        with suppress(ValueError, yaml.YAMLError):
            kind = _KINDS.get(type(value := load(text)))
            if kind in kinds or (kind == "integer" and "number" in kinds):
                return value
    return text


def _as_meant(value: Any, typed: Any, rules: Schema, schema: Schema) -> Any:
    """`typed` is what one config file has in the place of `value`, if anything."""
    rules = schema["$defs"].get(rules.get("$ref", "").rpartition("/")[2], rules)
    if isinstance(value, dict):
        typed = typed if isinstance(typed, dict) else {}
        keys = {key.value: key for key in typed if isinstance(key, _Scalar)}
        meant = {}
        for key, inner in value.items():
            name = keys[key].text if key in keys else key
            known = rules.get("properties", {}).get(name) or rules.get("additionalProperties")
            meant[name] = _as_meant(inner, typed.get(keys.get(key, key)), known or {}, schema)
        return meant
    if isinstance(value, list):
        if not isinstance(typed, list) or len(typed) != len(value):
            typed = [None] * len(value)
        items = zip(value, typed, strict=True)
        return [_as_meant(item, text, rules.get("items", {}), schema) for item, text in items]
    kinds = rules.get("type", [])
    kinds = [kinds] if isinstance(kinds, str) else kinds
    if isinstance(typed, _Scalar) and typed.value == value and "string" in kinds:
        return typed.text
    return _from_text(value, kinds) if isinstance(value, str) else value


def read_as_meant(config: dict, schema: Schema, files: Iterable[PathLike]) -> None:
    """Mend `config` in place. `files` are those that it came from, the overriding ones first."""
    for file in files:
        with suppress(yaml.YAMLError):  # JSON that is not YAML says its own types.
            typed = yaml.load(Path(file).read_bytes(), _Loader)
            config.update(_as_meant(config, typed, schema, schema))
