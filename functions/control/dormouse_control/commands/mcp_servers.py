"""/mcp, and the part of /connect and /disconnect that is about MCP servers.

Whatever needs a server's answer is left to the `mcp_keeper` function, which then replies.
"""

import re

from dormouse.configuration.plugins import MAX_SERVER_NAME, MAX_SERVERS, PLUGINS, SERVER_NAME, McpServer, Plugins
from dormouse.credentials.redaction import MARK
from dormouse.i18n import tr
from dormouse.mcp import management, presets, server_status
from dormouse.mcp.management import ManagementRequest
from dormouse.mcp.presets import PRESETS
from dormouse.policy import connections, links
from dormouse.storage import config_table
from dormouse.text import shorten
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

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
            return tr("I am asking for the tools. A server that must be downloaded takes a minute.")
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
            return tr("I removed {name}.", name=name)
    raise UsageError(_usage())


def sign_in_choices(plugins: Plugins) -> tuple[dict[str, str], ...]:
    """Returns a button for each server and preset that can be signed in to."""
    ready = [each.name for each in plugins.mcps if each.enabled and each.signs_in]
    new = [name for name, each in PRESETS.items() if "headers" not in each and not plugins.server(name)]
    return tuple({name: f"/connect {name}"} for name in (*ready, *new))


def sign_in(request: CommandRequest, choices: dict[str, str]) -> CommandReply:
    """Starts the sign-in to the server that the command names. Its reply gets `choices` as a last row of buttons."""
    if request.argument in PRESETS and config_table.read(Plugins, PLUGINS).server(request.argument) is None:
        _add(request.argument)
    server = _find(request.argument)
    if not server.enabled:
        raise UsageError(tr("plugins.json does not enable {name}.", name=server.name))
    # For one that takes a key, the report says whether that is set and accepted.
    management.start(
        ManagementRequest(
            kind="connect" if server.signs_in else "refresh",
            servers=(server.name,),
            to=request.conversation,
            choices=choices,
        )
    )
    return CommandReply(
        "" if server.signs_in else tr("{name} is set up with no sign-in. I am checking it.", name=server.name)
    )


def sign_out(request: CommandRequest) -> CommandReply:
    if not (server := _find(request.argument)).signs_in:
        raise UsageError(tr("{name} is set up with no sign-in. /mcp remove {name} removes it.", name=server.name))
    management.start(ManagementRequest(kind="disconnect", servers=(server.name,), to=request.conversation))
    return CommandReply("")


def _usage() -> str:
    return tr(
        "/mcp add NAME adds one of {presets}; /mcp add NAME URL adds any other. "
        "/mcp refresh asks for their tools again, and /mcp remove NAME removes one.",
        presets=", ".join(PRESETS),
    )


def _overview() -> CommandReply:
    if not (states := server_status.read()):
        return CommandReply(tr("There are no MCP servers.") + "\n\n" + _usage())
    parts, rows = [each.paragraph for each in states], server_status.connect_buttons(states)
    if ready := [each.name for each in states if each.state == "ready"]:
        parts.append(connections.explanation())
    choices = (*rows, *connections.choices(ready), {tr("Refresh"): "/mcp refresh"})
    return CommandReply("\n\n".join([*parts, _usage()]), choices)


def _find(name: str) -> McpServer:
    plugins = config_table.read(Plugins, PLUGINS)
    if (server := plugins.server(name)) is None:
        problem = tr("There is no server “{name}”.", name=shorten(name, 40)) if name else tr("Name a server.")
        names = ", ".join(each.name for each in plugins.mcps)
        advice = tr("The servers are: {names}.", names=names) if names else tr("/mcp add NAME URL adds one.")
        raise UsageError(f"{problem} {advice}")
    return server


def _add(name: str, url: str | None = None) -> None:
    if url is None and name not in PRESETS:
        raise UsageError(_usage())
    if len(name) > MAX_SERVER_NAME or not re.fullmatch(SERVER_NAME, name):
        raise UsageError(
            tr("A server's name is up to {most} letters and digits, with - or _ between them.", most=MAX_SERVER_NAME)
        )
    if url and (MARK in url or "${" in url):
        raise UsageError(
            tr(
                "An address with a key in it belongs in plugins.json, with {variable} in the key's place.",
                variable="${NAME}",
            )
        )
    if url and (len(url) > MAX_URL or not url.startswith(("https://", "http://")) or links.host_of(url) is None):
        raise UsageError(tr("Give an address that begins with https://, of {most} characters at most.", most=MAX_URL))
    settings = {"url": url, "type": "sse" if url.rstrip("/").endswith("/sse") else "http"} if url else PRESETS[name]
    server = McpServer.model_validate(presets.entry(name, settings))

    def add(old: Plugins) -> Plugins:
        if old.server(name) == server:  # Lambda may run a command again.
            return old
        if old.server(name):
            raise UsageError(tr("There is a server {name} already. /mcp remove {name} removes it.", name=name))
        if len(old.mcps) >= MAX_SERVERS:
            raise UsageError(tr("There are {most} servers already. Remove one first.", most=MAX_SERVERS))
        return _with_servers(old, [*old.mcps, server])

    config_table.change(Plugins, PLUGINS, add)


def _with_servers(plugins: Plugins, servers: list[McpServer]) -> Plugins:
    return plugins.model_copy(update={"mcps": tuple(servers)})
