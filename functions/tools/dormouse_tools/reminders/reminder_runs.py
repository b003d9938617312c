from typing import Annotated

from pydantic import Field

from dormouse.reminders import changes, store, times
from dormouse.sdk import CallContext, Effect, Role, ToolResult, grants, tool, translatable
from dormouse.text import shorten
from dormouse_tools.reminders import parameters


@tool(
    sentence=translatable("Look at the runs of the reminder {reminder_id}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=grants.table("reminders", "GetItem", "Query"),
    icon="⏰",
    keywords="cron schedule task history log past failed",
)
def reminder_runs(
    context: CallContext, reminder_id: parameters.Id, limit: Annotated[int, Field(ge=1, le=100)] = 10
) -> ToolResult:
    """See how a reminder's or task's runs of the last 90 days went, newest first."""
    reminder = changes.visible(reminder_id, context.caller, context.conversation, context.closed_chats)
    runs = store.runs(reminder_id, limit)
    lines = [
        f"{times.format_time(run.due, reminder.zone)}: {run.outcome}. {shorten(run.text, 1000)}".strip() for run in runs
    ]
    if reminder.check and (state := reminder.checked) and state.checked_at:
        how = f"has failed {state.failures} in a row" if state.failures else "works"
        last = times.format_time(state.checked_at, reminder.zone)
        lines.insert(0, f"Its check {how}, and last ran on {last}. Checks that found no change are not listed.")
    is_others = reminder.creator.user_id != context.caller.user_id
    outside = any(run.text and (run.outside or is_others) for run in runs)
    return ToolResult(text="\n".join(lines) or "It has not run yet.", outside=outside)
