"""/reminders and the buttons under a reminder, which list, snooze and change reminders."""

import re

from dormouse import clock
from dormouse.configuration import preferences
from dormouse.reminders import changes, store, times, wording
from dormouse.reminders.record import Reminder
from dormouse.tools.wire import ToolError
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

PAGE_SIZE = 10
USAGE = "Send /reminders to list them, or /reminders cancel, pause or resume with a number. To set one, just tell me."


def reminders(request: CommandRequest) -> CommandReply | str:
    verb, *rest = request.argument.lower().split() or ["page", "1"]
    if not all(re.fullmatch(r"[1-9][0-9]{0,11}", word) for word in rest):
        raise UsageError(USAGE)
    try:
        match verb, list(map(int, rest)):
            case "page", [page]:
                return _listing(request, page)
            case "done", [] if request.entry.by_button:
                return ""
            case "snooze", [id_, minutes] if minutes <= 30 * preferences.MINUTES_A_DAY:
                return _snooze(request, changes.visible(id_, request.entry.caller, request.conversation), minutes)
            case "restore", [id_]:
                if changes.changeable(id_, request.entry.caller, request.conversation).default_task_name:
                    raise UsageError(f"Task {id_} comes from the configuration, which alone can bring it back.")
                restored = changes.edit(id_, changes.restored)
                return CommandReply(wording.summary(restored), (_buttons(restored),))
            case _, [id_] if verb in changes.EDITS:
                # A default task would come back if it were cancelled, so it is paused instead.
                is_default = changes.changeable(id_, request.entry.caller, request.conversation).default_task_name
                edited = changes.edit(id_, changes.paused if is_default and verb == "cancel" else changes.EDITS[verb])
                return CommandReply(wording.summary(edited), (_buttons(edited),))
    except ToolError as error:
        raise UsageError(str(error)) from None
    raise UsageError(USAGE)


def _listing(request: CommandRequest, page: int) -> CommandReply | str:
    caller, here = request.entry.caller, request.conversation
    listed = [each for each in store.live() if changes.is_visible(each, caller, here)]
    if not (shown := listed[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]):
        return "There are no reminders. To set one, just tell me."
    places = [
        "" if each.conversation.scope == here.scope else f", in chat {each.conversation.chat_id}" for each in shown
    ]
    text = "\n\n".join(wording.summary(each, 100) + place for each, place in zip(shown, places, strict=True))
    more = {"More": f"/reminders page {page + 1}"} if len(listed) > page * PAGE_SIZE else {}
    return CommandReply(text, (*(_buttons(each) for each in shown if each.may_be_changed_by(caller)), more))


def _buttons(reminder: Reminder) -> dict[str, str]:
    verbs = []
    if reminder.status == "paused":
        verbs.append("resume")
    elif reminder.cron:
        verbs.append("pause")
    if not reminder.default_task_name:
        verbs.append("cancel")
    return {f"{verb.title()} {reminder.id}": f"/reminders {verb} {reminder.id}" for verb in verbs if reminder.is_live}


def _snooze(request: CommandRequest, old: Reminder, minutes: int) -> CommandReply:
    now, caller = int(clock.now()), request.entry.caller
    new = changes.create(
        Reminder(
            origin=f"snooze:{request.conversation.chat_id}:{request.entry.said.message_id}",
            conversation=request.conversation,
            creator=caller,
            created_at=now,
            text=old.text,
            marked=old.marked or old.creator.user_id != caller.user_id,
            due=now + minutes * 60,
            zone=caller.timezone or old.zone,
        )
    )
    return CommandReply(f"Snoozed until {times.format_time(new.due, new.zone)}.", (_buttons(new),))
