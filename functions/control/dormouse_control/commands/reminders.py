"""/reminders, the buttons under a reminder, and /quiet."""

import re

from dormouse import clock
from dormouse.configuration import preferences
from dormouse.reminders import changes, store, times, wording
from dormouse.reminders.record import Reminder
from dormouse.storage import config_table
from dormouse.tools.wire import ToolError
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

PAGE = 10
HOW = "Send /reminders to list them, or /reminders cancel, pause or resume with a number. To set one, just tell me."


def reminders(order: CommandRequest) -> CommandReply | str:
    verb, *rest = order.argument.lower().split() or ["page", "1"]
    if not all(re.fullmatch(r"[1-9][0-9]{0,11}", word) for word in rest):
        raise UsageError(HOW)
    try:
        match verb, list(map(int, rest)):
            case "page", [page]:
                return _listing(order, page)
            case "done", [] if order.entry.by_button:
                return ""
            case "snooze", [id_, minutes] if minutes <= 30 * preferences.MINUTES_A_DAY:
                return _snooze(order, changes.visible(id_, order.entry.caller, order.here), minutes)
            case _, [id_] if verb in changes.EDITS:
                # A seeded task would come back, so it is turned off instead.
                is_seeded = changes.changeable(id_, order.entry.caller, order.here).seed
                edited = changes.edit(id_, changes.paused if is_seeded and verb == "cancel" else changes.EDITS[verb])
                return CommandReply(wording.summary(edited), (_buttons(edited),))
    except ToolError as error:
        raise UsageError(str(error)) from None
    raise UsageError(HOW)


def _listing(order: CommandRequest, page: int) -> CommandReply | str:
    caller, here = order.entry.caller, order.here
    listed = [each for each in store.live() if changes.is_visible(each, caller, here)]
    if not (shown := listed[(page - 1) * PAGE : page * PAGE]):
        return "There are no reminders. To set one, just tell me."
    places = [
        "" if each.conversation.scope == here.scope else f", in chat {each.conversation.chat_id}" for each in shown
    ]
    text = "\n\n".join(wording.summary(each, 100) + place for each, place in zip(shown, places, strict=True))
    more = {"More": f"/reminders page {page + 1}"} if len(listed) > page * PAGE else {}
    return CommandReply(text, (*(_buttons(each) for each in shown if each.may_be_changed_by(caller)), more))


def _buttons(reminder: Reminder) -> dict[str, str]:
    verbs = ["resume"] if reminder.status == "paused" else ["pause"] * bool(reminder.cron)
    verbs += ["cancel"] * (not reminder.seed)
    return {f"{verb.title()} {reminder.id}": f"/reminders {verb} {reminder.id}" for verb in verbs if reminder.is_live}


def _snooze(order: CommandRequest, old: Reminder, minutes: int) -> CommandReply:
    now, caller = int(clock.now()), order.entry.caller
    new = changes.create(
        Reminder(
            origin=f"snooze:{order.here.chat_id}:{order.entry.said.message_id}",
            conversation=order.here,
            creator=caller,
            created_at=now,
            text=old.text,
            marked=old.marked or old.creator.user_id != caller.user_id,
            due=now + minutes * 60,
            zone=caller.timezone or old.zone,
        )
    )
    return CommandReply(f"Snoozed until {times.written(new.due, new.zone)}.", (_buttons(new),))


def quiet(order: CommandRequest) -> str:
    id_, word = preferences.person_id(order.entry.caller.user_id), order.argument.lower()
    time = r"([01]?[0-9]|2[0-4])(?:[:.]([0-5][0-9]))?"
    if given := re.fullmatch(rf"{time}\s*(?:[-\u2013\s]|to)\s*{time}", word):
        hours = tuple((int(given[n]) * 60 + int(given[n + 1] or 0)) % preferences.MINUTES_A_DAY for n in (1, 3))
    if word not in ("", "off") and not (given and hours[0] != hours[1]):
        raise UsageError("Send /quiet 22:00-07:30, or /quiet off.")
    person = config_table.read(preferences.PersonPreferences, id_)
    if word:
        update = {"quiet": hours if given else None}
        person = config_table.change(preferences.PersonPreferences, id_, lambda old: old.model_copy(update=update))
    if not person.quiet:
        return "You have no quiet hours. Set them with /quiet 22:00-07:30."
    start, end = (f"{minutes // 60:02}:{minutes % 60:02}" for minutes in person.quiet)
    return f"From {start} to {end} ({person.zone or 'UTC'}) your tasks make no sound. Your reminders still ring."
