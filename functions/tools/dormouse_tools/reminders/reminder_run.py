from dormouse import clock, library
from dormouse.reminders import changes
from dormouse.runtime import aws
from dormouse.sdk import CallContext, Effect, Role, ToolError, grants, tool, translatable
from dormouse_tools.reminders import calls, parameters


@tool(
    sentence=translatable("Run the reminder {reminder_id} now"),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    subjects=parameters.REMINDER,
    for_jobs=False,
    grants=calls.READ + grants.function("reminders"),
    icon="⏰",
    keywords="cron schedule task trigger test try",
)
def reminder_run(context: CallContext, reminder_id: parameters.Id) -> str:
    """Run a reminder or task once now. Its schedule stays as it is."""
    reminder = changes.require_live(
        changes.changeable(reminder_id, context.caller, context.conversation, context.closed_chats)
    )
    if reminder.sender:
        raise ToolError("It is passed on from one person to another, and comes only at its time.")
    if reminder.meetings:
        raise ToolError("It comes only before an event in the calendar.")
    if library.invoked_by(reminder.text) and not context.by_hand:
        raise ToolError("It runs a skill that only its schedule may start.")
    due = int(clock.now())
    if due == reminder.due:  # A run is identified by its due time, so this one must not share the scheduled one's.
        due -= 1
    request = changes.ScheduleRequest(kind="run", id=reminder_id, due=due)
    aws.start_function("reminders", request.model_dump_json())
    return "Started. Whatever it has to say arrives in its chat."
