import unicodedata
from typing import Annotated

from pydantic import Field

from dormouse.accounts import store
from dormouse.formats import time_zones
from dormouse.sdk import CallContext, Effect, Role, tool, translatable
from dormouse_tools.calendar import lines, occurrences, server, spans
from dormouse_tools.calendar.occurrence import Occurrence

MAX_SHOWN = 200
MAX_IN_FULL = 3


@tool(
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    account="calendar",
    function="calendar",
    grants=server.GRANTS,
    layers=server.LAYERS,
    timeout=70,
    memory=1024,
    brings_outside_in=True,
    sentence=translatable("Read the calendar from {since} to {until}"),
    keywords="agenda schedule appointments meetings today tomorrow week plans caldav ical",
    icon="📅",
)
def calendar_events(
    context: CallContext,
    since: spans.Since,
    until: spans.Until,
    query: Annotated[str, Field(description="Words that must all occur in the event", max_length=200)] = "",
) -> str:
    """List the events in the person's calendars, with their ids. Up to 3 results come with their whole notes."""
    zone = time_zones.of(context.caller)
    start, end = spans.parse(since, until, zone)
    found = occurrences.between(context.caller.user_id, store.of_caller(context), start, end, zone)
    words = _plain(query).replace('"', " ").split()
    events = [each for each in found.occurrences if _has_words(each, words)]
    # The span is not repeated here, so that a task's check on "now" sees a change only when the events change.
    head = f"Times are in {time_zones.describe(context.caller)}."
    if not events:
        head = "No events" + (" match" if words else "") + (" in what could be read." if found.failures else ".")
    shown = [lines.line(each, in_full=len(events) <= MAX_IN_FULL) for each in events[:MAX_SHOWN]]
    if rest := events[MAX_SHOWN:]:
        shown.append(f"{len(rest)} more. Ask again with since={rest[0].start:%Y-%m-%dT%H:%M}, or with a query.")
    return "\n".join([*lines.problems(found), head, *shown])


def _has_words(event: Occurrence, words: list[str]) -> bool:
    if not words:
        return True
    people = [f"{each.name} {each.address}" for each in event.attendees]
    parts = (event.title, event.location, event.description, event.organizer, event.source.name, *people)
    text = _plain(" ".join(parts))
    return all(word in text for word in words)


def _plain(text: str) -> str:
    """Returns a text without case and accents."""
    return "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))
