"""Reads the values of one MCP server's `${VAR}`, from that server's secrets and no other's."""

import re

from dormouse.configuration.plugins import McpServer
from dormouse.credentials import named_secrets, parameter_store
from dormouse.i18n import tr
from dormouse.policy import links
from dormouse.tools.handover import Secrets

# Results are full of these, and would be of no use with each blanked out.
PLAIN_NAME = re.compile(r"(\w+_)?(HOST|USER|USERNAME|EMAIL|DIR)")
PLAIN_VALUE = re.compile(r"https?://[\w.:-]+/?")


def read(server: McpServer) -> Secrets:
    """Returns each variable's value: the server's own, or else a named secret that is bound to its host."""
    host = _host(server)
    values, plain, refusals = {}, [], {}
    for name in server.variables:
        if value := parameter_store.read(parameter_store.of_server(server.name, name), fresh=True, conceal=False):
            values[name] = value
            if PLAIN_NAME.fullmatch(name) or PLAIN_VALUE.fullmatch(value):
                plain.append(name)
        elif host and (named := named_secrets.read(name, fresh=True)) and named.may_go_to(host):
            values[name] = named.value
        else:
            refusals[name] = _how_to_set(name, host)
    return Secrets(target=server.version, values=values, plain=tuple(plain), refusals=refusals)


def _how_to_set(name: str, host: str | None) -> str:
    variable = f"${{{name}}}"
    if not host:
        return tr("{variable} is not set. Put it in .env and push.", variable=variable)
    return tr(
        "{variable} is not set. Put it in .env and push, or send /secret set {name} {host} and then /mcp refresh.",
        variable=variable,
        name=name,
        host=host,
    )


def _host(server: McpServer) -> str | None:
    """Returns the host that a named secret must be bound to, or None if a variable could change it."""
    origin = re.match(r"https?://[^/?#$]+(?=[/?#]|$)", server.url or "")
    return links.host_of(origin[0]) if origin else None
