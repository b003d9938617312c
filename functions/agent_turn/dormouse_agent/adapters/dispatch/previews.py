"""Asks a tool's function what a held call's ids stand for, such as which mails it would archive."""

from dormouse import clock
from dormouse.approvals.record import HeldCall
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import CallContext, Preview, ToolError
from dormouse_agent.adapters.dispatch import lambda_invoker

START_SECONDS = 20
SECONDS = 25


async def described(call: HeldCall, spec: ToolSpec, context: CallContext) -> HeldCall:
    """Returns the call with its tool's preview. Raises a `ToolError` if the call cannot work, or there is none."""
    reading = spec.model_copy(update={"effect": Effect.READ_ONLY, "timeout": SECONDS + 1})
    start_by = clock.now() + START_SECONDS
    result = await lambda_invoker.invoke(reading, call.arguments, context, start_by, SECONDS, is_preview=True)
    if result.is_error:
        raise ToolError(result.text)
    preview = Preview.model_validate_json(result.text)
    changes = {
        "names": call.names | {name: words for name, words in preview.names.items() if words},
        "hidden": tuple(name for name, words in preview.names.items() if not words),
        "notes": preview.notes,
        "is_shown_whole": preview.is_shown_whole,
    }
    return call.model_copy(update=changes)
