"""/mcp, /connect and /disconnect. Whatever needs a server's answer is left to the keeper, which then replies."""

import re

from dormouse.configuration.plugins import MAX_SERVER_NAME, MAX_SERVERS, PLUGINS, SERVER_NAME, McpServer, Plugins
from dormouse.credentials.redaction import MARK
from dormouse.mcp import management, presets, server_status
from dormouse.mcp.management import ManagementRequest
from dormouse.mcp.presets import PRESETS
from dormouse.policy import links
from dormouse.storage import config_table
from dormouse.text import shorten
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

HOW = (
    f"/mcp add NAME adds one of {', '.join(PRESETS)}; /mcp add NAME URL adds any other. "
    "/mcp refresh asks for their tools again, and /mcp remove NAME removes one."
)
MAX_URL = 500


def mcp(order: CommandRequest) -> CommandReply | str:
    order.require_private()
    match order.argument.split():
        case []:
            return _overview()
        case ["refresh", *names]:
            management.start(
                ManagementRequest(kind="refresh", servers=tuple(_find(name).name for name in names), to=order.here)
            )
            return "I am asking for the tools. A server that must be downloaded takes a minute."
        case ["add", name, *url] if len(url) <= 1:
            _add(name, *url)
            management.start(ManagementRequest(kind="refresh", servers=(name,), to=order.here))
            return CommandReply("")
        case ["remove" | "rm", name]:
            _find(name)
            config_table.change(
                Plugins, PLUGINS, lambda old: _with(old, [each for each in old.mcps if each.name != name])
            )
            management.start(ManagementRequest(kind="cleanup", to=order.here))
            return f"I removed {name}."
    raise UsageError(HOW)


def connect(order: CommandRequest) -> CommandReply:
    order.require_private()
    if not order.argument:
        plugins = config_table.read(Plugins, PLUGINS)
        ready = [each.name for each in plugins.mcps if each.enabled and each.signs_in]
        new = [name for name, each in PRESETS.items() if "headers" not in each and not plugins.server(name)]
        return CommandReply(
            "Send /connect NAME, or choose:", tuple({name: f"/connect {name}"} for name in (*ready, *new))
        )
    if order.argument in PRESETS and config_table.read(Plugins, PLUGINS).server(order.argument) is None:
        _add(order.argument)
    server = _find(order.argument)
    if not server.enabled:
        raise UsageError(f"plugins.json does not enable {server.name}.")
    # For one that takes a key, the report says whether that is set and accepted.
    management.start(
        ManagementRequest(kind="connect" if server.signs_in else "refresh", servers=(server.name,), to=order.here)
    )
    return CommandReply("" if server.signs_in else f"{server.name} is set up with no sign-in. I am checking it.")


def disconnect(order: CommandRequest) -> CommandReply:
    order.require_private()
    if not (server := _find(order.argument)).signs_in:
        raise UsageError(f"{server.name} is set up with no sign-in. /mcp remove {server.name} removes it.")
    management.start(ManagementRequest(kind="disconnect", servers=(server.name,), to=order.here))
    return CommandReply("")


def _overview() -> CommandReply:
    found = server_status.read()
    rows = [{f"Connect {each.name}": f"/connect {each.name}"} for each in found if each.state == "signed out"]
    text = "\n\n".join([*([each.paragraph for each in found] or ["There are no MCP servers."]), HOW])
    return CommandReply(text, (*rows, {"Refresh": "/mcp refresh"} if found else {}))


def _find(name: str) -> McpServer:
    plugins = config_table.read(Plugins, PLUGINS)
    if (server := plugins.server(name)) is None:
        wrong = f"There is no server “{shorten(name, 40)}”." if name else "Name a server."
        names = ", ".join(each.name for each in plugins.mcps)
        raise UsageError(f"{wrong} The servers are: {names}." if names else f"{wrong} /mcp add NAME URL adds one.")
    return server


def _add(name: str, url: str | None = None) -> None:
    if url is None and name not in PRESETS:
        raise UsageError(HOW)
    if len(name) > MAX_SERVER_NAME or not re.fullmatch(SERVER_NAME, name):
        raise UsageError(f"A server's name is up to {MAX_SERVER_NAME} letters and digits, with - or _ between them.")
    if url and (MARK in url or "${" in url):
        raise UsageError("An address with a key in it belongs in plugins.json, with ${NAME} in the key's place.")
    if url and (len(url) > MAX_URL or not url.startswith(("https://", "http://")) or links.host_of(url) is None):
        raise UsageError(f"Give an address that begins with https://, of {MAX_URL} characters at most.")
    given = {"url": url, "type": "sse" if url.rstrip("/").endswith("/sse") else "http"} if url else PRESETS[name]
    server = McpServer.model_validate(presets.entry(name, given))

    def add(old: Plugins) -> Plugins:
        if old.server(name) == server:  # Lambda may run a command again.
            return old
        if old.server(name):
            raise UsageError(f"There is a server {name} already. /mcp remove {name} removes it.")
        if len(old.mcps) >= MAX_SERVERS:
            raise UsageError(f"There are {MAX_SERVERS} servers already. Remove one first.")
        return _with(old, [*old.mcps, server])

    config_table.change(Plugins, PLUGINS, add)


def _with(plugins: Plugins, servers: list[McpServer]) -> Plugins:
    return plugins.model_copy(update={"mcps": tuple(servers)})
