"""Carries out a reminder that comes before a calendar's events.

It is due every five minutes, to have the calendars read, and whenever one of its events is near. Before it sends
anything it has them read once more. It never waits for that: it is armed again when the reading has ended.
"""

import hashlib
from collections.abc import Sequence

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock, i18n
from dormouse.accounts import store as account_store
from dormouse.configuration import owner
from dormouse.configuration.access import Access
from dormouse.i18n import times, tr
from dormouse.identity import Caller
from dormouse.log import logger
from dormouse.messaging import jobs, sent_mark, sent_reminders
from dormouse.reminders import agenda, changes, store
from dormouse.reminders.agenda import Agenda, Meeting
from dormouse.reminders.record import BeforeMeetings, Reminder, Run
from dormouse.runtime import aws
from dormouse.telegram.errors import RefusedError
from dormouse.telegram.pieces import split
from dormouse_reminders import sending

FRESH_SECONDS = 45
WAIT_SECONDS = 20
"""How long a reminder is held back for the reader. After that it is sent from what was last known."""
LOST_SECONDS = 240
"""A reader that has not ended after this long is started again."""
LATE_SECONDS = 180
"""How long after an event's start it is still worth a reminder."""
LASTING_SECONDS = 1800


def carry_out(reminder: Reminder, choice: BeforeMeetings, access: Access) -> None:
    """Has the calendars read, and sends what is due. It is safe to repeat."""
    user_id = reminder.creator.user_id
    if (caller := jobs.with_current_role(reminder.creator, reminder.conversation, access)) is None:
        store.change(reminder.id, lambda old: old.but(status="paused") if old.is_live else None)
        return
    connected = {account.id for account in account_store.read(user_id).calendars}
    _, known = agenda.change(user_id, lambda old: _only_of(old, connected))
    if not connected or (choice.once and _has_begun(known, choice)):
        store.change(reminder.id, changes.cancelled if not connected else lambda old: old.but(status="done"))
        return
    caller = owner.refreshed(caller)
    known = _have_read(reminder, caller, is_urgent=bool(_due(known, choice)))
    with i18n.language(caller.language):
        if (due := _due(known, choice)) and clock.now() >= _held_until(known):
            _remind(reminder, choice, caller, due)
        _report_failures(reminder, known)


def brought_forward(reminder: Reminder) -> Reminder:
    """Returns the reminder as it is stored after making it due in time for its next event."""
    if (choice := reminder.meetings) is None or reminder.status != "active":
        return reminder
    known = agenda.read(reminder.creator.user_id)
    if not (unsent := _unsent(known, choice)):
        return reminder
    due = int(max(unsent[0].start - choice.minutes * 60, _held_until(known), clock.now()))
    return store.change(reminder.id, lambda old: old.but(due=min(due, old.due))) or reminder


def _only_of(known: Agenda, accounts: set[str]) -> Agenda:
    return known.but(readings={id_: each for id_, each in known.readings.items() if id_ in accounts})


def _have_read(reminder: Reminder, caller: Caller, *, is_urgent: bool) -> Agenda:
    """Starts the reader, unless it is running or has just ended. Returns the agenda as it is meanwhile."""
    now = clock.now()

    def ask(old: Agenda) -> Agenda:
        if now - old.answered_at < FRESH_SECONDS:
            return old
        new = old.but(waiting=tuple(sorted({*old.waiting, reminder.id})))
        return new if now - old.asked_at < LOST_SECONDS else new.but(asked_at=now, is_urgent=is_urgent)

    before, after = agenda.change(caller.user_id, ask)
    if after.asked_at != before.asked_at:
        try:
            aws.start_function("reminders", changes.ScheduleRequest(kind="read", id=reminder.id).model_dump_json())
        except (BotoCoreError, ClientError) as error:
            logger.warning("The calendars are not read this time", reminder=reminder.id, reason=str(error))
    return after


def _held_until(known: Agenda) -> int:
    return int(known.asked_at) + WAIT_SECONDS


