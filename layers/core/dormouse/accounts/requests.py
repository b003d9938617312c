"""Sends requests to the `accounts` function, which tries a login and then stores the account."""

from typing import Literal

from pydantic import Field

from dormouse import clock
from dormouse.accounts.record import CalendarAccount, MailAccount, Server
from dormouse.i18n import tr
from dormouse.identity import Conversation, Record
from dormouse.mcp import management
from dormouse.runtime import aws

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


class Connect(Request):
    """Asks to answer /connect in the chat, with a form or a sign-in. Nobody waits for it."""

    kind: Literal["connect"] = "connect"
    command_id: str
    to: Conversation
    wanted: Literal["mail", "calendar", "link"]
    address: str = ""
    """The mail address, whose provider may also have the calendar."""
    url: str = ""
    """The address of a CalDAV server."""
    provider: str = ""
    """The key of the provider whose iCal link is wanted."""
    imap: Server | None = None
    smtp: Server | None = None
    user: str = ""


class SubmitForm(Record):
    """What a person entered in an account's form. Never queue one: it holds the secret."""

    v: Literal[1] = 1
    kind: Literal["submit"] = "submit"
    language: str | None = None
    token: str = Field(repr=False)
    secret: str = Field(repr=False)
    user: str = ""
    with_calendar: bool = False


class Response(Record):
    """The function's answer."""

    account: MailAccount | CalendarAccount | None = None
    problem: str = ""
    """Why there is no account, in the request's language."""
    is_login_refused: bool = False
    is_certificate_refused: bool = False
    is_form_closed: bool = False
    """Whether a form takes no further attempt."""


def start(request: Connect) -> None:
    aws.start_function(FUNCTION, request.model_dump_json())


def ask(request: Request | SubmitForm, *, seconds: int, start_within: float) -> Response:
    """Invokes the function, and waits for its answer."""
    try:
        reply = management.invoke(FUNCTION, request, seconds=seconds, start_by=clock.now() + start_within)
    except management.BusyError:
        return Response(problem=tr("AWS did not start the check. Try again in a minute."))
    if reply.get("FunctionError"):
        return Response(problem=tr("The check failed with an internal error. Try again in a minute."))
    return Response.model_validate_json(reply["Payload"].read())
