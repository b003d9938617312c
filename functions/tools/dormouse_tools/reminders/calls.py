"""What the reminder tools share: their grants, their checks and their confirmation."""

from dormouse import i18n
from dormouse.reminders import changes, wording
from dormouse.reminders.record import Reminder
from dormouse.sdk import CallContext, ToolError, ToolResult, grants

READ = grants.table("reminders", "GetItem")
LIST = grants.table("reminders", "Query", index="due")
WRITE = grants.table("reminders", "PutItem") + grants.table("messages", "UpdateItem") + grants.function("reminders")


def require_changeable(context: CallContext, id_: int) -> Reminder:
    """Returns the reminder if the caller may change it. One that comes from the configuration is refused."""
    reminder = changes.changeable(id_, context.caller, context.conversation, context.closed_chats)
    if reminder.default_task_name:
        raise ToolError(f"Task {id_} comes from the configuration. The owner can pause it with /reminders.")
    return reminder


def is_outside(context: CallContext, reminder: Reminder) -> bool:
    """Returns whether the reminder's text counts as outside content: it is marked, or is someone else's."""
    return reminder.marked or reminder.author_id != context.caller.user_id


def confirmation(context: CallContext, reminder: Reminder) -> ToolResult:
    """Returns the result that confirms a change.

    The reminder's text is not repeated to the model: it may be somebody else's. So the result marks nothing. The
    receipt quotes the text, and is marked in the history just if that is.
    """
    with i18n.language(i18n.ENGLISH):
        text = f"{wording.kind(reminder)} {reminder.id}: {wording.when(reminder)}."
    if not context.by_hand:
        text += " The person has been shown this, so do not repeat it."
    receipt = wording.receipt(reminder).model_copy(update={"marked": is_outside(context, reminder)})
    return ToolResult(text=text, receipt=receipt, said="")
