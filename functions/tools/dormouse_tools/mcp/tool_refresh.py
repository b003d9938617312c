"""Asking servers for their tools, and storing what came of it."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import nullcontext

from dormouse import clock
from dormouse.configuration.plugins import PLUGINS, McpServer, Plugins
from dormouse.log import logger
from dormouse.mcp import listing
from dormouse.mcp.management import KEEPER_SECONDS
from dormouse.mcp.server_status import CHECKS, Outcome, ServerCheck, ServerChecks
from dormouse.storage import config_table
from dormouse_tools.mcp import tool_conversion, transports
from dormouse_tools.mcp.session import NOT_MCP
from dormouse_tools.mcp.wire import ServerError, ServerRequest, SignedOutError, UnsetError

STDIO_AT_ONCE = 2  # Each takes one of a new account's ten executions.


async def refresh(names: Collection[str] = ()) -> None:
    """All that are enabled, unless some are named. One that there is no time for is left to the sweep."""
    plugins, ends_at, room = (
        config_table.read(Plugins, PLUGINS),
        clock.now() + KEEPER_SECONDS,
        asyncio.Semaphore(STDIO_AT_ONCE),
    )

    async def one(server: McpServer) -> None:
        async with room if server.type == "stdio" else nullcontext():
            if clock.now() + server.longest_call < ends_at:
                await _check(server)

    await asyncio.gather(*(one(each) for each in plugins.mcps if each.enabled and (not names or each.name in names)))


def note(server: McpServer, edit: Callable[[ServerCheck], ServerCheck]) -> None:
    """`edit` gets the last check of the server with these settings, or a blank one."""

    def change(old: ServerChecks) -> ServerChecks:
        last = old.of(server) or ServerCheck(version=server.version, at=0, outcome="down")
        new = edit(last.model_copy(update={"at": int(clock.now())}))
        variables = {*server.variables, *old.servers.get(server.name, last).variables}
        return ServerChecks(
            servers=old.servers | {server.name: new.model_copy(update={"variables": tuple(sorted(variables))})}
        )

    now = config_table.read(Plugins, PLUGINS).server(server.name)
    if now and now.version == server.version:  # A later push may have overtaken this.
        config_table.change(ServerChecks, CHECKS, change)


def signed_out(last: ServerCheck, server: McpServer) -> ServerCheck:
    """Its tools stay: the prompt does not change, and a call of one brings the owner a link."""
    reason = str(SignedOutError(server.name, None))
    return last.model_copy(update={"outcome": "signed out", "reason": reason, "failures": 0})


async def _check(server: McpServer) -> None:
    outcome: Outcome = "down"
    try:
        answer = await transports.ask(server, ServerRequest(kind="tools", seconds=server.timeout_secs))
        if not isinstance(tools := answer.get("tools"), list):
            raise ServerError(NOT_MCP)
        adapted = tool_conversion.adapt(server, tools)
        ready = ServerCheck(
            version=server.version,
            at=int(clock.now()),
            outcome="ready",
            listing=listing.store(server.name, adapted.listing),
            tools=len(adapted.listing.tools),
            has_resources=answer.get("has_resources") is True,
            notices=adapted.notices,
        )
        note(server, lambda last: ready.model_copy(update={"reminded_at": last.reminded_at}))
        return
    except SignedOutError:
        note(server, lambda last: signed_out(last, server))
        return
    except ServerError as error:
        outcome, reason = "unset" if isinstance(error, UnsetError) else "down", transports.reason_of(error)
    except Exception as error:
        logger.exception("Listing a server's tools failed", server=server.name)
        reason = f"listing its tools failed on our side ({type(error).__name__})."
    note(
        server,
        lambda last: ServerCheck(
            version=last.version, at=last.at, outcome=outcome, reason=reason, failures=last.failures + 1
        ),
    )
