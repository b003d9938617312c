"""Converts the input schema of an MCP tool into one that the model accepts.

A schema that the model refused would fail every request.
"""

import hashlib
import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from jsonschema import Draft202012Validator, SchemaError

from dormouse.i18n import tr
from dormouse.text import shorten
from dormouse_tools.mcp.wire import Json

MAX_NAME = 64
MAX_DEPTH = 30
MAX_BRANCHES = 200
SUBSCHEMA_KEYWORDS = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames")
SUBSCHEMA_LIST_KEYWORDS = ("anyOf", "oneOf", "allOf", "prefixItems")
SUBSCHEMA_MAP_KEYWORDS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
DROPPED_KEYWORDS = ("$schema", "$id", "id", "$comment", "$dynamicRef", "$recursiveRef")
ROOT_KEYWORDS = ("description", "additionalProperties", "$defs", "definitions")


class UnsupportedToolError(Exception):
    """A tool cannot be offered to the model. The message is a clause that says why."""


@dataclass(frozen=True)
class ConvertedSchema:
    """An input schema as the model is offered it."""

    schema: Json
    renamed: dict[str, str]
    """The server's name for each parameter that was renamed, by its new name."""
    hint: str
    """What the converted schema no longer says, for the tool's description."""


def convert_schema(given: Any) -> ConvertedSchema:
    """Converts a schema into one flat object with safe parameter names, or raises `UnsupportedToolError`."""
    if not isinstance(given := {} if given is None else given, dict):
        raise UnsupportedToolError(tr("its schema is not an object"))
    root = _upgrade(given, given, 0)
    flat, choices = _flatten(root, root, 0)
    properties: Json = {}
    renamed = {}
    for name, each in flat["properties"].items():
        new_name = safe_name(name, r"[^A-Za-z0-9_.-]", MAX_NAME, {*flat["properties"], *properties})
        properties[new_name] = each
        if new_name != name:
            renamed[new_name] = name
    new_names = {name: new_name for new_name, name in renamed.items()}
    schema = {"type": "object", "properties": properties, **{key: root[key] for key in ROOT_KEYWORDS if key in root}}
    if flat["required"]:
        schema["required"] = [new_names.get(name, name) for name in flat["required"]]
    schema = _upgrade(schema, schema, 0)  # A reference may have led to what has just been moved.
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise UnsupportedToolError(tr("its schema is invalid at {place}", place=shorten(error.json_path, 60))) from None
    alternatives = ["(" + ", ".join(new_names.get(name, name) for name in names) + ")" for names in choices]
    hint = f"Give one of these sets of parameters: {' or '.join(dict.fromkeys(alternatives))}." if any(choices) else ""
    return ConvertedSchema(schema, renamed, hint)


def safe_name(name: str, unsafe: str, limit: int, taken: Container[str]) -> str:
    """Returns `name` with `_` for each character that matches `unsafe`.

    A valid name stays as it is. Any other gets a digest if it would be empty, too long or already taken.
    """
    plain = re.sub(unsafe, "_", name)
    if 0 < len(plain) <= limit and (plain == name or plain not in taken):
        return plain
    return f"{plain[: limit - 9]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _upgrade(schema: Any, root: Json, depth: int) -> Any:
    """Rewrites a schema of an earlier draft as 2020-12, without references and patterns that do not work."""
    if depth > MAX_DEPTH:
        raise UnsupportedToolError(tr("its schema is over {limit} levels deep", limit=MAX_DEPTH))
    if not isinstance(schema, dict):
        return schema
    new = _upgrade_keywords(schema, root)
    required = new.pop("required", None)
    names = [name for name in required if isinstance(name, str)] if isinstance(required, list) else []
    for key, value in tuple(new.items()):
        if key in SUBSCHEMA_KEYWORDS:
            new[key] = _upgrade(value, root, depth + 1)
        elif key in SUBSCHEMA_LIST_KEYWORDS and isinstance(value, list):
            new[key] = [_upgrade(each, root, depth + 1) for each in value]
        elif key in SUBSCHEMA_MAP_KEYWORDS and isinstance(value, dict):
            new[key] = {name: _upgrade(each, root, depth + 1) for name, each in value.items()}
            if key == "properties":  # Draft 3 marks a required property in its own schema.
                names += [
                    name for name, each in value.items() if isinstance(each, dict) and each.get("required") is True
                ]
    return new | ({"required": list(dict.fromkeys(names))} if names else {})


