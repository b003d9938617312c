"""The request, response and error types of the dashboard's routes."""

import base64
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from pydantic import BaseModel, ConfigDict, ValidationError

from dormouse.configuration.owner import as_caller
from dormouse.credentials.api_tokens import Token
from dormouse.formats import field_errors, text_encoding
from dormouse.identity import Caller
from dormouse.text import shorten

MAX_BODY_BYTES = 250_000
MAX_SCOPES = 100

Json = dict[str, Any]


class ApiError(Exception):
    """A refusal of a request, with the HTTP status and the message to answer with."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Fields(BaseModel):
    """The base of the models of queries and bodies. A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


F = TypeVar("F", bound=Fields)


@dataclass(frozen=True)
class ApiResponse:
    """A response with its own status or headers. A route that needs only 200 and a body returns the body."""

    body: Json
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    """An authenticated request: the HTTP event, and the token that it carried."""

    event: APIGatewayProxyEventV2
    token: Token

    @property
    def owner(self) -> Caller:
        return as_caller(self.token.owner_id)

    def query(self, kind: type[F]) -> F:
        return _checked(kind, lambda: kind.model_validate(self.event.query_string_parameters or {}))

    def body(self, kind: type[F]) -> F:
        return body_of(self.event, kind)


def body_of(event: APIGatewayProxyEventV2, kind: type[F]) -> F:
    """Parses and validates a JSON body, whatever its content type, since `curl -d` calls JSON a form."""
    data = (
        base64.b64decode(event.body or "") if event.is_base64_encoded else (event.body or "").encode(errors="replace")
    )
    if len(data) > MAX_BODY_BYTES:
        raise ApiError(413, f"A request's body can have {MAX_BODY_BYTES:,} bytes.")
    try:
        text, _ = text_encoding.decode(data, "utf-8", "strict")
    except UnicodeError:
        raise ApiError(400, "The body is not UTF-8 text.") from None
    return _checked(kind, lambda: kind.model_validate_json(text or "{}", strict=True))


def _checked(kind: type[F], parse: Callable[[], F]) -> F:
    """Runs a parser, and turns its validation errors into a 400 that names the fields."""
    try:
        return parse()
    except ValidationError as error:
        problems = " ".join(_in_words(kind, each) for each in error.errors()[:5])
        raise ApiError(400, shorten(problems, 1000)) from None


def _in_words(kind: type[Fields], problem: Mapping[str, Any]) -> str:
    """Says what is wrong with a field. One that has a pattern says in its description what that takes."""
    name = ".".join(map(str, problem["loc"])) or "body"
    if problem["type"] == "string_pattern_mismatch":
        return f"{name}: {kind.model_fields[name].description}."
    return f"{name}: {field_errors.in_words(problem)}."
