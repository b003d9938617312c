from dormouse.reminders import changes
from dormouse.reminders.record import run_name
from dormouse.sdk import CallContext, Effect, Harmless, Role, ToolError, ToolResult, tool, translatable
from dormouse_tools.reminders import calls, parameters


@tool(
    sentence=translatable("Cancel the reminder {reminder_id}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    harmless=Harmless(
        reason="A task cancels only itself, and a chat only a plain reminder that it set while marked. The chat is "
        "told, with a button that restores it.",
        only_in_jobs=True,
        if_made_here="reminder_id",
    ),
    subjects=parameters.REMINDER,
    grants=calls.READ + calls.WRITE,
    everyday=True,
    icon="⏰",
    keywords="briefing alarm cron schedule task delete remove stop",
)
def reminder_cancel(context: CallContext, reminder_id: parameters.Id) -> ToolResult:
    """Cancel a reminder or task. A task can cancel itself once done."""
    calls.require_changeable(context, reminder_id)
    if context.conversation.job and not context.conversation.job.startswith(run_name(reminder_id)):
        raise ToolError("reminder_id: a task can cancel only itself.")
    return calls.confirmation(context, changes.edit(reminder_id, changes.cancelled))
