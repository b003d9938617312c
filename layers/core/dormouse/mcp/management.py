"""Sends requests to the `mcp_keeper` function, which lists MCP servers' tools and signs in to them."""

import random
import time
from contextlib import suppress
from typing import Any, Literal

from botocore.exceptions import ClientError
from pydantic import Field

from dormouse import clock
from dormouse.credentials.tickets import Ticket
from dormouse.identity import Conversation, Record
from dormouse.mcp import server_status
from dormouse.runtime import aws

KEEPER = "mcp_keeper"
KEEPER_SECONDS = 600
LINK_MINUTES = 15
CALLBACK = "/oauth/{issuer_hash}/callback"


class ManagementRequest(Record):
    """A request to `mcp_keeper`."""

    v: Literal[1] = 1
    kind: Literal["refresh", "connect", "callback", "expired", "disconnect", "disconnect_all", "cleanup"]
    """What to do.

    All but `disconnect_all` begin with a cleanup, which revokes the tokens of removed or changed servers.
    """
    servers: tuple[str, ...] = ()
    """The name of the one server that it is about. A refresh may have several, or none for all."""
    to: Conversation | None = None
    """The conversation to report the outcome to."""
    callback: str = Field(default="", repr=False)
    """The path and query that the provider sent the browser to."""
    challenge: dict[str, str] | None = None
    """The challenge that the server sent as it refused a token."""
    choices: dict[str, str] = Field(default_factory=dict)
    """A further row of buttons for the reply: each one's label, and the command that it sends."""


class ManagementResponse(Record):
    """`mcp_keeper`'s response to a request."""

    notices: tuple[str, ...] = ()
    """What became of any tokens that it deleted. The owner was told this in Telegram too."""


class SignIn(Ticket):
    """The ticket that the OAuth `state` of a sign-in link stands for."""

    stored_as = "dormouse.mcp.errands.SignIn"

    server: str
    to: Conversation


class BusyError(Exception):
    """The function did not run, because Lambda refused it until the deadline."""


class InactiveError(BusyError):
    """The function did not run, and Lambda is reactivating it."""


def start(request: ManagementRequest) -> None:
    """Sends `mcp_keeper` a request, without waiting for it."""
    aws.start_function(KEEPER, request.model_dump_json())


def refresh() -> list[server_status.ServerState]:
    """Asks every server for its tools, waits for that, and returns the servers' states.

    If `mcp_keeper` is busy, the request is queued and the old states are returned.
    """
    start_by = clock.now() + aws.REACTIVATION_SECONDS
    try:
        invoke(KEEPER, ManagementRequest(kind="refresh"), seconds=KEEPER_SECONDS + 10, start_by=start_by)
    except BusyError:
        start(ManagementRequest(kind="refresh"))
    return server_status.read()


def clean_up() -> tuple[str, ...]:
    """Revokes the tokens of removed or changed servers, and waits for that. Returns what to tell the owner."""
    with suppress(BusyError):
        reply = invoke(
            KEEPER, ManagementRequest(kind="cleanup"), seconds=KEEPER_SECONDS + 10, start_by=clock.now() + 30
        )
        if not reply.get("FunctionError"):
            return ManagementResponse.model_validate_json(reply["Payload"].read()).notices
    return ("The tokens of removed or changed MCP servers may not be revoked yet. The bot will try again.",)


def retry_due() -> None:
    """Starts a refresh of the servers that are due for another try, or else a cleanup if one is needed."""
    if due := tuple(each.name for each in server_status.read() if each.is_due):
        start(ManagementRequest(kind="refresh", servers=due))
    elif server_status.has_outdated_checks():
        start(ManagementRequest(kind="cleanup"))


def invoke(function: str, event: Record, *, seconds: int, start_by: float, **more: str) -> dict[str, Any]:
    """Invokes a function and waits for it. It runs once at most: only a request that Lambda refused is sent again."""
    code = ""
    while clock.now() < start_by:
        try:
            request = {"FunctionName": aws.function_name(function), "Payload": event.model_dump_json().encode()}
            return dict(aws.client("lambda", once_within=seconds).invoke(**request, **more))
        except ClientError as error:
            if (code := aws.error_code(error)) not in aws.NOT_YET:
                raise
        time.sleep(random.uniform(0.2, 0.6))
    raise InactiveError if code in aws.INACTIVE else BusyError
