"""Invokes the workspace's tools."""

import asyncio
import uuid
from contextlib import AsyncExitStack, suppress
from typing import Any
from urllib.parse import urlsplit

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.credentials import named_secrets
from dormouse.identity import Role
from dormouse.log import logger, scrub
from dormouse.policy import links
from dormouse.storage import bucket, chat_files
from dormouse.storage.workspace_disk import StoredDisk
from dormouse.tools.handover import SEEN, ChatFile, GitToken, Handover
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import CallContext, ToolError, ToolResult
from dormouse_agent.adapters.dispatch import converted_text, lambda_invoker, live_output, skill_files
from dormouse_agent.turn.tool_outcomes import UNKNOWN, InactiveResult

GIT_TOKENS = "GIT"
"""What the names of git's secrets start with. The agent's role can read no others."""
QUEUE_SECONDS = 8
OVERTAKEN = (
    "Its changes to files were NOT stored, since another conversation changed the workspace meanwhile. "
    "Look at the files as they are now, then do it again."
)
DAMAGED = (
    "Not run: the stored workspace cannot be restored. If that lasts, tell the person: "
    'delete_file(path=".", recursive=true) starts an empty one.'
)
UNSTORED = ToolResult.error(
    "The call ended with no result, and no change to the workspace was stored. "
    "If it reached other computers, it may have taken effect there."
)


class WorkspaceInvoker:
    """Hands a tool access to its scope's stored disk, invokes it, and stores its change to the disk."""

    def __init__(self, show: live_output.Show = lambda output: None) -> None:
        self._show = show
        self._one_at_a_time = asyncio.Lock()

    async def invoke(
        self, spec: ToolSpec, arguments: dict[str, Any], context: CallContext, start_by: float, seconds: int | None
    ) -> ToolResult:
        lasts = int(start_by - clock.now()) + spec.timeout + 1
        async with AsyncExitStack() as stack:
            # Reads side by side would each get an environment of their own, and each restore the disk.
            with suppress(TimeoutError):
                await asyncio.wait_for(stack.enter_async_context(self._one_at_a_time), QUEUE_SECONDS)
            watch = (
                await stack.enter_async_context(live_output.watched(lasts, self._show))
                if "live" in spec.needs
                else None
            )
            for _ in range(2):
                try:
                    disk = await asyncio.to_thread(StoredDisk, context.conversation.scope)
                    fields = await asyncio.to_thread(_handover_fields, spec, arguments, context, lasts)
                except ToolError as error:
                    return ToolResult.own_error(str(error))
                except (BotoCoreError, ClientError):
                    logger.exception("A workspace could not be read")
                    return ToolResult.own_error("Not run: the storage could not be reached. It is safe to call again.")
                changes_disk = spec.effect is not Effect.READ_ONLY and "export" not in spec.needs
                access = disk.grant_access(lasts, to_write=changes_disk)
                handover = Handover(disk=access, live=watch, **fields)
                given = context.model_copy(update={"handover": handover})
                result = await lambda_invoker.invoke(spec, arguments, given, start_by, seconds)
                if isinstance(result, InactiveResult):
                    return result
                if result.text.startswith(UNKNOWN.text):
                    return ToolResult.error(UNSTORED.text + result.text.removeprefix(UNKNOWN.text))
                if not result.is_stale:
                    return await asyncio.to_thread(_store_change, spec, result, disk)
        return ToolResult.error(DAMAGED)


def _handover_fields(spec: ToolSpec, arguments: dict[str, Any], context: CallContext, seconds: int) -> dict[str, Any]:
    """Returns what the tool needs besides the disk: a chat's file, skills' files, a git token, or converted text."""
    path = str(arguments.get("path"))
    if "import" in spec.needs:
        key = chat_files.locate(context, path)
        return {"chat_file": ChatFile(path=key.split("/", 2)[-1], url=bucket.download_url(key, seconds))}
    if "export" in spec.needs:
        path = f"{chat_files.EXPORTS}{uuid.uuid4().hex[:8]}/{chat_files.safe_name(path.rpartition('/')[2]) or 'file'}"
        key = chat_files.key_of(context.conversation.scope, path)
        return {"chat_file": ChatFile(path=path, url=bucket.upload_url(key, seconds, once=True))}
    if spec.name == "bash":
        return {"skills": skill_files.named_by(arguments, seconds)}
    if "git token" in spec.needs and context.caller.role is Role.OWNER:
        return {"git_token": _git_token(str(arguments.get("url") or ""))}
    return {"converted_text": converted_text.access(spec, arguments, context, seconds)}


def _git_token(url: str) -> GitToken | None:
    if not url.startswith("https://") or (host := links.host_of(url)) is None:
        return None
    for name, hosts in named_secrets.listed().items():
        if name.startswith(GIT_TOKENS) and named_secrets.Secret("", hosts).may_go_to(host):
            secret = named_secrets.read(name, fresh=True)
            if secret and secret.may_go_to(host):
                return GitToken(origin=f"https://{urlsplit(url).netloc}", value=secret.value)
    return None


def _store_change(spec: ToolSpec, result: ToolResult, disk: StoredDisk) -> ToolResult:
    """Commits the call's change to the disk, and returns the parts of its result that can be trusted.

    A command could have written the result, so it gets no say in links, costs or the turn.
    """
    text = scrub(result.text)
    if result.change and spec.effect is not Effect.READ_ONLY:
        try:
            if not disk.commit(result.change):
                return ToolResult.error(f"{OVERTAKEN} What it said:\n{text}")
        except (BotoCoreError, ClientError, ToolError):
            logger.exception("A change to a workspace may not be stored")
            return UNKNOWN
    seen = {key: value for key, value in result.seen.items() if key.startswith(SEEN)}
    return ToolResult(text=text, is_error=result.is_error, is_own=result.is_own, images=result.images, seen=seen)
