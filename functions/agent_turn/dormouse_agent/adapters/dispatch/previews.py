"""Asks a tool's function what a held call's ids stand for, such as which mails it would archive."""

from dormouse.approvals.record import HeldCall
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import CallContext, Preview, ToolResult
from dormouse_agent.adapters.dispatch import lambda_invoker
from dormouse_agent.turn.card_previews import RUN_SECONDS
from dormouse_agent.turn.tool_outcomes import INACTIVE


async def described(call: HeldCall, spec: ToolSpec, context: CallContext, start_by: float) -> HeldCall | ToolResult:
    """Returns the call with its tool's preview, or else the error that is to be the call's result."""
    reading = spec.model_copy(update={"effect": Effect.READ_ONLY, "timeout": RUN_SECONDS})
    result = await lambda_invoker.invoke(reading, call.arguments, context, start_by, RUN_SECONDS, is_preview=True)
    if result.is_error:  # It may quote a subject, or a server.
        is_ours = result.is_own or result is INACTIVE
        return result.model_copy(update={"outside": not is_ours})
    preview = Preview.model_validate_json(result.text)
    changes = {
        "names": call.names | {name: words for name, words in preview.names.items() if words},
        "hidden": tuple(name for name, words in preview.names.items() if not words),
        "notes": preview.notes,
        "is_shown_whole": preview.is_shown_whole,
        "seen": preview.seen,
    }
    return call.model_copy(update=changes)
