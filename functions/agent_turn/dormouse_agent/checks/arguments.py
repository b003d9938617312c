"""Checks a call's arguments against its tool's JSON Schema, without the tool.

Import it only where it is needed: `jsonschema` takes 45 ms to load.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import pydantic_core
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend
from referencing import Registry
from referencing.exceptions import Unresolvable

from dormouse.formats import field_errors
from dormouse.runtime.time_limits import TimeLimitError, processor_time
from dormouse.text import shorten
from dormouse.tools.spec import ToolSpec

MAX_SECONDS = 0.5
CONVERTED: dict[str, Any] = {"integer": {"type": "int"}, "number": {"type": "float"}, "boolean": {"type": "bool"}}


def problem(spec: ToolSpec, arguments: Mapping[str, Any]) -> str | None:
    """Returns one thing that is wrong with the arguments, after its name, or None.

    A schema that cannot be applied, or not in `MAX_SECONDS`, is left to its server. Call this in the main thread.
    """
    kind = Draft202012Validator if spec.source[0] else _ConvertingValidator
    # With a registry of its own, it fetches no schema that a `$ref` names.
    validator = kind(spec.accepted_schema or spec.input_schema, registry=Registry())
    try:
        with processor_time(MAX_SECONDS):
            error = next(validator.iter_errors(dict(arguments)), None)
    except (TimeLimitError, RecursionError, Unresolvable):
        return None
    return _in_words(_cause(error)) if error else None


def _cause(error: ValidationError) -> ValidationError:
    """Returns the error of the alternative that was meant, as far as that is known. For an optional value, not null."""
    meant = [each for each in error.context if (each.validator, each.validator_value) != ("type", "null")]
    return _cause(meant[0]) if len(meant) == 1 else best_match([error])


def _in_words(error: ValidationError) -> str:
    path, keyword = list(error.absolute_path), str(error.validator)
    rule: Any = error.validator_value
    given: Any = error.instance
    schema: Any = error.schema
    if keyword == "required":
        path.append(next(name for name in rule if name not in given))
        wrong = field_errors.REQUIRED
    elif keyword == "additionalProperties" and "patternProperties" not in schema:
        known = schema.get("properties", {})
        path.append(next(name for name in given if name not in known))
        wrong = f"no such parameter (there are: {', '.join(known) or 'none'})"
    elif keyword in field_errors.LIMITS:  # The words of `jsonschema` repeat the value, however long it is.
        wrong = field_errors.for_limit(keyword, rule)
    elif keyword == "type":
        kinds: list[str] = rule if isinstance(rule, list) else [rule]
        wrong = f"give {' or '.join(field_errors.TYPES.get(each, each) for each in kinds)}"
    elif keyword == "enum":
        wrong = f"give one of {', '.join(map(str, rule))}"
    elif keyword == "const":
        wrong = f"give {rule}"
    else:
        wrong = error.message.replace(repr(given), "it", 1)
    return f"{shorten('.'.join(map(str, path)), 80) or 'arguments'}: {shorten(wrong, 500)}."


def _type_or_convertible(validator: Any, kind: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    """Checks the keyword `type` as a declared tool does, to which "7" is 7."""
    if not (str(kind) in CONVERTED and pydantic_core.SchemaValidator(CONVERTED[kind]).isinstance_python(value)):
        yield from Draft202012Validator.VALIDATORS["type"](validator, kind, value, schema)


_ConvertingValidator = extend(Draft202012Validator, {"type": _type_or_convertible})  # type: ignore[no-untyped-call]
