"""Sends requests to the `accounts` function, which tries a login and then stores the account."""

from typing import Literal

from pydantic import Field

from dormouse import clock
from dormouse.accounts.record import CalendarAccount, MailAccount, Server
from dormouse.i18n import tr
from dormouse.identity import Record
from dormouse.mcp import management

FUNCTION = "accounts"


class Request(Record):
    """What all requests to the function have."""

    v: Literal[1] = 1
    user_id: int
    language: str | None = None


class FindServers(Request):
    """Asks for the account that an address would be, with no login and nothing stored."""

    kind: Literal["find servers"] = "find servers"
    address: str
    imap: Server | None = None
    smtp: Server | None = None
    user: str = ""


class SaveAccount(Request):
    """Asks to try a login, and to store the account if that works. Never queue one: it holds the secret."""

    kind: Literal["save"] = "save"
    account: MailAccount | CalendarAccount = Field(discriminator="kind")
    secret: str = Field(repr=False)


class Response(Record):
    """The function's answer."""

    account: MailAccount | CalendarAccount | None = None
    problem: str = ""
    """Why there is no account, in the request's language."""
    is_login_refused: bool = False


def ask(request: Request, *, seconds: int, start_within: float) -> Response:
    """Invokes the function, and waits for its answer."""
    try:
        reply = management.invoke(FUNCTION, request, seconds=seconds, start_by=clock.now() + start_within)
    except management.BusyError:
        return Response(problem=tr("AWS did not start the check. Try again in a minute."))
    if reply.get("FunctionError"):
        return Response(problem=tr("The check failed with an internal error. Try again in a minute."))
    return Response.model_validate_json(reply["Payload"].read())
