"""Writes a tool's definition for the model, in as few characters as say the same."""

import json
from functools import cache
from typing import Any

from dormouse.tools.shipped_tools import SHIPPED_TOOLS
from dormouse.tools.spec import ToolSpec
from dormouse_agent import catalogue
from dormouse_agent.turn.steps import Block

OBVIOUS = (
    ("additionalProperties", False),
    ("additionalProperties", True),
    ("minLength", 1),
    ("minimum", 0),
    ("minimum", 1),
    ("exclusiveMinimum", 0),
    ("maxItems", 20),
    ("description", "Markdown."),  # The system prompt says so.
)
OUT_OF_REACH = 1_000_000
EXPLAINED_BY = {"reminder_update": "reminder_set"}
"""Everyday tools whose description refers to another's for the parameters that the two share."""


def definition(spec: ToolSpec) -> Block:
    """Returns a tool as the Messages API takes it. The schemas of owners' and MCP servers' tools stay as they are."""
    is_shipped = spec.name in SHIPPED_TOOLS and spec is catalogue.load().get(spec.name)
    schema = _shipped_schema(spec.name) if is_shipped else spec.input_schema
    description = spec.description.replace("\n\n", " ") if is_shipped else spec.description
    return {"name": spec.name, "description": description, "input_schema": schema}


def size(spec: ToolSpec) -> int:
    """Returns the characters that a tool adds to the list of loaded tools."""
    return len(json.dumps(definition(spec), ensure_ascii=False)) + len(", ")


@cache
def _shipped_schema(name: str) -> dict[str, Any]:
    spec = catalogue.load()[name]
    schema = _lean(spec.input_schema, with_limits=not spec.everyday)
    if name in EXPLAINED_BY:
        explained = _shipped_schema(EXPLAINED_BY[name])["properties"]
        schema["properties"] = {
            key: _bare(each) if each == explained.get(key) else each for key, each in schema["properties"].items()
        }
    return schema


def _bare(schema: dict[str, Any]) -> dict[str, Any]:
    """Returns a schema's shape, without its descriptions and limits."""
    bare = {key: value for key, value in schema.items() if key not in ("description", "minimum", "maximum", "maxItems")}
    if "properties" in bare:
        bare["properties"] = {name: _bare(each) for name, each in bare["properties"].items()}
    return bare


def _lean(schema: dict[str, Any], *, with_limits: bool) -> dict[str, Any]:
    """Returns a schema without the limits that no sensible call breaks. The tool checks them all the same.

    An everyday tool also loses its limits on lengths and numbers, so its descriptions must give any within reach.
    """
    lean = {key: value for key, value in schema.items() if not _goes_without_saying(key, value)}
    if not with_limits:
        lean = {key: value for key, value in lean.items() if key not in ("maxLength", "minimum", "maximum")}
    if "enum" in lean:
        lean.pop("type", None)
    if "items" in lean:
        lean["items"] = _lean(lean["items"], with_limits=with_limits)
    if "anyOf" in lean:
        lean["anyOf"] = [_lean(each, with_limits=with_limits) for each in lean["anyOf"]]
    if "properties" in lean:
        lean["properties"] = {name: _lean(each, with_limits=with_limits) for name, each in lean["properties"].items()}
    return lean


def _goes_without_saying(key: str, value: Any) -> bool:
    return (key, value) in OBVIOUS or (key in ("maximum", "exclusiveMaximum") and value >= OUT_OF_REACH)
