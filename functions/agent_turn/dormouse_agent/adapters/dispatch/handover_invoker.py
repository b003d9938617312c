"""Invokes the tools that are handed a chat's file, the web settings or secrets, in place of a grant on them all."""

import asyncio
import json
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.log import logger, scrub
from dormouse.mcp import management
from dormouse.network import rule_store
from dormouse.policy import links
from dormouse.storage import bucket, chat_files, config_table
from dormouse.tools.handover import SECRET_REFERENCE, ChatFile, Handover, Secrets, SecretsRequest
from dormouse.tools.spec import ToolSpec
from dormouse.tools.wire import CallContext, ToolError, ToolResult
from dormouse_agent.adapters.dispatch import converted_text, lambda_invoker
from dormouse_agent.turn.tool_outcomes import INACTIVE, NO_ROOM, UnavailableResult

MAX_SECRETS = 10
VAULT_SECONDS = 12
UNAVAILABLE = "Not run: what the call needs could not be read from AWS. It is safe to call again."


async def invoke(
    spec: ToolSpec, arguments: dict[str, Any], context: CallContext, start_by: float, seconds: int | None
) -> ToolResult:
    """Collects what the tool's `needs` name, and invokes it with that."""
    try:
        handover = await asyncio.to_thread(_handover, spec, arguments, context, start_by)
    except ToolError as error:
        return ToolResult(text=str(error), is_error=True, is_own=True, spent=())
    except management.BusyError as busy:
        return INACTIVE if isinstance(busy, management.InactiveError) else NO_ROOM
    except (BotoCoreError, ClientError):
        logger.exception("What a call needs could not be read", tool=spec.name)
        return ToolResult(text=UNAVAILABLE, is_error=True, is_own=True, spent=())
    result = await lambda_invoker.invoke(
        spec, arguments, context.model_copy(update={"handover": handover}), start_by, seconds
    )
    if not spec.isolated or isinstance(result, UnavailableResult):
        return result
    # A file or a page could have taken the function over, so it gets no say in costs, receipts or the turn.
    shown = {"text": scrub(result.text), "images": result.images, "links": result.links[: 2 * links.MAX_FOUND]}
    return ToolResult(is_error=result.is_error, is_own=result.is_own, crashed=result.crashed, spent=(), **shown)


def _handover(spec: ToolSpec, arguments: dict[str, Any], context: CallContext, start_by: float) -> Handover:
    file, secrets = None, None
    lasts = int(start_by - clock.now()) + spec.timeout + 1
    if "file" in spec.needs and isinstance(path := arguments.get("path"), str) and path:
        file = ChatFile(path=path, url=bucket.download_url(chat_files.locate(context, path), lasts))
    if "named secrets" in spec.needs:
        secrets = _named_secrets(arguments, start_by)
    if "server secrets" in spec.needs:
        secrets = _server_secrets(str(arguments.get("server")), start_by)
    is_local = file is not None and not arguments.get("url")
    web = rule_store.load() if "web" in spec.needs and not is_local else None
    text = converted_text.access(spec, arguments, context, lasts)
    return Handover(chat_file=file, converted_text=text, web=web, secrets=secrets)


def _named_secrets(arguments: dict[str, Any], start_by: float) -> Secrets | None:
    """Returns the secrets that the arguments refer to, as far as they are bound to the host of `url`."""
    references = SECRET_REFERENCE.findall(json.dumps(arguments))
    names = tuple(dict.fromkeys(name for escape, name in references if not escape))
    if len(names) > MAX_SECRETS:
        raise ToolError(f"A request can hold {MAX_SECRETS} secrets at most.")
    host = links.host_of(str(arguments.get("url")).strip())
    return _ask_vault(SecretsRequest(host=host, names=names), start_by) if names and host else None


def _server_secrets(name: str, start_by: float) -> Secrets | None:
    if (server := config_table.read(Plugins, PLUGINS).server(name)) is None:
        return None
    return _ask_vault(SecretsRequest(server=name), start_by) if server.variables else Secrets(target=server.version)


def _ask_vault(request: SecretsRequest, start_by: float) -> Secrets:
    reply = management.invoke(
        "vault", request, seconds=VAULT_SECONDS, start_by=start_by - lambda_invoker.LAST_START_MARGIN
    )
    payload = reply["Payload"].read()
    if reply.get("FunctionError"):
        raise ToolError(UNAVAILABLE)
    return Secrets.model_validate_json(payload)
