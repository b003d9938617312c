"""/mcp, /connect and /disconnect: manage MCP servers.

Whatever needs a server's answer is left to the `mcp_keeper` function, which then replies.
"""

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

USAGE = (
    f"/mcp add NAME adds one of {', '.join(PRESETS)}; /mcp add NAME URL adds any other. "
    "/mcp refresh asks for their tools again, and /mcp remove NAME removes one."
)
MAX_URL = 500


def mcp(request: CommandRequest) -> CommandReply | str:
    request.require_private()
    match request.argument.split():
        case []:
            return _overview()
        case ["refresh", *names]:
            management.start(
                ManagementRequest(
                    kind="refresh", servers=tuple(_find(name).name for name in names), to=request.conversation
                )
            )
            return "I am asking for the tools. A server that must be downloaded takes a minute."
        case ["add", name, *url] if len(url) <= 1:
            _add(name, *url)
            management.start(ManagementRequest(kind="refresh", servers=(name,), to=request.conversation))
            return CommandReply("")
        case ["remove" | "rm", name]:
            _find(name)
            config_table.change(
                Plugins, PLUGINS, lambda old: _with_servers(old, [each for each in old.mcps if each.name != name])
            )
            management.start(ManagementRequest(kind="cleanup", to=request.conversation))
            return f"I removed {name}."
    raise UsageError(USAGE)


def connect(request: CommandRequest) -> CommandReply:
    request.require_private()
    if not request.argument:
        plugins = config_table.read(Plugins, PLUGINS)
        ready = [each.name for each in plugins.mcps if each.enabled and each.signs_in]
        new = [name for name, each in PRESETS.items() if "headers" not in each and not plugins.server(name)]
        return CommandReply(
            "Send /connect NAME, or choose:", tuple({name: f"/connect {name}"} for name in (*ready, *new))
        )
    if request.argument in PRESETS and config_table.read(Plugins, PLUGINS).server(request.argument) is None:
        _add(request.argument)
    server = _find(request.argument)
    if not server.enabled:
        raise UsageError(f"plugins.json does not enable {server.name}.")
    # For one that takes a key, the report says whether that is set and accepted.
    management.start(
        ManagementRequest(
            kind="connect" if server.signs_in else "refresh", servers=(server.name,), to=request.conversation
        )
    )
    return CommandReply("" if server.signs_in else f"{server.name} is set up with no sign-in. I am checking it.")


def disconnect(request: CommandRequest) -> CommandReply:
    request.require_private()
    if not (server := _find(request.argument)).signs_in:
        raise UsageError(f"{server.name} is set up with no sign-in. /mcp remove {server.name} removes it.")
    management.start(ManagementRequest(kind="disconnect", servers=(server.name,), to=request.conversation))
    return CommandReply("")


def _overview() -> CommandReply:
    statuses = server_status.read()
    rows = [{f"Connect {each.name}": f"/connect {each.name}"} for each in statuses if each.state == "signed out"]
    text = "\n\n".join([*([each.paragraph for each in statuses] or ["There are no MCP servers."]), USAGE])
    return CommandReply(text, (*rows, {"Refresh": "/mcp refresh"} if statuses else {}))


def _find(name: str) -> McpServer:
    plugins = config_table.read(Plugins, PLUGINS)
    if (server := plugins.server(name)) is None:
        problem = f"There is no server “{shorten(name, 40)}”." if name else "Name a server."
        names = ", ".join(each.name for each in plugins.mcps)
        raise UsageError(f"{problem} The servers are: {names}." if names else f"{problem} /mcp add NAME URL adds one.")
    return server


def _add(name: str, url: str | None = None) -> None:
    if url is None and name not in PRESETS:
        raise UsageError(USAGE)
    if len(name) > MAX_SERVER_NAME or not re.fullmatch(SERVER_NAME, name):
        raise UsageError(f"A server's name is up to {MAX_SERVER_NAME} letters and digits, with - or _ between them.")
    if url and (MARK in url or "${" in url):
        raise UsageError("An address with a key in it belongs in plugins.json, with ${NAME} in the key's place.")
    if url and (len(url) > MAX_URL or not url.startswith(("https://", "http://")) or links.host_of(url) is None):
        raise UsageError(f"Give an address that begins with https://, of {MAX_URL} characters at most.")
    settings = {"url": url, "type": "sse" if url.rstrip("/").endswith("/sse") else "http"} if url else PRESETS[name]
    server = McpServer.model_validate(presets.entry(name, settings))

    def add(old: Plugins) -> Plugins:
        if old.server(name) == server:  # Lambda may run a command again.
            return old
        if old.server(name):
            raise UsageError(f"There is a server {name} already. /mcp remove {name} removes it.")
        if len(old.mcps) >= MAX_SERVERS:
            raise UsageError(f"There are {MAX_SERVERS} servers already. Remove one first.")
        return _with_servers(old, [*old.mcps, server])

    config_table.change(Plugins, PLUGINS, add)


def _with_servers(plugins: Plugins, servers: list[McpServer]) -> Plugins:
    return plugins.model_copy(update={"mcps": tuple(servers)})
