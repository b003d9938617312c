"""The Lambda handler of every tool function: it checks a call, runs the tool, and returns a `ToolResult`."""

import inspect
import json
import signal
import sys
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

from dormouse import clock, i18n
from dormouse.credentials import secret_cache
from dormouse.log import logger, scrub
from dormouse.messaging import sent_mark
from dormouse.money import call_usage
from dormouse.telegram.errors import UnavailableError
from dormouse.text import well_formed
from dormouse.tools.definition import ToolDefinition
from dormouse.tools.spec import Effect
from dormouse.tools.wire import CallContext, Invocation, NotRunError, ToolError, ToolResult

INLINE_BYTES = 1_000_000  # Lambda returns 6 MB at most, counted after its own JSON encoding.
MAX_RESULT_BYTES = 30_000_000


class _TimeLimitReached(BaseException):
    """A tool has reached its time limit. It is no `Exception`, so that no `except Exception` in a tool swallows it."""


def serve(tool: ToolDefinition, event: dict[str, Any]) -> dict[str, Any]:
    """Runs one call, and returns its result as a dict. A large result is uploaded to the overflow URL instead."""
    invocation = Invocation.model_validate(event)
    context = invocation.context
    secret_cache.reload(invocation.reloaded_at)
    logger.append_keys(tool=tool.name, call_id=context.call_id, conversation=context.conversation.key)
    # Only the model reads a read-only tool's words. Any other tool may write a receipt.
    language = i18n.ENGLISH if tool.declaration.effect is Effect.READ_ONLY else context.caller.language
    with call_usage.opened() as spent, sent_mark.applied(marked=context.marked), i18n.language(language):
        result = _run(tool, invocation)
    result = result.model_copy(update={"spent": tuple(spent)})
    logger.info("Tool call ended", is_error=result.is_error)
    reply = {**result.model_dump(), "text": scrub(well_formed(result.text))}
    body = json.dumps(reply).encode()
    if len(body) > MAX_RESULT_BYTES:
        text = f"The call ran, but its result is over {MAX_RESULT_BYTES:,} bytes."
        return ToolResult(text=text, is_error=True, spent=result.spent).model_dump()
    if len(body) > INLINE_BYTES:
        _upload(invocation.overflow_url, body)
        return ToolResult(text="", overflowed=True).model_dump()
    return reply


def _run(tool: ToolDefinition, invocation: Invocation) -> ToolResult:
    if clock.now() > invocation.start_by:
        return ToolResult.own_error("Not run: the call reached its function too late. It is safe to call again.")
    if not invocation.context.caller.role.covers(tool.declaration.role):
        return ToolResult.own_error(f"Not run: only the {tool.declaration.role} may use {tool.name}.")
    is_unsafe = tool.declaration.effect is Effect.UNSAFE and not invocation.is_preview
    function = partial(_preview, tool) if invocation.is_preview else tool.function
    unsure = " It may have taken effect; check before trying again." if is_unsafe else ""
    # Lambda would stop a shared function only at the longest of its tools' timeouts.
    own = tool.declaration.timeout if tool.declaration.function else None
    seconds = min(filter(None, (invocation.seconds, own)), default=None)
    try:
        outcome = _run_within(seconds, partial(function, invocation.context, **_bind(tool, invocation)))
    except _TimeLimitReached:
        whose = "the owner's" if seconds == invocation.seconds else "its"
        return ToolResult.own_error(f"{tool.name} was stopped at {whose} limit of {seconds} s.{unsure}")
    except ToolError as error:
        text, is_own = well_formed(str(error)), isinstance(error, NotRunError)
        return ToolResult(text=text, is_error=True, is_own=is_own, is_service_down=_is_outage(error.__context__))
    except Exception as error:
        _log_crash(tool, error)
        text = f"{tool.name} failed with an internal error ({type(error).__name__}).{unsure}"
        return ToolResult(text=text, is_error=True, is_own=True, internal_error=True, is_service_down=_is_outage(error))
    return outcome if isinstance(outcome, ToolResult) else ToolResult(text=well_formed(outcome))


def _log_crash(tool: ToolDefinition, error: Exception) -> None:
    """Logs an unexpected error. The owner reads the log, so words that may quote a mail or an event are left out."""
    if tool.declaration.account or tool.declaration.function == "calendar":
        frames = "".join(traceback.format_tb(error.__traceback__))
        logger.error("Tool crashed", exception_name=type(error).__name__, frames=frames)
    else:
        logger.exception("Tool crashed")


def _preview(tool: ToolDefinition, context: CallContext, /, **arguments: Any) -> str:
    """Returns the tool's `Preview` of a call, as JSON."""
    if tool.declaration.preview is None:
        raise NotRunError(f"{tool.name} has no preview.")
    return tool.declaration.preview(context, **arguments).model_dump_json()


def _bind(tool: ToolDefinition, invocation: Invocation) -> dict[str, Any]:
    try:
        return tool.bind(invocation.arguments)
    except ToolError as error:
        raise NotRunError(str(error)) from None


def _is_outage(error: BaseException | None) -> bool:
    """Returns whether an error means that Telegram or AWS is down."""
    if error is None or isinstance(error, UnavailableError):
        return error is not None
    if not type(error).__module__.startswith("botocore"):
        return False
    from dormouse.runtime import aws  # A tool that uses no AWS service never loads botocore.

    return aws.is_outage(error)


def _run_within(seconds: int | None, function: Callable[[], Any]) -> Any:
    """Runs a plain or async function, and raises `_TimeLimitReached` after `seconds`."""
    if inspect.iscoroutinefunction(function):
        import asyncio  # Most tools never need it.

        from dormouse.runtime import event_loop

        async def limited() -> Any:
            task = asyncio.ensure_future(function())
            await asyncio.wait([task], timeout=seconds)
            if not task.done():
                await event_loop.cancel(task)
            return task

        if (task := event_loop.run(limited())).cancelled():
            raise _TimeLimitReached
        return task.result()
    if not seconds or sys.platform == "win32":
        return function()

    def interrupt(*_: object) -> None:
        raise _TimeLimitReached

    signal.signal(signal.SIGALRM, interrupt)
    signal.alarm(seconds)
    try:
        return function()
    finally:
        signal.alarm(0)


def _upload(url: str, body: bytes) -> None:
    from urllib.request import Request, urlopen

    with urlopen(Request(url, body, {"Content-Type": "application/json"}, method="PUT"), timeout=20):
        pass
