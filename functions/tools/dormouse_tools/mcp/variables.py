"""Filling in one server's `${VAR}`."""

from dormouse.configuration.plugins import VARIABLE, McpServer
from dormouse.mcp import variables
from dormouse.tools.handover import Secrets
from dormouse_tools.mcp.wire import ServerError, UnsetError


def filled(server: McpServer, given: Secrets | None = None) -> McpServer:
    """The server with the values that were `given`. The keeper, which is given none, reads them itself.

    From now on the values are taken out of this function's logs and results.
    """
    secrets = given or variables.read(server)
    if secrets.target != server.version:
        raise ServerError("the owner has just changed its settings. Call it again.")
    if secrets.refusals:
        raise UnsetError(next(iter(secrets.refusals.values())))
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
