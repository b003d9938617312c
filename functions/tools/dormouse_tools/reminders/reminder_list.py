from typing import Annotated

from pydantic import Field

from dormouse.reminders import changes, store, wording
from dormouse.reminders.record import Reminder
from dormouse.sdk import CallContext, Effect, Role, ToolResult, tool, translatable
from dormouse_tools.reminders import calls, parameters


@tool(
    sentence=translatable("List the reminders of {chat_id}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=calls.LIST,
    everyday=True,
    icon="⏰",
    keywords="cron schedule tasks upcoming alarms timers",
)
def reminder_list(
    context: CallContext,
    chat_id: Annotated[int | None, Field(description="Only this chat's")] = None,
    containing: Annotated[str, Field(max_length=200, description="A word, to find one")] = "",
) -> ToolResult:
    """List reminders and tasks, soonest first."""
    listed = [
        each
        for each in store.live()
        if changes.is_visible(each, context.caller, context.conversation, context.closed_chats)
    ]
    listed = [each for each in listed if chat_id is None or each.conversation.scope in context.ids_of(chat_id)]
    # One that is not listed cannot mark the conversation, so changing the one that was meant asks nothing.
    matching = [each for each in listed if containing.strip().casefold() in each.text.casefold()]
    if listed and not matching:
        return ToolResult(text=f"None of the {len(listed)} contains that. Try another word, or none.")
    return ToolResult(
        text="\n\n".join(_describe(context, each) for each in matching) or "There are no reminders.",
        outside=any(calls.is_outside(context, each) for each in matching),
    )


def _describe(context: CallContext, reminder: Reminder) -> str:
    is_own = reminder.creator.user_id == context.caller.user_id
    is_here = reminder.conversation.scope in context.conversation.chat_ids
    facts = {
        "cron": reminder.cron,
        "by": None if is_own or reminder.sender else reminder.creator.name,
        "chat": None if is_here else reminder.conversation.chat_id,
        "tools": ", ".join(reminder.tools),
        "hosts": ", ".join(reminder.hosts),
        "check": reminder.check and reminder.check.model_dump_json(exclude_defaults=True),
    }
    return wording.summary(reminder, parameters.MAX_TEXT) + "".join(f"; {k}: {v}" for k, v in facts.items() if v)