def _matching(known: Agenda, choice: BeforeMeetings) -> list[Meeting]:
    words = choice.query.casefold().split()
    texts = ((each, f"{each.title} {each.place} {each.calendar} {each.people}".casefold()) for each in known.meetings)
    return [meeting for meeting, text in texts if meeting.start >= choice.since and all(word in text for word in words)]


def _hashes(meeting: Meeting) -> list[str]:
    """Returns what an event is known by: its id, which outlasts a new title, and its title, which a copy shares.

    Both include its start, so an event that is moved gets a new reminder.
    """
    names = meeting.id, meeting.title.casefold()
    return [hashlib.sha256(f"{meeting.start} {name}".encode(errors="replace")).hexdigest()[:12] for name in names]


def _marks(meeting: Meeting, choice: BeforeMeetings) -> set[str]:
    return {f"{choice.minutes}:{each}" for each in _hashes(meeting)}


def _unsent(known: Agenda, choice: BeforeMeetings) -> list[Meeting]:
    coming = (each for each in _matching(known, choice) if each.start + LATE_SECONDS > clock.now())
    return [each for each in coming if _marks(each, choice).isdisjoint(known.sent)]


def _due(known: Agenda, choice: BeforeMeetings) -> list[Meeting]:
    return [each for each in _unsent(known, choice) if each.start - choice.minutes * 60 <= clock.now()]


def _has_begun(known: Agenda, choice: BeforeMeetings) -> bool:
    """Returns whether the first event of this choice has begun, and needs no reminder any more."""
    first = _matching(known, choice)[:1]
    return any(each.start <= clock.now() and each not in _unsent(known, choice) for each in first)


def _remind(reminder: Reminder, choice: BeforeMeetings, caller: Caller, due: Sequence[Meeting]) -> None:
    zone, now = caller.timezone or reminder.zone, clock.now()
    copies = sorted(due, key=lambda each: (each.start, bool(each.link), bool(each.place)))
    text = "\n\n".join({(each.start, each.title.casefold()): _text_of(each, zone) for each in copies}.values())
    is_sent = _send(reminder, text)

    def mark(old: Agenda) -> Agenda:
        current = {each for meeting in old.meetings for each in _hashes(meeting)}
        kept = {each for each in old.sent if each.partition(":")[2] in current}
        return old.but(sent=tuple(sorted(kept.union(*(_marks(each, choice) for each in due)))))

    agenda.change(caller.user_id, mark)
    store.change(reminder.id, lambda old: old.counting(failed=not is_sent))
    store.note_run(reminder.id, Run(due=int(now), at=now, outcome="sent" if is_sent else "failed"))
    if is_sent:
        sent_reminders.note(reminder.conversation, reminder.id, text, at=now, zone=zone, outside=True)


def _text_of(meeting: Meeting, zone: str) -> str:
    minutes_left = -(-(meeting.start - clock.now()) // 60)
    when = f"{times.short_time(meeting.start, zone)} ({times.relative(minutes_left * 60)})"
    place = meeting.place and f"📍 {meeting.place}"
    return "\n".join(filter(None, (f"⏰ {meeting.title or tr('An event with no title')}", when, place, meeting.link)))


def _report_failures(reminder: Reminder, known: Agenda) -> None:
    """Tells the person once of each account that has been failing for some time."""
    lasting = {
        id_: each.problem
        for id_, each in known.readings.items()
        if each.failing_since and clock.now() - each.failing_since >= LASTING_SECONDS
    }
    if problems := [problem for id_, problem in lasting.items() if id_ not in known.told]:
        text = tr("⚠️ I cannot read your calendar, so reminders may miss new or moved events. I keep trying.")
        _send(reminder, "\n".join([text, *problems]))
    if tuple(lasting) != known.told:
        agenda.change(reminder.creator.user_id, lambda old: old.but(told=tuple(lasting)))


def _send(reminder: Reminder, text: str) -> bool:
    """Returns whether Telegram took the text."""
    try:
        with sent_mark.applied(marked=True):
            for piece in split(text):
                sending.send(reminder.conversation, piece)
    except RefusedError as error:
        logger.warning("Telegram refused a reminder", reminder=reminder.id, reason=str(error))
        return False
    return True
