"""Stores the owner's choice of when a connection's tools ask."""

from dormouse.configuration.plugins import PLUGINS, McpServer, Plugins
from dormouse.i18n import tr
from dormouse.policy.connections import Permission
from dormouse.storage import config_table
from dormouse.text import shorten
from dormouse_control.command_io import UsageError


def find(name: str) -> McpServer:
    return _named(config_table.read(Plugins, PLUGINS), name)


def store(name: str, choice: Permission, *, if_none: bool = False) -> McpServer:
    """Returns the connection with this choice stored. With `if_none`, an earlier choice stays."""

    def edit(old: Plugins) -> Plugins:
        server = _named(old, name)
        new = server if if_none and server.permission else server.model_copy(update={"permission": choice})
        return old.model_copy(update={"mcps": tuple(new if each.name == name else each for each in old.mcps)})

    return _named(config_table.change(Plugins, PLUGINS, edit), name)


def _named(plugins: Plugins, name: str) -> McpServer:
    if (server := plugins.server(name)) is None:
        raise UsageError(tr("There is no connection “{name}”. /mcp lists them.", name=shorten(name, 40)))
    return server
