"""Authenticates requests, and holds the routes for browser sessions and API tokens.

Both travel in a header and never in a cookie, so no other site can act with them.
"""

from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from pydantic import Field

from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import api_tokens, tickets
from dormouse.credentials.api_tokens import TOKENS, SignIn, Token, Tokens
from dormouse.storage import config_table
from dormouse_web.dashboard.route_io import ApiError, ApiResponse, Fields, Json, Request, body_of

SESSION_SECONDS = 12 * 3600


class SignInBody(Fields):
    """The body that signs in, with the ticket from a /dashboard link."""

    ticket: str = Field(max_length=100)


class NewTokenBody(Fields):
    """The body that creates an API token. Without `days`, it never expires."""

    name: str = Field(min_length=1, max_length=60, pattern=r"\S", description="it cannot be empty")
    days: int | None = Field(default=None, ge=1, le=3650)


def authenticate(event: APIGatewayProxyEventV2) -> Token:
    """Returns the valid token that a request carries, or refuses with 401."""
    scheme, _, secret = event.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise ApiError(401, "Send the header Authorization: Bearer TOKEN. The dashboard makes tokens, under Access.")
    issued, owner_id = _read_tokens_and_owner()
    if token := issued.find(secret.strip(), owner_id):
        return token
    raise ApiError(401, "That token is unknown, expired or revoked.")


def start_session(event: APIGatewayProxyEventV2) -> ApiResponse:
    """Exchanges the ticket of a sign-in link for a browser session."""
    link = tickets.redeem(SignIn, body_of(event, SignInBody).ticket)
    issued, owner_id = _read_tokens_and_owner()
    if link is None or link.owner_id != owner_id or link.at <= issued.revoked_at:
        raise ApiError(410, "This link was used, or has expired. Send /dashboard to the bot for a new one.")
    token, secret = api_tokens.issue("session", "Browser", link.owner_id, SESSION_SECONDS)
    return ApiResponse(_to_json(token) | {"token": secret}, 201)


def end_session(request: Request) -> Json:
    """Revokes the token that the request carries."""
    api_tokens.revoke(request.token.id, request.token.owner_id)
    return {}


def tokens(request: Request) -> Json:
    _require_session(request)
    live = config_table.read(Tokens, TOKENS).live(request.token.owner_id)
    return {"tokens": [_to_json(each) | {"is_this": each == request.token} for each in live]}


def create(request: Request) -> ApiResponse:
    _require_session(request)
    wanted = request.body(NewTokenBody)
    lasts = wanted.days and wanted.days * 86_400
    try:
        token, secret = api_tokens.issue("token", wanted.name.strip(), request.token.owner_id, lasts)
    except api_tokens.TooManyError as error:
        raise ApiError(409, str(error)) from None
    return ApiResponse(_to_json(token) | {"token": secret}, 201)


def revoke(request: Request, id_: str) -> Json:
    if id_ not in [each["id"] for each in tokens(request)["tokens"]]:
        raise ApiError(404, "There is no such token.")
    api_tokens.revoke(id_, request.token.owner_id)
    return {}


def _require_session(request: Request) -> None:
    """Refuses anything but a browser session.

    Otherwise an API token that leaked could outlive its revocation in one that it made.
    """
    if request.token.kind != "session":
        raise ApiError(403, "Only a signed-in browser can manage tokens.")


def _read_tokens_and_owner() -> tuple[Tokens, int | None]:
    documents = config_table.Snapshot(TOKENS, ACCESS)
    return documents.read(Tokens, TOKENS), documents.read(Access, ACCESS).owner_id


def _to_json(token: Token) -> Json:
    return {"id": token.id} | token.model_dump(include={"kind", "name", "created_at", "expires_at"})
