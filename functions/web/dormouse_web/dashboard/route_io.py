"""What a route is given, and how it refuses."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from pydantic import BaseModel, ConfigDict, ValidationError

from dormouse.configuration.owner import as_caller
from dormouse.credentials.api_tokens import Token
from dormouse.identity import Caller
from dormouse.text import shorten

MAX_BODY_BYTES = 250_000
MAX_SCOPES = 100

Json = dict[str, Any]


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Fields(BaseModel):
    """A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


F = TypeVar("F", bound=Fields)


@dataclass(frozen=True)
class Answer:
    """For a route that has more to say than 200 and a body."""

    body: Json
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    event: APIGatewayProxyEventV2
    token: Token

    @property
    def owner(self) -> Caller:
        return as_caller(self.token.owner_id)

    def query(self, kind: type[F]) -> F:
        return _checked(lambda: kind.model_validate(self.event.query_string_parameters or {}))

    def body(self, kind: type[F]) -> F:
        return body_of(self.event, kind)


def body_of(event: APIGatewayProxyEventV2, kind: type[F]) -> F:
    """Whatever its content type, since `curl -d` calls JSON a form."""
    data = (
        base64.b64decode(event.body or "") if event.is_base64_encoded else (event.body or "").encode(errors="replace")
    )
    if len(data) > MAX_BODY_BYTES:
        raise ApiError(413, f"A request's body can have {MAX_BODY_BYTES:,} bytes.")
    return _checked(lambda: kind.model_validate_json(data.removeprefix(b"\xef\xbb\xbf") or b"{}", strict=True))


def _checked(parse: Callable[[], F]) -> F:
    try:
        return parse()
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, each['loc'])) or 'body'}: {each['msg']}." for each in error.errors()[:5]]
        raise ApiError(400, shorten(" ".join(faults), 1000)) from None
