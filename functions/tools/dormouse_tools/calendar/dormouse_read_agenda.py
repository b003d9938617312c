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
from dormouse.sdk import CallContext, Effect, Role, tool
from dormouse.text import shorten
from dormouse_tools.calendar import occurrences, server
from dormouse_tools.calendar.occurrence import Occurrence

LARGE_LINK_CHARS = 200_000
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
    grants=server.GRANTS,
    layers=server.LAYERS,
    timeout=agenda.READER_SECONDS,
)
def dormouse_read_agenda(context: CallContext, account_id: str, known: str) -> str:
    """Return one account's coming events, for the reminders function. `known` and the result are a `Reading`."""
    accounts = store.of_caller(context)
    only_this = accounts.model_copy(
        update={"calendars": tuple(each for each in accounts.calendars if each.id == account_id)}
    )
    new = _read(context.caller.user_id, only_this, time_zones.of(context.caller), Reading.model_validate_json(known))
    room = MAX_BYTES // max(len(accounts.calendars), 1)
    return new.model_copy(update={"meetings": _first_that_fit(new.meetings, room)}).model_dump_json()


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
    return old.failed(f"{failure.name}: {failure.reason}").model_copy(update={"meetings": tuple(meetings.values())})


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
