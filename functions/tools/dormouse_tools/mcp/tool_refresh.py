"""Asks MCP servers for their tools, and stores each one's list and status."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import nullcontext

from dormouse import clock
from dormouse.configuration.plugins import PLUGINS, McpServer, Plugins
from dormouse.i18n import tr
from dormouse.log import logger
from dormouse.mcp import listing
from dormouse.mcp.management import KEEPER_SECONDS
from dormouse.mcp.server_status import CHECKS, Outcome, ServerCheck, ServerChecks
from dormouse.storage import config_table
from dormouse_tools.mcp import tool_conversion, transports
from dormouse_tools.mcp.session import NOT_MCP
from dormouse_tools.mcp.wire import ServerError, ServerRequest, SignedOutError, UnsetVariableError

STDIO_AT_ONCE = 2  # Each takes one of a new AWS account's ten concurrent executions.


async def refresh(names: Collection[str] = ()) -> None:
    """Checks the enabled servers among those named, or all enabled ones.

    One that there is no time for is left to the sweep.
    """
    plugins = config_table.read(Plugins, PLUGINS)
    ends_at = clock.now() + KEEPER_SECONDS
    stdio_slots = asyncio.Semaphore(STDIO_AT_ONCE)

    async def check_if_time_allows(server: McpServer) -> None:
        async with stdio_slots if server.type == "stdio" else nullcontext():
            if clock.now() + server.longest_call < ends_at:
                await _check(server)

    await asyncio.gather(
        *(check_if_time_allows(each) for each in plugins.mcps if each.enabled and (not names or each.name in names))
    )


def update_check(server: McpServer, edit: Callable[[ServerCheck], ServerCheck]) -> None:
    """Stores what `edit` makes of the server's last check, unless its settings have changed meanwhile.

    `edit` gets the last check made with these settings, or a blank one, stamped with the present time.
    """

    def change(old: ServerChecks) -> ServerChecks:
        last = old.of(server) or ServerCheck(version=server.version, at=0, outcome="down")
        new = edit(last.model_copy(update={"at": int(clock.now())}))
        variables = {*server.variables, *old.servers.get(server.name, last).variables}
        return ServerChecks(
            servers=old.servers | {server.name: new.model_copy(update={"variables": tuple(sorted(variables))})}
        )

    current = config_table.read(Plugins, PLUGINS).server(server.name)
    if current and current.version == server.version:  # A later push may have changed its settings.
        config_table.change(ServerChecks, CHECKS, change)


def signed_out(last: ServerCheck, server: McpServer) -> ServerCheck:
    """Returns the check with the outcome "signed out".

    The server's tools stay: the prompt does not change, and a call of one brings the owner a link.
    """
    reason = str(SignedOutError(server.name, None))
    return last.model_copy(update={"outcome": "signed out", "reason": reason, "failures": 0})


async def _check(server: McpServer) -> None:
    """Lists one server's tools, and stores them or the failure."""
    outcome: Outcome = "down"
    try:
        answer = await transports.send(server, ServerRequest(kind="tools", seconds=server.timeout_secs))
        if not isinstance(tools := answer.get("tools"), list):
            raise ServerError(tr(NOT_MCP))
        converted = tool_conversion.convert_tools(server, tools)
        ready = ServerCheck(
            version=server.version,
            at=int(clock.now()),
            outcome="ready",
            listing=listing.store(server.name, converted.listing),
            tools=len(converted.listing.tools),
            has_resources=answer.get("has_resources") is True,
            notices=converted.notices,
        )
        update_check(server, lambda last: ready.model_copy(update={"reminded_at": last.reminded_at}))
        return
    except SignedOutError:
        update_check(server, lambda last: signed_out(last, server))
        return
    except ServerError as error:
        outcome = "unset" if isinstance(error, UnsetVariableError) else "down"
        reason = transports.reason_of(error)
    except Exception as error:
        logger.exception("Listing a server's tools failed", server=server.name)
        reason = tr("listing its tools failed on our side ({error}).", error=type(error).__name__)
    update_check(
        server,
        lambda last: ServerCheck(
            version=last.version, at=last.at, outcome=outcome, reason=reason, failures=last.failures + 1
        ),
    )
