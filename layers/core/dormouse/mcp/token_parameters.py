"""Lists the SSM parameters that hold MCP servers' tokens, which are named `sign-ins/SERVER/PART`."""

from botocore.exceptions import BotoCoreError, ClientError

from dormouse.credentials import parameter_store
from dormouse.log import logger
from dormouse.mcp.server_status import CHECKS, ServerChecks
from dormouse.runtime import aws
from dormouse.storage import config_table

FOLDER = "sign-ins"


def by_server() -> dict[str, list[str]]:
    """Returns the parameters' names, as `parameter_store` takes them, for each server that may have tokens.

    A crash may have left parameters that no table points at, and only SSM's listing shows those. That listing may lag
    or fail, so every server that was ever checked is here too, if need be with no names.
    """
    found: dict[str, list[str]] = {server: [] for server in config_table.read(ServerChecks, CHECKS).servers}
    pages = aws.client("ssm").get_paginator("get_parameters_by_path")
    try:
        for page in pages.paginate(Path=parameter_store.path(FOLDER), Recursive=True):
            for parameter in page["Parameters"]:
                name = parameter["Name"].removeprefix(parameter_store.path(""))
                found.setdefault(name.split("/")[1], []).append(name)
    except (BotoCoreError, ClientError) as error:
        logger.warning("Could not list the parameters that hold MCP servers' tokens", reason=str(error))
    return found
