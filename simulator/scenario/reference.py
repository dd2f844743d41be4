"""The reference of scenario keys, in Markdown, made from the same schemas that check them."""

import json
from typing import Any

from unerase.plugins import Registry
from unerase.simulator.scenario.schema import Schema, schema_of
from unerase.simulator.scenario.setup import Setup

_OPENING = """\
# Scenario keys

Made from the code by `unerase schema --markdown > docs/scenario-keys.md`. A list of numbers sweeps wherever
a number is expected. [scenarios.md](scenarios.md) explains how the keys work together.
"""
_KINDS = {"decoder": "Decoders", "channel": "Channels", "code": "Codes"}
_TYPES = {"integer": "whole number", "string": "text", "boolean": "true or false", "object": "table"}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def key_reference(registry: Registry) -> str:
    blocks = [_OPENING.strip(), "## Top level", *_tables(schema_of(Setup), "", "##")]
    for kind, title in _KINDS.items():
        blocks.append(f"## {title}")
        for plugin, _ in registry.of_kind(kind):
            blocks += [f"### `{plugin.name}`", plugin.summary(), *_tables(schema_of(plugin), "", "####")]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _tables(schema: Schema, prefix: str, level: str) -> list[str]:
    """This table's keys, then those of each table within it."""
    keys: dict[str, Schema] = schema["properties"]
    if not keys:
        return []
    lines = ["| Key | Takes | Default | Meaning |", "|---|---|---|---|"]
    for key, node in keys.items():
        default = f"`{_toml(node['default'])}`" if "default" in node else ""
        cells = [f"`{key}`", _takes(node), "needed" if key in schema.get("required", ()) else default]
        cells.append(" ".join(node.get("description", "").split("\n\n")[0].split()))
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    blocks = ["\n".join(lines)]
    for key, node in keys.items():
        for way in node.get("anyOf", [node]):
            if "properties" in (inner := way.get("items", way)):
                name = f"[{prefix}{key}]" if inner is way else f"[[{prefix}{key}]]"
                blocks += [f"{level} `{name}`", *_tables(inner, f"{prefix}{key}.", level)]
    return blocks


def _takes(node: Schema) -> str:
    if "x-plugin" in node:
        return f"[{node['x-plugin']}](#{_KINDS[node['x-plugin']].lower()})"
    if "anyOf" in node:
        return " or ".join(map(_takes, node["anyOf"]))
    if "const" in node or "enum" in node:
        return ", ".join(f"`{_toml(value)}`" for value in node.get("enum") or [node["const"]])
    if node.get("type") == "array":
        return f"list ({_takes(node['items'])})" if node.get("items") else "list"
    bounds = [f"{sign} {node[key]:,.12g}" for key, sign in _BOUNDS.items() if key in node]
    kind = node.get("type", "anything")
    return f"{_TYPES.get(kind, kind)} {' and '.join(bounds)}".strip()


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{key} = {_toml(item)}" for key, item in value.items() if item is not None)
        return f"{{ {pairs} }}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value)
