"""The vault's entry point. It releases a secret only for a host that it is bound to, or for its own MCP server."""

from typing import Any

from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.credentials import named_secrets
from dormouse.mcp import variables
from dormouse.storage import config_table
from dormouse.tools.handover import Secrets, SecretsRequest


def handler(event: dict[str, Any], lambda_context: Any) -> dict[str, Any]:
    if "warm" in event:
        return {}
    request = SecretsRequest.model_validate(event)
    if request.server is None:
        return for_host(request.host, request.names).model_dump()
    server = config_table.read(Plugins, PLUGINS).server(request.server)
    return (variables.read(server) if server else Secrets(target="")).model_dump()


def for_host(host: str, names: tuple[str, ...]) -> Secrets:
    """Returns those of the named secrets that may go to a host, and a refusal for each of the others.

    Each is read anew, so that one that was removed or bound elsewhere stops working at once.
    """
    values, refusals = {}, {}
    for name in names:
        if (secret := named_secrets.read(name, fresh=True)) is None:
            known = ", ".join(each for each, hosts in named_secrets.listed().items() if hosts) or "none"
            refusals[name] = f"There is no secret {name} (there are: {known}). For the text itself, write $${{{name}}}."
        elif secret.may_go_to(host):
            values[name] = secret.value
        else:
            refusals[name] = f"Not sent: {name} is bound to {', '.join(secret.hosts) or 'no host'}, not to {host}."
    return Secrets(target=host, values=values, refusals=refusals)
