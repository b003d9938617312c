"""/reminders and the buttons under a reminder, which list, snooze and change reminders."""

import re
from itertools import takewhile

from dormouse import clock
from dormouse.configuration import preferences
from dormouse.i18n import tr, translatable
from dormouse.policy.rules import DAY
from dormouse.reminders import changes, imported_names, store, times, wording
from dormouse.reminders.default_tasks import REFLECTION
from dormouse.reminders.record import IMPORTED, Reminder
from dormouse.tools.wire import ToolError
from dormouse_control import chat_names, paging, pressed_buttons
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

PAGE_SIZE = 10
USAGE = translatable(
    "Send /reminders to list them, or /reminders cancel, pause or resume with a number. To set one, just tell me."
)
LABELS = {
    "pause": translatable("Pause {id}"),
    "resume": translatable("Resume {id}"),
    "cancel": translatable("Cancel {id}"),
    "restore": translatable("Restore {id}"),
}
SNOOZE = re.compile(r"/reminders snooze (\d+) \d+")


def reminders(request: CommandRequest) -> CommandReply | str:
    verb, *rest = request.argument.lower().split() or ["page", "1"]
    if (verb, rest) == ("resume", ["imported"]):
        return _resume_imported(request)
    if not all(re.fullmatch(r"[1-9][0-9]{0,17}", word) for word in rest):
        raise UsageError(tr(USAGE))
    try:
        match verb, list(map(int, rest)):
            case "page", [page]:
                return _listing(request, page)
            case "done", [] if request.entry.by_button:
                return _done(request)
            case "snooze", [id_, minutes] if minutes <= 30 * preferences.MINUTES_A_DAY:
                return _snooze(
                    request,
                    changes.visible(id_, request.entry.caller, request.conversation, request.closed_chats()),
                    minutes,
                )
            case _, [id_] if verb in LABELS:
                closed = () if verb in ("pause", "cancel") else request.closed_chats()  # The owner pays for them.
                return _change(
                    request, verb, changes.changeable(id_, request.entry.caller, request.conversation, closed)
                )
    except ToolError as error:
        raise UsageError(str(error)) from None
    raise UsageError(tr(USAGE))


def _listing(request: CommandRequest, number: int) -> CommandReply | str:
    caller, here, closed = request.entry.caller, request.conversation, request.closed_chats()
    visible = [each for each in store.live() if changes.is_visible(each, caller, here)]
    private = {each.id for each in visible if not changes.is_visible(each, caller, here, closed)}
    visible = [_without_words(each) if each.id in private else each for each in visible]
    page = paging.page_of(visible, number, PAGE_SIZE)
    if not page.items:
        return tr("There are no reminders. To set one, just tell me.")
    elsewhere = {each.id: each.conversation.chat_id for each in page.items if each.conversation.scope != here.scope}
    chats = chat_names.labels(elsewhere.values())
    places = {id_: "\n" + tr("Chat: {name}", name=chats[chat_id]) for id_, chat_id in elsewhere.items()}
    text = "\n\n".join(_described(each, 100) + places.get(each.id, "") for each in page.items)
    rows = (
        _row(each, _verbs(each, is_private=each.id in private)) for each in page.items if each.may_be_changed_by(caller)
    )
    more = {tr("More"): f"/reminders page {page.number + 1}"} if page.has_next else {}
    return CommandReply(text, (*rows, more), keeps_buttons=True, is_plain=_are_plain(request, *page.items))


def _change(request: CommandRequest, verb: str, old: Reminder) -> CommandReply:
    """Pauses, resumes, cancels or restores a reminder. The reply to a press offers only to bring it back."""
    if old.default_task_name and verb == "restore":
        raise UsageError(tr("Task {id} comes from the configuration, which alone can bring it back.", id=old.id))
    if old.default_task_name and verb == "cancel":  # It would come back if it were cancelled.
        verb = "pause"
    new = changes.edit(old.id, changes.restored if verb == "restore" else changes.EDITS[verb])
    if is_private := not changes.is_visible(new, request.entry.caller, request.conversation, request.closed_chats()):
        new = _without_words(new)
    verbs = _verbs(new, is_private=is_private)
    offered = [each for each in verbs if each in ("resume", "restore")] if request.entry.by_button else verbs
    spent = _row(new, [each for each in LABELS if each not in verbs])
    rows = (_row(new, offered),)
    return CommandReply(_described(new), rows, spends=tuple(spent.values()), is_plain=_are_plain(request, new))


