"""Invokes a tool's Lambda function, and tells after each kind of failure whether it ran."""

import asyncio
import hashlib
import json
import random
import uuid
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError, ConnectTimeoutError, EndpointConnectionError
from pydantic import ValidationError

from dormouse import clock
from dormouse.credentials import secret_cache
from dormouse.log import logger
from dormouse.runtime import aws
from dormouse.storage import bucket
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import CallContext, Invocation, ToolResult
from dormouse_agent.turn.tool_outcomes import INACTIVE, NO_ROOM, lost, not_run, out_of_memory, out_of_time, unanswered

# One client serves every tool, because making one takes longer than a warm call. `invoke` keeps the real deadline.
LONGEST_CALL_SECONDS = 270
LAST_START_MARGIN = 3
SERVER_ERROR = 500


class _BusyError(Exception):
    """The function did not run, and the call can be tried again shortly."""


class _InactiveError(_BusyError):
    """The function did not run, and Lambda is reactivating it."""


class _CrashError(Exception):
    """The function ran and is over, with no result."""


async def invoke(
    spec: ToolSpec,
    arguments: dict[str, Any],
    context: CallContext,
    start_by: float,
    seconds: int | None,
    *,
    is_preview: bool = False,
) -> ToolResult:
    """Invokes a tool, and tries again where that is safe.

    `seconds` is the owner's time limit, if shorter than the function's own.
    """
    deadline = start_by + spec.timeout
    may_repeat, pause = spec.effect is not Effect.UNSAFE, 0.1
    is_inactive = False
    while clock.now() < start_by - LAST_START_MARGIN:
        try:
            async with asyncio.timeout(deadline + 2 - clock.now()):
                result = await asyncio.to_thread(_attempt, spec, arguments, context, start_by, seconds, is_preview)
            if result.internal_error and spec.isolated:  # The sweep does not read its own log.
                logger.error("An isolated tool failed. `dormouse logs --errors` shows why", tool=spec.name)
            return result
        except _BusyError as busy:
            is_inactive = isinstance(busy, _InactiveError)
            await clock.sleep(pause * random.uniform(0.5, 1.5))
            pause = min(pause * 2, 1)
        except _CrashError as crash:
            _log_crash(spec, crash)
            if final := _result_if_over_limit(spec, crash):
                return final
            if not may_repeat or clock.now() >= start_by - LAST_START_MARGIN:
                return lost(spec, "crashed", crashed=True)
            may_repeat = False
        except (BotoCoreError, ClientError, TimeoutError) as error:
            if may_repeat and spec.effect is Effect.READ_ONLY and not isinstance(error, TimeoutError):
                may_repeat = False
                continue
            logger.exception("Lost touch with a tool's function", tool=spec.name)
            if spec.effect is not Effect.READ_ONLY:
                await clock.sleep(deadline - clock.now())  # It may still be running.
            return lost(spec, "did not answer") if isinstance(error, TimeoutError) else unanswered(spec)
    return INACTIVE if is_inactive else NO_ROOM


def _log_crash(spec: ToolSpec, crash: _CrashError) -> None:
    # Nothing that an isolated function wrote may enter our log, which the owner is shown.
    cause = "see `dormouse logs`" if spec.isolated else str(crash)
    logger.error("A tool's function gave no result", tool=spec.name, cause=cause)


def _result_if_over_limit(spec: ToolSpec, crash: _CrashError) -> ToolResult | None:
    """Returns the result of a function that ran out of time or memory, which a second try would do again."""
    if "timed out" in str(crash).lower():
        return out_of_time(spec)
    if "Runtime.OutOfMemory" in str(crash):
        return out_of_memory(spec)
    return None


def _tenant(context: CallContext) -> str:
    """Returns the tenant id, which chooses an isolated function's execution environment.

    A call with a secret gets one in which no command, and no other host, has left something behind.
    """
    scope, handover = context.conversation.scope, context.handover
    if handover.secrets and handover.secrets.values:
        return f"{scope}:{hashlib.sha256(handover.secrets.target.encode()).hexdigest()[:16]}"
    return f"{scope}:token" if handover.git_token else str(scope)


def _attempt(
    spec: ToolSpec,
    arguments: dict[str, Any],
    context: CallContext,
    start_by: float,
    seconds: int | None,
    is_preview: bool,
) -> ToolResult:
    """Invokes the function once. Raises `_BusyError` if it did not run, and `_CrashError` if it gave no result."""
    overflow_key = f"results/overflow/{uuid.uuid4().hex}.json"
    invocation = Invocation(
        tool=spec.declared_name,
        arguments=arguments,
        context=context,
        start_by=start_by,
        seconds=seconds,
        reloaded_at=secret_cache.reloaded_at,
        is_preview=is_preview,
        overflow_url=bucket.upload_url(overflow_key, int(start_by - clock.now()) + spec.timeout + 1),
    )
    tenant = {"TenantId": _tenant(context)} if spec.isolated else {}
    try:
        reply = aws.client("lambda", once_within=LONGEST_CALL_SECONDS).invoke(
            FunctionName=aws.function_name(spec.function or ""),
            Payload=json.dumps(invocation.model_dump()).encode(),
            **tenant,
        )
    except (EndpointConnectionError, ConnectTimeoutError):
        raise _BusyError from None
    except ClientError as error:
        if aws.error_code(error) in aws.INACTIVE:
            raise _InactiveError from None
        if aws.error_code(error) in aws.NOT_YET:
            raise _BusyError from None
        if error.response["ResponseMetadata"]["HTTPStatusCode"] >= SERVER_ERROR:
            raise
        logger.exception("Lambda refused to run a tool", tool=spec.name)
        return not_run(f"Lambda refused the call ({aws.error_code(error)}).")
    payload = reply["Payload"].read()
    if reply.get("FunctionError"):
        raise _CrashError(payload[:500].decode(errors="replace"))
    try:
        result = ToolResult.model_validate_json(payload)
        result = ToolResult.model_validate_json(bucket.get(overflow_key) or b"") if result.overflowed else result
    except ValidationError:
        raise _CrashError("Its response is not a tool result.") from None
    # An isolated function may have been taken over, so it cannot vouch for its words.
    return result.model_copy(update={"is_own": False}) if spec.isolated else result
