from typing import Any

from dormouse.credentials.redaction import redact
from dormouse.reminders import changes, timing
from dormouse.reminders.record import Reminder
from dormouse.sdk import CallContext, Effect, Harmless, Role, Sentence, ToolError, ToolResult, tool, translatable
from dormouse_tools.reminders import calls, parameters


@tool(
    sentence=(
        Sentence(text=translatable("Pause the reminder {reminder_id}"), when={"paused": True}),
        Sentence(text=translatable("Resume the reminder {reminder_id}"), when={"paused": False}),
        translatable("Change the reminder {reminder_id}"),
    ),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    harmless=Harmless(
        reason="It corrects a plain reminder that was itself set while marked, and the chat is shown the result.",
        if_made_here="reminder_id",
    ),
    subjects=parameters.REMINDER,
    empowers=parameters.EMPOWERING,
    for_jobs=False,
    grants=calls.READ + calls.WRITE,
    everyday=True,
    icon="⏰",
    keywords="cron schedule task move reschedule postpone pause resume snooze",
)
def reminder_update(
    context: CallContext,
    reminder_id: parameters.Id,
    text: parameters.Text | None = None,
    trigger_at: parameters.Time = None,
    in_seconds: parameters.Seconds = None,
    cron_expr: parameters.Cron = None,
    timezone: parameters.Zone = None,
    until: parameters.Until = None,
    paused: bool | None = None,
    tools: parameters.Tools = None,
    hosts: parameters.Hosts = None,
    budget_usd: parameters.Budget = None,
    model: str | None = None,
    check: dict[str, Any] | None = None,
) -> ToolResult:
    """Change, pause or resume a reminder or task. Give only what changes, as for reminder_set.

    "" clears cron_expr, until or model; {} clears check. A new text drops tools and hosts unless given again.
    check.ignore lists texts whose lines are not compared.
    """
    reminder = calls.require_changeable(context, reminder_id)
    parameters.check_text(text or "", reminder.mode)
    is_rewrite = any((text, trigger_at, in_seconds, cron_expr, until, tools, hosts, model, check))
    if reminder.sender:
        raise ToolError(
            "It is passed on from one person to another, and cannot be changed. Cancel it, and set another."
        )
    if reminder.meetings and is_rewrite:
        raise ToolError("It follows the calendar, and can only be paused. Cancel it, and use calendar_remind again.")

    def edit(old: Reminder) -> Reminder:
        new = changes.require_live(old)
        if paused is False:
            new = changes.resumed(new)
        new = timing.with_schedule(new, trigger_at, in_seconds, cron_expr, timezone, until)
        if text and (words := redact(text.strip())) not in ("", old.text):
            new = new.but(text=words, marked=context.marked, tools=(), hosts=(), found="", is_found_outside=False)
        new = parameters.with_model_and_check(new, model, check)
        if new.check:  # It is marked if its text or its check was written while marked.
            new = new.but(marked=new.marked or (old.marked if new.check == old.check else context.marked))
        given = {"tools": tools and tuple(tools), "hosts": hosts and tuple(hosts), "budget": budget_usd}
        new = new.but(**{name: value or () for name, value in given.items() if value is not None})
        parameters.check_tools_and_hosts(new.tools, new.hosts)
        return changes.paused(new) if paused else new

    return calls.confirmation(context, changes.edit(reminder_id, edit))
