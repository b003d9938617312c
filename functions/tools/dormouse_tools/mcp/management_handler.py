"""The entry point of the MCP management function (`mcp_keeper`).

It lists servers' tools, signs in and out, and cleans up: work for the owner that is too slow for a command or a page.
It calls no tool.
"""

from functools import partial
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse import clock, i18n
from dormouse.configuration import contacts
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.plugins import PLUGINS, McpServer, Plugins
from dormouse.i18n import tr
from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.mcp import server_status
from dormouse.mcp.management import ManagementRequest, ManagementResponse
from dormouse.mcp.server_status import ServerCheck
from dormouse.policy import connections
from dormouse.runtime import env_vars, event_loop
from dormouse.storage import config_table
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Piece, keyboard, split
from dormouse_tools.mcp import cleanup, sign_in, tool_refresh, transports
from dormouse_tools.mcp.tokens import TokenStore
from dormouse_tools.mcp.wire import ServerError

REMIND_SECONDS = 12 * 3600


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    env_vars.require(env_vars.API_URL, env_vars.BUCKET, env_vars.TELEGRAM_API_URL, env_vars.table("signins"))
    if "warm" in event:
        return {}
    return event_loop.run(_run(ManagementRequest.model_validate(event))).model_dump()


async def _run(request: ManagementRequest) -> ManagementResponse:
    owner_id = config_table.read(Access, ACCESS).owner_id or 0
    to = request.to or Conversation(chat_id=owner_id)
    notices: list[str] = []
    notify = partial(_notify, to, notices)
    with i18n.language(contacts.language_of(owner_id)):
        if request.kind == "disconnect_all":
            await cleanup.sign_out_of_all(notify)
        else:
            await cleanup.after_changes(notify)
            if request.kind != "cleanup":
                await _handle_and_reply(request, to, notify)
    return ManagementResponse(notices=tuple(notices))


async def _notify(to: Conversation, notices: list[str], notice: str) -> None:
    """Tells the owner what became of some tokens, and adds that to `notices`.

    A failure of Telegram is only logged, so that it does not hold up the other servers.
    """
    notices.append(notice)
    try:
        await bot.send(to, Piece(text=notice))
    except (RefusedError, UnavailableError) as error:
        logger.warning("Could not tell the owner what became of some tokens", notice=notice, reason=str(error))


async def _handle_and_reply(request: ManagementRequest, to: Conversation, notify: cleanup.Notify) -> None:
    """Carries out a refresh or a sign-in step, and sends the outcome to the chat."""
    if request.kind == "refresh":
        await tool_refresh.refresh(request.servers)
        pieces = _status_messages(request.servers) if request.to else []
    elif server := config_table.read(Plugins, PLUGINS).server(request.servers[0]):
        try:
            pieces = await _sign_in_or_out(request, server, to, notify)
        except ServerError as error:
            pieces = split(
                tr("I could not sign in to {name}: {reason}", name=server.name, reason=transports.reason_of(error))
            )
    else:
        pieces = split(tr("There is no longer a server {name}.", name=request.servers[0]))
    if pieces:
        pieces[-1] = pieces[-1].model_copy(update={"buttons": pieces[-1].buttons + keyboard([request.choices])})
    try:
        for piece in pieces:
            await bot.send(to, piece)
    except RefusedError as error:
        logger.warning("Telegram refused a message about an MCP server", reason=str(error))
        if any(button.url for piece in pieces for row in piece.buttons for button in row):
            await bot.send(
                to, Piece(text=tr("Telegram does not accept the sign-in link of {name}.", name=request.servers[0]))
            )


async def _sign_in_or_out(
    request: ManagementRequest, server: McpServer, to: Conversation, notify: cleanup.Notify
) -> list[Piece]:
    """Carries out a connect, callback, disconnect or expired request, and returns the messages to send."""
    match request.kind:
        case "connect":
            return [await sign_in.link(server, to, await sign_in.challenge_of(server))]
        case "callback":
            warning = await sign_in.finish(server, request.callback)
            await cleanup.after_changes(notify)  # Saves the client's secret, or revokes if the server is gone.
            tool_refresh.update_check(server, lambda last: last.model_copy(update={"reminded_at": 0}))
            await tool_refresh.refresh([server.name])
            return _status_messages([server.name], tr("You are signed in.") + f" {warning}")
        case "disconnect" if not TokenStore(server.name).saved_tokens():
            await cleanup.sign_out(server.name, notify)
            await tool_refresh.refresh([server.name])
            return _status_messages([server.name], tr("You were not signed in.") + " ")
        case "disconnect":
            await cleanup.sign_out(server.name, notify)
            blank = ServerCheck(version=server.version, at=int(clock.now()), outcome="signed out")
            tool_refresh.update_check(server, lambda _: tool_refresh.signed_out(blank, server))
            return []
    prefix = tr("I tried to use {name}, and it wants you to sign in.", name=server.name) + " "
    return [await sign_in.link(server, to, request.challenge, prefix)] if _is_time_to_remind(server) else []


def _is_time_to_remind(server: McpServer) -> bool:
    """Records that the server is signed out, and returns whether another sign-in link is due.

    A task that runs every few minutes must not send as many links.
    """
    is_time = False

    def edit(last: ServerCheck) -> ServerCheck:
        nonlocal is_time
        is_time = last.at - last.reminded_at >= REMIND_SECONDS
        return tool_refresh.signed_out(last, server).model_copy(update={"reminded_at": last.at} if is_time else {})

    tool_refresh.update_check(server, edit)
    return is_time


def _status_messages(names: list[str] | tuple[str, ...], prefix: str = "") -> list[Piece]:
    """Returns messages with the status of the named servers, or of all.

    One that is signed out gets a button. One that is ready gets the choices of when it asks, until one is made.
    """
    states = [each for each in server_status.read() if not names or each.name in names]
    lines = [line for each in states for line in (each.line, *(f"• {notice}" for notice in each.notices))]
    undecided = [
        each.name for each in states if each.state == "ready" and not (each.server.permission or each.server.trusted)
    ]
    *pieces, last = split(prefix + "\n".join(lines) or tr("There are no MCP servers."))
    rows = (*server_status.connect_buttons(states), *connections.choices(undecided))
    return [*pieces, last.model_copy(update={"buttons": keyboard(rows)})]
