"""Checks a call's arguments against its tool's schema, without the tool.

It goes one level deep, and is as lenient about types as the tools are. The baseline's call finds what it misses.
"""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from dormouse.text import shorten

TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "array": list, "object": dict}
LIMITS = {
    "minimum": "ge",
    "maximum": "le",
    "exclusiveMinimum": "gt",
    "exclusiveMaximum": "lt",
    "minLength": "min_length",
    "maxLength": "max_length",
    "minItems": "min_length",
    "maxItems": "max_length",
}


def problem(schema: Mapping[str, Any], arguments: Mapping[str, Any]) -> str | None:
    """Returns the first thing that is wrong with the arguments, after its name, or None."""
    properties = schema.get("properties", {})
    for name, value in arguments.items():
        if name not in properties and schema.get("additionalProperties") is False:
            return f"{shorten(name, 80)}: no such parameter (there are: {', '.join(properties) or 'none'})."
        if value is not None and isinstance(rule := properties.get(name), dict) and (wrong := _misfit(rule, value)):
            return f"{name}: {wrong}."
    missing = [name for name in schema.get("required", ()) if arguments.get(name) is None]
    return f"{missing[0]}: it is required." if missing else None


def _misfit(rule: Mapping[str, Any], value: Any) -> str | None:
    if "enum" in rule and value not in rule["enum"]:
        return f"give one of {', '.join(map(str, rule['enum']))}"
    if (kind := TYPES.get(str(rule.get("type")))) is None:
        return None
    limits: dict[str, Any] = {LIMITS[key]: each for key, each in rule.items() if key in LIMITS and type(each) is int}
    try:
        typed: Any = Annotated[kind, Field(**limits)]
        TypeAdapter(typed, config=ConfigDict(coerce_numbers_to_str=True)).validate_python(value)
    except ValidationError as error:
        return error.errors()[0]["msg"]
    except TypeError:  # An MCP server's schema may give a limit that its type cannot have.
        return None
    return None
