"""Invokes the tools that run Chromium."""

import asyncio
import base64
import hashlib
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.log import logger, scrub
from dormouse.network import rule_store
from dormouse.policy import links
from dormouse.policy.targets import PAGE
from dormouse.runtime import env_vars
from dormouse.storage import bucket, canvas, chat_files
from dormouse.tools.handover import ChatFile, Handover, ObjectAccess
from dormouse.tools.spec import ToolSpec
from dormouse.tools.wire import CallContext, ToolError, ToolResult
from dormouse_agent.adapters.dispatch import lambda_invoker
from dormouse_agent.turn.tool_outcomes import InactiveResult

BROWSERS = "browser/"


async def invoke(
    spec: ToolSpec, arguments: dict[str, Any], context: CallContext, start_by: float, seconds: int | None
) -> ToolResult:
    """Hands the tool its stored state, invokes it and stores the file that it returns.

    A page could have taken the function over, so only some fields of its result are kept.
    """
    lasts = int(start_by - clock.now()) + spec.timeout + 1
    try:
        handover = await asyncio.to_thread(_handover, spec, arguments, context, lasts)
    except ToolError as error:
        return ToolResult.own_error(str(error))
    result = await lambda_invoker.invoke(
        spec, arguments, context.model_copy(update={"handover": handover}), start_by, seconds
    )
    if isinstance(result, InactiveResult):
        return result
    text = scrub(result.text)
    try:
        for file in result.files[:1]:
            key = chat_files.key_of(context.conversation.scope, file.path)
            await asyncio.to_thread(bucket.put, key, base64.b64decode(file.data))
    except (BotoCoreError, ClientError, ValueError):
        logger.exception("A new file was not stored", tool=spec.name)
        return ToolResult.error(f"The call ran, but its file could NOT be stored. What it said:\n{text}")
    is_browser = "browser" in spec.needs
    return ToolResult(
        text=text,
        is_error=result.is_error,
        is_own=result.is_own,
        images=result.images,
        seen={PAGE: result.seen[PAGE][: links.MAX_URL]} if is_browser and PAGE in result.seen else {},
        links=result.links[: 2 * links.MAX_FOUND] if is_browser else (),
    )


def _handover(spec: ToolSpec, arguments: dict[str, Any], context: CallContext, seconds: int) -> Handover:
    def document(key: str, link: str = "") -> ObjectAccess:
        return ObjectAccess(
            get_url=bucket.download_url(key, seconds), put_url=bucket.upload_url(key, seconds), link=link
        )

    if "canvas" in spec.needs:
        name = f"{context.conversation.scope}/{arguments.get('name')}"
        id_ = hashlib.sha256(name.encode(errors="replace")).hexdigest()[: canvas.ID_LENGTH]
        return Handover(document=document(canvas.PREFIX + id_, f"{env_vars.CANVAS_URL()}/{id_}"))
    if "browser" not in spec.needs:
        return Handover()
    upload = None
    if "upload" in spec.needs and arguments.get("action") == "upload":
        key = chat_files.locate(context, path := str(arguments.get("value") or ""))
        upload = ChatFile(path=path, url=bucket.download_url(key, seconds))
    state = document(f"{BROWSERS}{context.conversation.key}.json")
    return Handover(document=state, web=rule_store.load(), chat_file=upload)
