"""The keeper's entry point. It does for the owner what is too slow for a command or a page, and calls no tool."""

from functools import partial
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.plugins import PLUGINS, McpServer, Plugins
from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.mcp import server_status
from dormouse.mcp.management import ManagementRequest, ManagementResponse
from dormouse.mcp.server_status import ServerCheck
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


async def _run(errand: ManagementRequest) -> ManagementResponse:
    to = errand.to or Conversation(chat_id=config_table.read(Access, ACCESS).owner_id or 0)
    notices: list[str] = []
    tell = partial(_tell, to, notices)
    if errand.kind == "disconnect_all":
        await cleanup.sign_out_of_all(tell)
    else:
        await cleanup.after_changes(tell)
        if errand.kind != "cleanup":
            await _answer(errand, to, tell)
    return ManagementResponse(notices=tuple(notices))


async def _tell(to: Conversation, notices: list[str], notice: str) -> None:
    """Says what became of some tokens. Telegram's failure must not hold up the others."""
    notices.append(notice)
    try:
        await bot.send(to, Piece(text=notice))
    except (RefusedError, UnavailableError) as error:
        logger.warning("Could not tell the owner what became of some tokens", notice=notice, reason=str(error))


async def _answer(errand: ManagementRequest, to: Conversation, tell: cleanup.Tell) -> None:
    if errand.kind == "refresh":
        await tool_refresh.refresh(errand.servers)
        pieces = _report(errand.servers) if errand.to else []
    elif server := config_table.read(Plugins, PLUGINS).server(errand.servers[0]):
        try:
            pieces = await _sign(errand, server, to, tell)
        except ServerError as error:
            pieces = split(f"I could not sign in to {server.name}: {transports.reason_of(error)}")
    else:
        pieces = split(f"There is no longer a server {errand.servers[0]}.")
    try:
        for piece in pieces:
            await bot.send(to, piece)
    except RefusedError as error:
        logger.warning("Telegram refused a message about an MCP server", reason=str(error))
        if any(button.url for piece in pieces for row in piece.buttons for button in row):
            await bot.send(to, Piece(text=f"Telegram does not accept the sign-in link of {errand.servers[0]}."))


async def _sign(errand: ManagementRequest, server: McpServer, to: Conversation, tell: cleanup.Tell) -> list[Piece]:
    match errand.kind:
        case "connect":
            return [await sign_in.link(server, to, await sign_in.challenge_of(server))]
        case "callback":
            warning = await sign_in.finish(server, errand.callback)
            await cleanup.after_changes(tell)  # It keeps the client's secret, and the server may just have gone.
            tool_refresh.note(server, lambda last: last.model_copy(update={"reminded_at": 0}))
            await tool_refresh.refresh([server.name])
            return _report([server.name], f"You are signed in. {warning}")
        case "disconnect" if not TokenStore(server.name).saved_tokens():
            await cleanup.sign_out(server.name, tell)
            await tool_refresh.refresh([server.name])
            return _report([server.name], "You were not signed in. ")
        case "disconnect":
            await cleanup.sign_out(server.name, tell)
            blank = ServerCheck(version=server.version, at=int(clock.now()), outcome="signed out")
            tool_refresh.note(server, lambda _: tool_refresh.signed_out(blank, server))
            return []
    opening = f"I tried to use {server.name}, and it wants you to sign in. "
    return [await sign_in.link(server, to, errand.challenge, opening)] if _is_time_to_remind(server) else []


def _is_time_to_remind(server: McpServer) -> bool:
    """A task that runs every few minutes must not send as many links."""
    is_time = False

    def edit(last: ServerCheck) -> ServerCheck:
        nonlocal is_time
        is_time = last.at - last.reminded_at >= REMIND_SECONDS
        return tool_refresh.signed_out(last, server).model_copy(update={"reminded_at": last.at} if is_time else {})

    tool_refresh.note(server, edit)
    return is_time


def _report(names: list[str] | tuple[str, ...], opening: str = "") -> list[Piece]:
    found = [each for each in server_status.read() if not names or each.name in names]
    lines = [line for each in found for line in (each.line, *(f"• {notice}" for notice in each.notices))]
    *pieces, last = split(opening + "\n".join(lines) or "There are no MCP servers.")
    rows = ({f"Connect {each.name}": f"/connect {each.name}"} for each in found if each.state == "signed out")
    return [*pieces, last.model_copy(update={"buttons": keyboard(rows)})]
