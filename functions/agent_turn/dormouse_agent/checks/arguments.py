"""Checks a call's arguments against its tool's JSON Schema, without the tool.

The agent has no room for `jsonschema`, which also knows nothing of pydantic's conversions. A keyword that is not known
here is passed over, so a call that the tool accepts is never refused.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import SchemaError, SchemaValidator, ValidationError, core_schema

from dormouse.text import shorten
from dormouse.tools.spec import ToolSpec

MAX_STEPS = 20_000
MAX_DEPTH = 60
TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "array": "list", "object": "dict"}
NUMBER_LIMITS = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt"}
LIMITS = {
    "str": {"minLength": "min_length", "maxLength": "max_length", "pattern": "pattern"},
    "int": NUMBER_LIMITS,
    "float": NUMBER_LIMITS,
    "list": {"minItems": "min_length", "maxItems": "max_length"},
    "dict": {"minProperties": "min_length", "maxProperties": "max_length"},
}
Path = tuple[str | int, ...]


def problem(spec: ToolSpec, arguments: Mapping[str, Any]) -> str | None:
    """Returns the first thing that is wrong with the arguments, after its name, or None."""
    schema = spec.accepted_schema or spec.input_schema
    return _Check(schema, converts=not spec.source[0]).first_problem(schema, dict(arguments), (), 0)


@dataclass
class _Check:
    """One check of a call's arguments. A server's schema may refer to itself, so it gives up after `MAX_STEPS`."""

    root: Mapping[str, Any]
    converts: bool
    """Whether `"7"` passes for 7, as it does for a declared tool."""
    steps: int = 0

    def first_problem(self, rule: Any, value: Any, path: Path, depth: int) -> str | None:
        self.steps += 1
        if rule is False:
            return _at(path, "it is not allowed")
        if not isinstance(rule, Mapping) or self.steps > MAX_STEPS or depth > MAX_DEPTH:
            return None
        if wrong := self._own_problem(rule, value):
            return _at(path, wrong)
        return next(filter(None, self._inner_problems(rule, value, path, depth + 1)), None)

    def _own_problem(self, rule: Mapping[str, Any], value: Any) -> str | None:
        allowed = [rule["const"]] if "const" in rule else rule.get("enum")
        if allowed is not None and value not in allowed:
            return shorten(f"give one of {', '.join(map(str, allowed))}", 500)
        kinds = rule.get("type") or [kind for kind, name in TYPES.items() if type(value).__name__ == name]
        problems = [self._misfit(kind, rule, value) for kind in ([kinds] if isinstance(kinds, str) else kinds)]
        return problems[0] if problems and all(problems) else None

    def _misfit(self, kind: str, rule: Mapping[str, Any], value: Any) -> str | None:
        if kind not in TYPES:
            return "it must be null" if kind == "null" and value is not None else None
        limits = {name: rule[key] for key, name in LIMITS.get(TYPES[kind], {}).items() if key in rule}
        is_whole = isinstance(value, float) and value.is_integer()  # To JSON Schema, 7.0 is an integer.
        for each in (limits, {}):  # A server may give a pattern or a limit that pydantic cannot apply.
            schema: Any = {"type": TYPES[kind], **each}
            try:
                config = core_schema.CoreConfig(strict=not (self.converts or (is_whole and kind == "integer")))
                SchemaValidator(schema, config).validate_python(value)
            except ValidationError as error:
                return shorten(error.errors()[0]["msg"], 500)
            except (SchemaError, TypeError, ValueError):
                continue
            break
        return None

    def _inner_problems(self, rule: Mapping[str, Any], value: Any, path: Path, depth: int) -> Iterator[str | None]:
        for each in (self._referred(rule.get("$ref")), *rule.get("allOf", ())):
            yield self.first_problem(each, value, path, depth)
        for options in filter(None, (rule.get("anyOf"), rule.get("oneOf"))):
            problems = [self.first_problem(each, value, path, depth) for each in options]
            yield problems[0] if all(problems) else None
        if isinstance(value, dict):
            yield from self._problems_of_object(rule, value, path, depth)
        elif isinstance(value, list):
            first = rule.get("prefixItems", ())
            for place, each in enumerate(value):
                inner = first[place] if place < len(first) else rule.get("items")
                yield self.first_problem(inner, each, (*path, place), depth)

    def _problems_of_object(
        self, rule: Mapping[str, Any], value: dict[str, Any], path: Path, depth: int
    ) -> Iterator[str | None]:
        properties = rule.get("properties", {})
        others = None if "patternProperties" in rule else rule.get("additionalProperties")
        for name, each in value.items():
            if name not in properties and others is False:
                yield _at((*path, name), f"no such parameter (there are: {', '.join(properties) or 'none'})")
            yield self.first_problem(properties.get(name, others), each, (*path, name), depth)
        yield from (_at((*path, name), "it is required") for name in rule.get("required", ()) if name not in value)

    def _referred(self, reference: Any) -> Any:
        if not isinstance(reference, str) or not reference.startswith("#"):
            return None
        found: Any = self.root
        for step in reference.split("/")[1:]:
            found = found.get(step) if isinstance(found, Mapping) else None
        return found


def _at(path: Path, wrong: str) -> str:
    return f"{shorten('.'.join(map(str, path)), 80) or 'arguments'}: {wrong}."
