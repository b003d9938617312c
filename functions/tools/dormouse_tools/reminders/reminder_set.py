from dormouse import clock
from dormouse.credentials.redaction import redact
from dormouse.reminders import changes, timing
from dormouse.reminders.record import DEFAULT_BUDGET, Mode, Reminder
from dormouse.sdk import (
    CallContext,
    Effect,
    Harmless,
    Role,
    Sentence,
    ToolError,
    ToolResult,
    grants,
    tool,
    translatable,
)
from dormouse_tools.reminders import calls, parameters


@tool(
    sentence=(
        Sentence(text=translatable("Run a task {when}: {text}"), when={"mode": "task"}),
        Sentence(text=translatable("Remind {person} {when}: {text}"), when={"mode": "message"}),
        Sentence(text=translatable("Remind you {when}: {text}"), when={"mode": "message"}),
        translatable("Set a reminder: {text}"),
    ),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    harmless=Harmless(
        reason="It only sends its text to this chat, where it is shown at once with a Cancel button. It stays marked.",
        when={"mode": (None, "message")},
    ),
    empowers=parameters.EMPOWERING,
    for_jobs=False,
    grants=calls.LIST + calls.WRITE + grants.table("reminders", "UpdateItem"),
    everyday=True,
    icon="⏰",
)
def reminder_set(
    context: CallContext,
    text: parameters.Text,
    trigger_at: parameters.Time = None,
    in_seconds: parameters.Seconds = None,
    cron_expr: parameters.Cron = None,
    timezone: parameters.Zone = None,
    mode: Mode = "message",
    until: parameters.Until = None,
    tools: parameters.Tools = None,
    hosts: parameters.Hosts = None,
    budget_usd: parameters.Budget = None,
    model: parameters.Model = None,
    check: parameters.Check = None,
) -> ToolResult:
    """Set a reminder in this chat. Give trigger_at (local, as 2027-03-14T09:30), in_seconds, or a five-field cron_expr.

    A "message" is sent as it is: write what the person should read. A "task" runs you with its text and none of this
    chat: write a whole instruction.
    """
    if not (trigger_at or in_seconds or cron_expr):
        raise ToolError("Give trigger_at, in_seconds or cron_expr.")
    if not text.strip():
        raise ToolError("text: it is empty.")
    parameters.check_text(text, mode)
    parameters.check_tools_and_hosts(tuple(tools or ()), tuple(hosts or ()))
    blank = Reminder(
        origin=context.call_id,
        conversation=context.conversation,
        creator=context.caller,
        created_at=int(clock.now()),
        text=redact(text.strip()),
        marked=context.marked,
        mode=mode,
        due=0,
        zone=context.caller.timezone or "UTC",
        tools=tuple(tools or ()),
        hosts=tuple(hosts or ()),
        budget=budget_usd or DEFAULT_BUDGET,
    )
    blank = parameters.with_model_and_check(blank, model, check)
    reminder = changes.create(timing.with_schedule(blank, trigger_at, in_seconds, cron_expr, timezone, until))
    is_unasked = context.marked and mode == "message"  # Then correcting it needs no question either.
    seen = Harmless.made("reminder_id", reminder.id) if is_unasked else {}
    return calls.confirmation(context, reminder).model_copy(update={"seen": seen})
