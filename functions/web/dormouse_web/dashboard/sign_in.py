"""Sessions and tokens. Both travel in a header and never in a cookie, so no other site can act with them."""

from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from pydantic import Field

from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import api_tokens, tickets
from dormouse.credentials.api_tokens import TOKENS, SignIn, Token, Tokens
from dormouse.storage import config_table
from dormouse_web.dashboard.route_io import Answer, ApiError, Fields, Json, Request, body_of

SESSION_SECONDS = 12 * 3600


class Ticket(Fields):
    ticket: str = Field(max_length=100)


class NewToken(Fields):
    name: str = Field(min_length=1, max_length=60, pattern=r"\S")
    days: int | None = Field(default=None, ge=1, le=3650)


def identify(event: APIGatewayProxyEventV2) -> Token:
    scheme, _, secret = event.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise ApiError(401, "Send the header Authorization: Bearer TOKEN. The dashboard makes tokens, under Access.")
    issued, owner_id = _standing()
    if token := issued.find(secret.strip(), owner_id):
        return token
    raise ApiError(401, "That token is unknown, expired or revoked.")


def begin(event: APIGatewayProxyEventV2) -> Answer:
    link = tickets.redeem(SignIn, body_of(event, Ticket).ticket)
    issued, owner_id = _standing()
    if link is None or link.owner_id != owner_id or link.at <= issued.revoked_at:
        raise ApiError(410, "This link was used, or has expired. Send /dashboard to the bot for a new one.")
    token, secret = api_tokens.issue("session", "Browser", link.owner_id, SESSION_SECONDS)
    return Answer(_shown(token) | {"token": secret}, 201)


def end(request: Request) -> Json:
    api_tokens.revoke(request.token.id, request.token.owner_id)
    return {}


def tokens(request: Request) -> Json:
    _require_session(request)
    live = config_table.read(Tokens, TOKENS).live(request.token.owner_id)
    return {"tokens": [_shown(each) | {"is_this": each == request.token} for each in live]}


def create(request: Request) -> Answer:
    _require_session(request)
    wanted = request.body(NewToken)
    lasts = wanted.days and wanted.days * 86_400
    try:
        token, secret = api_tokens.issue("token", wanted.name.strip(), request.token.owner_id, lasts)
    except api_tokens.TooManyError as error:
        raise ApiError(409, str(error)) from None
    return Answer(_shown(token) | {"token": secret}, 201)


def revoke(request: Request, id_: str) -> Json:
    if id_ not in [each["id"] for each in tokens(request)["tokens"]]:
        raise ApiError(404, "There is no such token.")
    api_tokens.revoke(id_, request.token.owner_id)
    return {}


def _require_session(request: Request) -> None:
    """Else a token that leaked could outlive its revocation in one that it made."""
    if request.token.kind != "session":
        raise ApiError(403, "Only a signed-in browser can manage tokens.")


def _standing() -> tuple[Tokens, int | None]:
    documents = config_table.Snapshot(TOKENS, ACCESS)
    return documents.read(Tokens, TOKENS), documents.read(Access, ACCESS).owner_id


def _shown(token: Token) -> Json:
    return {"id": token.id} | token.model_dump(include={"kind", "name", "created_at", "expires_at"})
