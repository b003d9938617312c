"""The reminder tools' grants, and what they check and answer."""

from dormouse.reminders import changes, wording
from dormouse.reminders.record import Reminder
from dormouse.sdk import CallContext, ToolError, ToolResult, grants

READ = grants.table("reminders", "GetItem")
LIST = grants.table("reminders", "Query", index="due")
WRITE = grants.table("reminders", "PutItem") + grants.table("messages", "UpdateItem") + grants.function("reminders")


def for_change(context: CallContext, id_: int) -> Reminder:
    reminder = changes.changeable(id_, context.caller, context.conversation)
    if reminder.seed:
        raise ToolError(f"Task {id_} comes from the configuration. The owner can pause it with /reminders.")
    return reminder


def is_outside(context: CallContext, reminder: Reminder) -> bool:
    return reminder.marked or reminder.creator.user_id != context.caller.user_id


def done(context: CallContext, reminder: Reminder) -> ToolResult:
    """The text is not repeated: it may be somebody else's."""
    text = f"{wording.kind(reminder)} {reminder.id}: {wording.when(reminder)}."
    shown = " The person has been shown this, so do not repeat it." * (not context.by_hand)
    return ToolResult(text=text + shown, receipt=wording.receipt(reminder), said="")
