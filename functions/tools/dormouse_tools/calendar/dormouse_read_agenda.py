import re
from datetime import timedelta
from zoneinfo import ZoneInfo

from dormouse import clock
from dormouse.accounts import store
from dormouse.accounts.record import Accounts
from dormouse.formats import time_zones
from dormouse.policy import links
from dormouse.reminders import agenda
from dormouse.reminders.agenda import Meeting, Reading
from dormouse.reminders.changes import ScheduleRequest
from dormouse.runtime import aws
from dormouse.sdk import CallContext, Effect, Role, grants, tool
from dormouse.text import shorten, well_formed
from dormouse_tools.calendar import occurrences, server
from dormouse_tools.calendar.occurrence import Occurrence

LARGE_LINK_CHARS = 200_000
LARGE_LINK_SECONDS = 1740
"""A large link is fetched at every sixth call, and just before a reminder."""
BEHIND_SECONDS = 900
"""How far back to read, so that an event which takes no time is seen to have begun."""
MAX_BYTES = 300_000
"""For the events of all accounts, of the 400 KB of an item. The latest are left for a later call."""
MAX_LINK_CHARS = 500
MAX_NOTES_CHARS = 20_000
CALL_HOSTS = re.compile(r"(^|\.)(zoom|meet|teams|webex|whereby|gotomeeting|chime|facetime|telemost|jitsi)\.")


@tool(
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    internal=True,
    function="calendar",
    grants=server.GRANTS
    + grants.table("reminders", "GetItem", "PutItem", keys=(f"{agenda.BOX}*",))
    + grants.function("reminders"),
    layers=("calendar", "http"),
    timeout=200,
)
def dormouse_read_agenda(context: CallContext, is_urgent: bool = False) -> str:
    """Bring the caller's agenda up to date. The reminders function starts it, and does not wait."""
    user_id, accounts = context.caller.user_id, store.of_caller(context)
    known = agenda.read(user_id).readings
    readings = {account.id: known.get(account.id, Reading()) for account in accounts.calendars}
    room = MAX_BYTES // max(len(readings), 1)
    try:
        for account in accounts.calendars:
            old = readings[account.id]
            if is_urgent or not old.is_large_link or clock.now() - old.read_at >= LARGE_LINK_SECONDS:
                readings[account.id] = _failed(old, account.name)  # It stays so if reading crashes or takes too long.
                only_this = accounts.model_copy(update={"calendars": (account,)})
                new = _read(user_id, only_this, time_zones.of(context.caller), old)
                readings[account.id] = new.model_copy(update={"meetings": _first_that_fit(new.meetings, room)})
    finally:
        _store(user_id, readings)
    return "Read."


def _read(user_id: int, accounts: Accounts, zone: ZoneInfo, old: Reading) -> Reading:
    """Reads one account. A calendar that cannot be read keeps the events that it last had."""
    start = clock.utc_now() - timedelta(seconds=BEHIND_SECONDS)
    found = occurrences.between(user_id, accounts, start, start + timedelta(seconds=agenda.AHEAD_SECONDS), zone)
    meetings = {each.key: _meeting(each) for each in found.occurrences if not (each.is_all_day or each.is_declined)}
    is_large_link = found.link_chars > LARGE_LINK_CHARS
    if not found.failures:
        return Reading(meetings=tuple(meetings.values()), read_at=clock.now(), is_large_link=is_large_link)
    is_all_unknown = any(failure.name == failure.account.name for failure in found.failures)
    for each in old.meetings:
        if is_all_unknown or any(failure.name.startswith(each.calendar) for failure in found.failures):
            meetings.setdefault(each.id, each)
    failure = found.failures[0]
    return _failed(old, f"{failure.name}: {failure.reason}").model_copy(update={"meetings": tuple(meetings.values())})


def _failed(old: Reading, problem: str) -> Reading:
    changes = {"failing_since": old.failing_since or clock.now(), "problem": shorten(well_formed(problem), 600)}
    return old.model_copy(update=changes)


def _meeting(event: Occurrence) -> Meeting:
    people = " ".join([event.organizer, *(f"{each.name} {each.address}" for each in event.attendees)])
    link = _call_link(event)
    return Meeting(
        id=event.key,
        start=int(event.start.timestamp()),
        title=event.title,
        place="" if link.startswith(event.location.rstrip("…")) else event.location.replace(link, "").strip(" ,;"),
        link=link,
        calendar=event.source.name,
        people=shorten(people.strip(), 300),
    )


def _call_link(event: Occurrence) -> str:
    """Returns the link of an event's video call, or else its own link. Other links in its notes do not count."""
    own = _links_in(event.link_texts)
    calls = [url for url in own + _links_in(event.description) if CALL_HOSTS.search(links.host_of(url) or "")]
    return next(iter(calls + own), "")


def _links_in(text: str) -> list[str]:
    return [url for url in links.find(text[:MAX_NOTES_CHARS]) if "://" in url and len(url) <= MAX_LINK_CHARS]


def _first_that_fit(meetings: tuple[Meeting, ...], room: int) -> tuple[Meeting, ...]:
    kept = []
    for each in sorted(meetings, key=lambda each: each.start):
        if each.start >= clock.now() - BEHIND_SECONDS and (room := room - len(each.model_dump_json().encode())) >= 0:
            kept.append(each)
    return tuple(kept)


def _store(user_id: int, readings: dict[str, Reading]) -> None:
    """Stores the readings, and has the reminders that wait for them armed."""
    before, after = agenda.change(
        user_id, lambda old: old.but(readings=readings, asked_at=0, answered_at=clock.now(), waiting=())
    )
    for id_ in before.waiting if after.meetings else ():
        aws.start_function("reminders", ScheduleRequest(kind="arm", id=id_).model_dump_json())