def _resume_imported(request: CommandRequest) -> str:
    """Resumes the jobs that `dormouse import` brought. A single one whose time has passed meanwhile stays paused."""
    caller, here, closed = request.entry.caller, request.conversation, request.closed_chats()
    paused = [
        each
        for each in store.live()
        if each.origin.startswith(IMPORTED) and each.status == "paused" and each.may_be_changed_by(caller)
    ]
    paused = [each for each in paused if changes.is_visible(each, caller, here, closed)]
    past = [each.id for each in paused if not each.cron and each.due <= clock.now()]
    resumed = [changes.edit(each.id, changes.resumed) for each in paused if each.id not in past]
    text = tr("Imported jobs that run again: {count}. /reminders lists them.", count=len(resumed))
    if past:
        text += " " + tr("These stay paused, since their time has passed: {ids}.", ids=", ".join(map(str, past)))
    if resumed:
        text += "\n\n" + tr(
            "Each run calls the model, which costs money. Runs in the next 24 hours: {count}. /usage shows the cost.",
            count=sum(map(_runs_in_a_day, resumed)),
        )
    return text


def _runs_in_a_day(task: Reminder) -> int:
    now = clock.now()
    end = min(now + DAY, task.until or now + DAY)
    runs = times.occurrences(task.cron, task.zone, now) if task.cron else [task.due]
    return sum(1 for _ in takewhile(lambda at: at <= end, runs))


def _described(reminder: Reminder, length: int = 200) -> str:
    """Returns a reminder's summary. An imported job goes by its name, and the built-in task says what it is."""
    text = wording.summary(reminder.but(text=imported_names.name_of(reminder) or reminder.text), length)
    if reminder.default_task_name == REFLECTION.name and reminder.text == REFLECTION.text:
        text += "\n" + tr("Built in: I go over the day's corrections and suggest lasting rules. You can pause it.")
    return text


def _without_words(reminder: Reminder) -> Reminder:
    """Returns a closed chat's reminder as the owner sees it."""
    return reminder.but(text=tr("(private)"), check=None, sender=None)


def _are_plain(request: CommandRequest, *shown: Reminder) -> bool:
    """Returns whether these reminders are the person's own, and were written with no outside content in view."""
    return all(each.creator.user_id == request.entry.caller.user_id and not each.marked for each in shown)


def _verbs(reminder: Reminder, *, is_private: bool) -> list[str]:
    """Returns what can be done to a reminder in its present state. A closed chat's can only be stopped."""
    applies = {
        "resume": reminder.status == "paused" and not is_private,
        "pause": reminder.status == "active" and reminder.cron and not reminder.sender,
        "cancel": reminder.is_live and not reminder.default_task_name,
        "restore": reminder.status == "cancelled" and not (reminder.default_task_name or reminder.sender or is_private),
    }
    return [verb for verb, is_offered in applies.items() if is_offered]


def _row(reminder: Reminder, verbs: list[str]) -> dict[str, str]:
    return {tr(LABELS[verb], id=reminder.id): f"/reminders {verb} {reminder.id}" for verb in verbs}


def _done(request: CommandRequest) -> CommandReply:
    """Confirms a press of Done. That button does not name its reminder, and the Snooze buttons beside it do."""
    snoozes = (SNOOZE.fullmatch(button.callback_data or "") for row in request.entry.buttons for button in row)
    snooze = next(filter(None, snoozes), None)
    if snooze is None or (reminder := store.find(int(snooze[1]))) is None:
        return CommandReply(tr("✅ Done."), is_plain=True)
    _require_own(request, reminder)
    text = tr("✅ Done: {title}", title=wording.title(reminder, 200))
    if reminder.cron and reminder.status == "active" and reminder.due > clock.now():
        text += "\n" + tr("It comes again on {time}.", time=times.format_time(reminder.due, reminder.zone))
    return CommandReply(text, is_plain=_are_plain(request, reminder))


def _require_own(request: CommandRequest, reminder: Reminder) -> None:
    """Refuses anyone in a group but the reminder's creator. An anonymous admin's is the group's own."""
    creator = reminder.creator
    if not request.conversation.is_private and creator.user_id > 0 and creator.user_id != request.entry.caller.user_id:
        name = chat_names.names([creator.user_id]).get(creator.user_id, creator.name)
        raise UsageError(tr("Only {name}, who set that reminder, can mark it done or snooze it.", name=name))


def _snooze(request: CommandRequest, old: Reminder, minutes: int) -> CommandReply:
    if request.entry.by_button:  # A press takes the buttons away. A typed command only makes a copy.
        _require_own(request, old)
    now, caller = int(clock.now()), request.entry.caller
    new = changes.create(
        Reminder(
            origin=f"snooze:{request.conversation.chat_id}:{request.entry.said.message_id}",
            conversation=request.conversation,
            creator=caller,
            created_at=now,
            text=f"{old.sender.name}: {old.text}" if old.sender else old.text,
            marked=old.marked or old.creator.user_id != caller.user_id,
            due=now + minutes * 60,
            zone=caller.timezone or old.zone,
        )
    )
    text = tr("Snoozed until {time}.", time=times.format_time(new.due, new.zone))
    return CommandReply(text, (_row(new, ["cancel"]), pressed_buttons.close_row()), is_plain=True)
