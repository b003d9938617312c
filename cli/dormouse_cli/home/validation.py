"""Validates JSON files, with errors that say where the problem is and what would be right."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from dormouse.formats import field_errors
from dormouse_cli.home.folder import HomeError

MAX_PROBLEMS = 5


class FileModel(BaseModel):
    """The base class of a file's objects. It ignores comment keys, and refuses unknown ones."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("it must be an object, in { and }")
        given = _without_comments(given)
        known = [field.alias or name for name, field in cls.model_fields.items()]
        if unknown := [key for key in given if key not in known]:
            raise ValueError(no_such("key", unknown[0], known))
        return given


def _without_comments(given: Any) -> Any:
    """Drops keys such as "_comment", which people write since JSON has no comments."""
    if not isinstance(given, dict):
        return given
    return {key: value for key, value in given.items() if not key.startswith(("_", "$", "//"))}


def _refuse_bool(given: Any) -> Any:
    if isinstance(given, bool):
        raise ValueError("it must be a number, not true or false")
    return given


COMMENTED = BeforeValidator(_without_comments)
NOT_BOOL = BeforeValidator(_refuse_bool)
Whole = Annotated[int, NOT_BOOL]
Number = Annotated[float, NOT_BOOL]
S = TypeVar("S", bound=FileModel)


def no_such(kind: str, name: str, choices: Collection[str]) -> str:
    """Returns the message for an unknown name, with the nearest choice and all the others."""
    close = get_close_matches(name[:100], list(choices), 1)
    hint = f' Did you mean "{close[0]}"?' if close else ""
    return f'there is no {kind} "{name[:100]}".{hint} The choices are: {", ".join(sorted(choices)) or "none"}.'


def parse(model: type[S], file: str, given: Any) -> S:
    """Validates a file's JSON against a model. Raises `HomeError` with the first few problems."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        by_place: dict[str, list[str]] = {}  # A value that may be of several kinds has a fault for each.
        for each in error.errors():
            by_place.setdefault(_place(field_errors.path_of(each)), []).append(field_errors.in_words(each))
        problems = [f"{file}: {place}{'. Or: '.join(faults)}." for place, faults in by_place.items()][:MAX_PROBLEMS]
        raise HomeError("\n".join(problems)) from None


def _place(parts: list[int | str]) -> str:
    """Returns an error's path as a prefix, such as `rules[0].tool: `."""
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:100]}" for part in parts).lstrip(".")
    return f"{place}: " if place else ""
