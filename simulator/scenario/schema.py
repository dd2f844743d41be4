"""A JSON Schema of scenario files, for editors, made from the settings and the plug-ins at hand."""

from typing import Any, TypeAlias

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from unerase.plugins import Plugin, Registry
from unerase.plugins.registry import KINDS
from unerase.simulator.scenario.setup import Setup

Schema: TypeAlias = dict[str, Any]


def scenario_schema(registry: Registry) -> Schema:
    definitions = {
        kind: {"anyOf": [way for entry in registry.of_kind(kind) for way in _ways_to_name(entry.plugin)]}
        for kind in KINDS
    }
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        **_with_sweeps(schema_of(Setup)),
        "title": "An unerase scenario",
        "description": "A list of numbers sweeps wherever one number is expected.",
        "$defs": definitions,
    }


def schema_of(settings: type[BaseModel]) -> Schema:
    """One value for each key, with nested tables written in place, and without null, which TOML lacks."""
    schema = settings.model_json_schema()
    definitions = schema.pop("$defs", {})

    def simple(node: Schema, within: tuple[str, ...]) -> Schema:
        if name := node.get("$ref", "").rpartition("/")[2]:
            target = {} if name in within else definitions[name]
            return simple(target | _without(node, "$ref"), (*within, name))
        node = {key: value for key, value in _without(node, "title").items() if value is not None}
        if "properties" in node:
            node["properties"] = {key: simple(part, within) for key, part in node["properties"].items()}
        for key in ("items", "additionalProperties"):
            if isinstance(node.get(key), dict):
                node[key] = simple(node[key], within)
        ways = [*node.pop("anyOf", ()), *node.pop("oneOf", ())]
        ways = [simple(way, within) for way in ways if way.get("type") != "null"]
        return ways[0] | node if len(ways) == 1 else node | {"anyOf": ways} if ways else node

    return simple(schema, ())


def _ways_to_name(plugin: type[Plugin]) -> list[Schema]:
    table, name = _with_sweeps(schema_of(plugin)), {"const": plugin.name, "description": plugin.summary()}
    needed = table.get("required", [])
    table |= {"properties": {"name": name, **table["properties"]}, "required": ["name", *needed]}
    return [table] if needed else [name, table]


def _with_sweeps(node: Schema, is_key: bool = False) -> Schema:
    if kind := node.get("x-plugin"):
        return _without(node, "x-plugin") | {"$ref": f"#/$defs/{kind}"}
    if is_key and node.get("type") in ("integer", "number"):
        one = _without(node, "description", "default")
        sweep = {"type": "array", "items": one, "minItems": 1, "uniqueItems": True}
        return _without(node, *one) | {"anyOf": [one, sweep]}
    node = dict(node)
    if "properties" in node:
        node["properties"] = {key: _with_sweeps(part, True) for key, part in node["properties"].items()}
    if "anyOf" in node:
        node["anyOf"] = [_with_sweeps(way, is_key) for way in node["anyOf"]]
    if "items" in node:
        node["items"] = _with_sweeps(node["items"])
    return node


def _without(node: Schema, *keys: str) -> Schema:
    return {key: value for key, value in node.items() if key not in keys}
