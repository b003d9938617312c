"""What the keeper is asked to do: it is the function that lists servers' tools and signs in to them."""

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
    v: Literal[1] = 1
    kind: Literal["refresh", "connect", "callback", "expired", "disconnect", "disconnect_all", "cleanup"]
    """All but `disconnect_all` begin with a cleanup: the tokens of removed or changed servers are revoked."""
    servers: tuple[str, ...] = ()
    """One name. A refresh may have several, or none for all."""
    to: Conversation | None = None
    """Where to say what came of it."""
    callback: str = Field(default="", repr=False)
    """The path and query that the provider sent the browser to."""
    challenge: dict[str, str] | None = None
    """What the server said as it refused a token."""


class ManagementResponse(Record):
    """What the keeper returns."""

    notices: tuple[str, ...] = ()
    """What became of any tokens that it deleted. The owner was told this in Telegram too."""


class SignIn(Ticket):
    """What the `state` of a sign-in link stands for."""

    stored_as = "dormouse.mcp.errands.SignIn"

    server: str
    to: Conversation


class BusyError(Exception):
    """The function did not run."""


class InactiveError(BusyError):
    """The function did not run, and Lambda is reactivating it."""


def start(errand: ManagementRequest) -> None:
    aws.start_function(KEEPER, errand.model_dump_json())


def refresh() -> list[server_status.ServerState]:
    """Ask every server for its tools now, and wait for that."""
    start_by = clock.now() + aws.REACTIVATION_SECONDS
    try:
        invoke(KEEPER, ManagementRequest(kind="refresh"), seconds=KEEPER_SECONDS + 10, start_by=start_by)
    except BusyError:
        start(ManagementRequest(kind="refresh"))
    return server_status.read()


def clean_up() -> tuple[str, ...]:
    """Revoke the tokens of servers that were removed or changed, and wait for that. Returns what to tell the owner."""
    with suppress(BusyError):
        reply = invoke(
            KEEPER, ManagementRequest(kind="cleanup"), seconds=KEEPER_SECONDS + 10, start_by=clock.now() + 30
        )
        if not reply.get("FunctionError"):
            return ManagementResponse.model_validate_json(reply["Payload"].read()).notices
    return ("The tokens of removed or changed MCP servers may not be revoked yet. The bot will try again.",)


def retry_due() -> None:
    if due := tuple(each.name for each in server_status.read() if each.is_due):
        start(ManagementRequest(kind="refresh", servers=due))
    elif server_status.has_outdated_checks():
        start(ManagementRequest(kind="cleanup"))


def invoke(function: str, event: Record, *, seconds: int, start_by: float, **more: str) -> dict[str, Any]:
    """It runs once at most: only a request that Lambda refused is sent again."""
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
