"""What the MCP tools share: their `@tool` options, and how a server's answer or failure reaches the model."""

import json
from collections.abc import Callable
from typing import Annotated, Any

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import Field, ValidationError

from dormouse import i18n
from dormouse.configuration.plugins import LONGEST_CALL, PLUGINS, McpServer, Plugins
from dormouse.log import logger, scrub
from dormouse.mcp import management
from dormouse.network.reflected_links import without_reflected
from dormouse.policy import links
from dormouse.sdk import CallContext, Role, ToolError, ToolResult, grants
from dormouse.storage import config_table
from dormouse.tools.handover import Secrets
from dormouse.tools.wire import NotRunError
from dormouse_tools.mcp import tokens, transports
from dormouse_tools.mcp.session import NOT_MCP
from dormouse_tools.mcp.wire import Json, ServerError, ServerRequest, SignedOutError

TOOL_OPTIONS: dict[str, Any] = {
    "function": "mcp",
    "role": Role.MEMBER,
    "for_members": False,
    "layers": ("mcp",),
    "memory": 1024,
    "icon": "🔌",
    "grants": (
        grants.table("config", "BatchGetItem")
        + grants.table("signins", "GetItem", "PutItem")
        + grants.secret(f"{tokens.FOLDER}/*", "PutParameter", "DeleteParameter")
        + grants.function(transports.STDIO)
        + grants.function(management.KEEPER)
    ),
}
REQUEST_TOOL_OPTIONS: dict[str, Any] = TOOL_OPTIONS | {
    "timeout": LONGEST_CALL,
    "brings_outside_in": True,
    "needs": ("server secrets",),
}

Name = Annotated[str, Field(min_length=1, max_length=100, description="As mcp_status lists it.")]


def find_server(name: str) -> McpServer:
    """Returns the enabled server of this name, or raises `ToolError`."""
    enabled = {server.name: server for server in config_table.read(Plugins, PLUGINS).mcps if server.enabled}
    if name not in enabled:
        raise NotRunError(f"server: no MCP server {name} is on. These are: {', '.join(enabled) or 'none'}.")
    return enabled[name]


async def send(
    context: CallContext,
    server: McpServer,
    request: ServerRequest,
    render: Callable[[Json], ToolResult],
    *,
    only_reads: bool = True,
) -> ToolResult:
    """Sends a request to the server, and returns its rendered answer without secrets.

    A failure becomes a `ToolError`.
    """
    if context.handover.secrets is None and server.variables:
        raise NotRunError(
            "Not run: the bot is being upgraded, or the server was just added. Call it again in a minute."
        )
    secrets = context.handover.secrets or Secrets(target=server.version)
    try:
        try:
            with i18n.language(i18n.ENGLISH):  # Here only the model reads why it failed.
                result = render(await transports.send(server, request, secrets))
        except ValidationError:
            raise ServerError(NOT_MCP, is_unsure=True) from None
    except SignedOutError as error:
        how = _ask_to_sign_in(server.name, error)
        raise NotRunError(
            f"Not run: the owner must sign in to {server.name}. {how} Do not call it again until they have."
        ) from None
    except ServerError as error:
        may_have_acted = error.is_unsure and not only_reads
        unsure = " The call may have taken effect; check before trying again." if may_have_acted else ""
        raise ToolError(f"The MCP server {server.name} failed: {transports.reason_of(error)}{unsure}") from None
    text, written = scrub(result.text), json.dumps([request.subject, request.arguments], ensure_ascii=False)
    return result.model_copy(update={"text": text, "links": without_reflected(links.find(text), written, "")})


def _ask_to_sign_in(name: str, refusal: SignedOutError) -> str:
    """Has the MCP management function (`mcp_keeper`) send the owner a sign-in link.

    Returns a sentence that tells the model how the owner gets one.
    """
    try:
        management.start(management.ManagementRequest(kind="expired", servers=(name,), challenge=refusal.challenge))
    except (BotoCoreError, ClientError):
        logger.exception("A sign-in link could not be sent", server=name)
        return f"/connect {name} gives them a link."
    return f"They get a link in their private chat, and /connect {name} gives another."
