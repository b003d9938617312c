"""Fills in the `${VAR}` references in one server's settings."""

from dormouse.configuration.plugins import VARIABLE, McpServer
from dormouse.i18n import tr
from dormouse.mcp import variables
from dormouse.tools.handover import Secrets
from dormouse_tools.mcp.wire import ServerError, UnsetVariableError


def filled(server: McpServer, given: Secrets | None = None) -> McpServer:
    """Returns the server with its variables replaced by the `given` values.

    The MCP management function (`mcp_keeper`) is given none, so there they are read from storage. After this, the
    values are taken out of the calling function's logs and results.
    """
    secrets = given or variables.read(server)
    if secrets.target != server.version:
        raise ServerError(tr("the owner has just changed its settings. Call it again."))
    if secrets.refusals:
        raise UnsetVariableError(next(iter(secrets.refusals.values())))
    secrets.conceal()

    def fill(setting: object) -> object:
        if isinstance(setting, str):
            return VARIABLE.sub(lambda found: secrets.values.get(found[1]) or found[0], setting)
        if isinstance(setting, dict):
            return {key: fill(each) for key, each in setting.items()}
        return tuple(map(fill, setting)) if isinstance(setting, tuple) else setting

    settings = server.model_dump()
    return McpServer.model_validate(
        settings | {key: fill(settings[key]) for key in ("args", "env", "url", "headers", "oauth")}
    )
