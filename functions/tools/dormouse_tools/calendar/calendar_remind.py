from typing import Annotated

from pydantic import Field

from dormouse import clock, i18n
from dormouse.accounts import reach
from dormouse.credentials.redaction import redact
from dormouse.i18n import tr
from dormouse.reminders import agenda, changes, store, wording
from dormouse.reminders.record import BeforeMeetings, Reminder
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable

MOST = 10


@tool(
    sentence=translatable("Remind you {minutes} min before events in your calendar"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    account="calendar",
    harmless="It only shows people their own events, and is confirmed at once with a Cancel button.",
    for_jobs=False,
    grants=grants.table("reminders", "Query", index="due")
    + grants.table("reminders", "PutItem", "UpdateItem")
    + grants.table("messages", "UpdateItem")
    + grants.function("reminders"),
    icon="⏰",
    keywords="reminder notify alert warn ping heads minutes before meetings events appointments starts",
)
def calendar_remind(
    context: CallContext,
    minutes: Annotated[int, Field(ge=0, le=agenda.MOST_MINUTES)],
    query: Annotated[
        str, Field(max_length=100, description="Only events with these words, as the calendar has them")
    ] = "",
    once: Annotated[bool, Field(description="Only the next such event")] = False,
) -> ToolResult:
    """Remind the person some minutes before each meeting in their calendars, or before certain ones.

    Unlike reminder_set, it follows events that are added or moved. reminder_list shows it, and reminder_cancel ends it.
    """
    if not reach.is_own_chat(context.caller, context.conversation):
        raise ToolError(f"Not run: {reach.ONLY_IN_PRIVATE}")
    words = redact(" ".join(query.replace('"', " ").split()))
    wanted = BeforeMeetings(minutes=minutes, query=words, once=once, since=int(clock.now()))
    theirs = [each for each in store.live() if each.meetings and each.creator.user_id == context.caller.user_id]
    same = next((each for each in theirs if wanted.asks_the_same_as(each.meetings) and each.status == "active"), None)
    if same is None and len(theirs) >= MOST:
        raise ToolError(f"The person has {MOST} of these already. Cancel one first: reminder_list shows them.")
    reminder = same or changes.create(_new_reminder(context, wanted))
    with i18n.language(i18n.ENGLISH):
        text = f"Reminder {reminder.id}: {wording.when(reminder)}."
    if not context.by_hand:
        text += " The person has been shown this, so do not repeat it."
    if others := [f"{each.id} ({each.meetings.minutes} min)" for each in theirs if each.meetings and each != same]:
        text += f" These go on too: {', '.join(others)}. If this is to replace one, use reminder_cancel on that."
    receipt = wording.receipt(reminder).model_copy(update={"marked": reminder.marked})
    return ToolResult(text=text, receipt=receipt, said="")


def _new_reminder(context: CallContext, choice: BeforeMeetings) -> Reminder:
    if choice.query:
        text = tr("{minutes} min before “{words}”", minutes=choice.minutes, words=choice.query)
    else:
        text = tr("{minutes} min before meetings", minutes=choice.minutes)
    return Reminder(
        origin=context.call_id,
        conversation=context.conversation,
        creator=context.caller,
        created_at=choice.since,
        text=text,
        marked=context.marked and bool(choice.query),
        due=choice.since,
        zone=context.caller.timezone or "UTC",
        meetings=choice,
    )
