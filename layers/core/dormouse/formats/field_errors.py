"""Says in plain words what is wrong with a field that pydantic or a JSON Schema has refused."""

import re
from collections.abc import Mapping
from typing import Any

TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
}
"""What to give, by JSON Schema's names of types."""
LIMITS = {
    "minimum": "it must be at least {}",
    "maximum": "it must be at most {}",
    "exclusiveMinimum": "it must be more than {}",
    "exclusiveMaximum": "it must be less than {}",
    "minLength": "it needs at least {} characters",
    "maxLength": "it can have {} characters at most",
    "minItems": "it needs at least {} items",
    "maxItems": "it can have {} items at most",
    "pattern": "it must match the pattern {}",
}
"""What a value must be, by JSON Schema's keywords."""
REQUIRED = "it is required"

_TYPE_NAME = re.compile(r"[a-z-]*\[.*\]|constrained-\w+|str|int|float|bool")
_PYDANTIC_TYPES = {
    "string": ("string_type",),
    "integer": ("int_type", "int_parsing", "int_from_float"),
    "number": ("float_type", "float_parsing"),
    "boolean": ("bool_type", "bool_parsing"),
    "array": ("list_type", "tuple_type"),
    "object": ("dict_type", "model_type", "model_attributes_type"),
}
_PYDANTIC_LIMITS = {
    "greater_than_equal": ("minimum", "ge"),
    "less_than_equal": ("maximum", "le"),
    "greater_than": ("exclusiveMinimum", "gt"),
    "less_than": ("exclusiveMaximum", "lt"),
    "string_too_short": ("minLength", "min_length"),
    "string_too_long": ("maxLength", "max_length"),
    "too_short": ("minItems", "min_length"),
    "too_long": ("maxItems", "max_length"),
    "string_pattern_mismatch": ("pattern", "pattern"),
}
_PYDANTIC_OTHERS = {
    "missing": REQUIRED,
    "extra_forbidden": "there is no such field",
    "literal_error": "give {expected}",
    "enum": "give {expected}",
    "json_invalid": "it is not JSON ({error})",
}


def for_limit(keyword: str, limit: object) -> str:
    if keyword in ("minLength", "minItems") and limit == 1:
        return "it cannot be empty"
    return LIMITS[keyword].format(limit)


def path_of(problem: Mapping[str, Any]) -> list[int | str]:
    """Returns the names and indexes that lead to a field, without the name that pydantic adds for a union's type."""
    return [part for place, part in enumerate(problem["loc"]) if not (place and _TYPE_NAME.fullmatch(str(part)))]


def in_words(problem: Mapping[str, Any]) -> str:
    """Returns what is wrong, without a full stop, for one of a `ValidationError`'s `errors()`."""
    kind, facts = problem["type"], problem.get("ctx", {})
    if kind in _PYDANTIC_LIMITS:
        keyword, fact = _PYDANTIC_LIMITS[kind]
        return for_limit(keyword, facts[fact])
    if kind in _PYDANTIC_OTHERS:
        return _PYDANTIC_OTHERS[kind].format(**facts)
    if wanted := next((name for name, kinds in _PYDANTIC_TYPES.items() if kind in kinds), None):
        return f"give {TYPES[wanted]}"
    return str(problem["msg"]).removeprefix("Value error, ").rstrip(".")