def _upgrade_keywords(schema: Json, root: Json) -> Json:
    """Returns a copy of one schema with its own keywords upgraded, and its subschemas left as they are."""
    new = {
        key: value
        for key, value in schema.items()
        if key not in DROPPED_KEYWORDS and (value is not None or key == "const")
    }
    if isinstance(new.get("items"), list):
        new["prefixItems"] = new.pop("items")
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(new.get(exclusive), bool) and new.pop(exclusive) and bound in new:
            new[exclusive] = new.pop(bound)
    if "$ref" in new and _resolve(new["$ref"], root) is None:
        del new["$ref"]
    if "pattern" in new and not _compiles(new["pattern"]):
        del new["pattern"]
    return new


def _flatten(schema: Any, root: Json, depth: int, seen: list[Any] | None = None) -> tuple[Json, list[list[str]]]:
    """Merges a schema's branches (`$ref`, `allOf`, `anyOf`, `oneOf`) into one object.

    Returns that object, with the parameters of all branches and those that every branch requires, and what each
    alternative requires.
    """
    (seen := [] if seen is None else seen).append(schema)
    if depth > MAX_DEPTH or len(seen) > MAX_BRANCHES:
        raise UnsupportedToolError(tr("its schema refers to itself, or has too many branches"))
    schema = schema if isinstance(schema, dict) else {}
    kinds = schema.get("type", "object")
    if depth == 0 and "object" not in (kinds if isinstance(kinds, list) else [kinds]):
        raise UnsupportedToolError(tr("its input is not an object"))
    own = schema.get("properties") or {}
    if not isinstance(own, dict) or not all(isinstance(schema.get(key, []), list) for key in SUBSCHEMA_LIST_KEYWORDS):
        raise UnsupportedToolError(tr("its schema is malformed"))
    variants: dict[str, list[Any]] = {}
    required, choices = list(schema.get("required", ())), []

    def branches(listed: list[Any]) -> list[list[str]]:
        flats = [_flatten(each, root, depth + 1, seen) for each in listed]
        for flat, inner in flats:
            choices.extend(inner)
            for name, each in flat["properties"].items():
                if each not in variants.setdefault(name, []):
                    variants[name].append(each)
        return [flat["required"] for flat, _ in flats]

    referred = [_resolve(schema["$ref"], root)] if "$ref" in schema else []
    required += [name for names in branches([*referred, *schema.get("allOf", ())]) for name in names]
    for options in filter(None, (branches(schema.get(key, [])) for key in ("anyOf", "oneOf"))):
        required += [name for name in options[0] if all(name in names for names in options)]
        choices += options if any(set(names) != set(options[0]) for names in options) else []
    merged = {name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in variants.items()}
    return {"properties": merged | own, "required": list(dict.fromkeys(required))}, choices


def _resolve(reference: Any, root: Json) -> Any:
    """Returns the subschema that a local `$ref` points at, or None."""
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        return None
    found: Any = root
    for step in (unquote(each).replace("~1", "/").replace("~0", "~") for each in reference.split("/")[1:]):
        children = dict(zip(map(str, range(len(found))), found, strict=True)) if isinstance(found, list) else found
        found = children.get(step) if isinstance(children, dict) else None
    return found if isinstance(found, dict) else None


def _compiles(pattern: Any) -> bool:
    try:
        re.compile(pattern)
    except (re.error, TypeError, OverflowError, RecursionError):
        return False
    return True
