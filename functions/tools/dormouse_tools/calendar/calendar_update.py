from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

from icalendar import Calendar, Event
from pydantic import Field

from dormouse.sdk import CallContext, Effect, Role, ToolError, tool, translatable
from dormouse.tools.wire import Preview
from dormouse_tools.calendar import cards, changes, edits, results, saving, series, server, targets
from dormouse_tools.calendar.changes import Changes, Which
from dormouse_tools.calendar.targets import Target


class _Plan(NamedTuple):
    """What a call will store."""

    extent: Which
    file: Calendar
    stamp: str
    """That of the call's occurrence in `file`."""
    earlier_part: Calendar | None = None
    """For "following", what is left of the old series. `file` is then a new one."""


def _preview(context: CallContext, id: str, which: Which | None = None, **arguments: Any) -> Preview:
    wanted = Changes(**arguments)
    with targets.event_with_id(context, id) as target:
        plan, place = _plan(target, wanted, which, "preview"), target.place
        shown = place.describe(_occurrence(target, plan.file, plan.stamp), plan.file, "")
        names = cards.of_event(target.shown, plan.extent, is_given=bool(which))
        names |= cards.of_changes(wanted, shown, plan.file, place.zone)
        people = plan.file if wanted.attendees else target.file
        return Preview(names=names, notes=cards.about_mail(people, may_mail=_may_mail(target, plan)))


@tool(
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    account="writable calendar",
    function="calendar",
    grants=server.GRANTS,
    layers=server.LAYERS,
    timeout=70,
    brings_outside_in=True,
    asks="always",
    unless={"attendees": (None,)},
    because=translatable("it names attendees."),
    preview=_preview,
    sentence=(translatable("Move the event {id} to {start}"), translatable("Change the event {id}")),
    keywords="move reschedule postpone rename edit change appointment meeting",
    icon="📅",
)
def calendar_update(
    context: CallContext,
    id: changes.Id,
    which: Annotated[
        Which | None, Field(description="Of a series. Default this. The others move as far as this one does")
    ] = None,
    title: changes.Title | None = None,
    start: changes.Start | None = None,
    end: changes.End | None = None,
    minutes: changes.Minutes | None = None,
    location: changes.Location | None = None,
    description: changes.Description | None = None,
    repeat: changes.Repeat | None = None,
    timezone: changes.Timezone | None = None,
    alarm_minutes: changes.AlarmMinutes | None = None,
    attendees: changes.Attendees | None = None,
) -> str:
    """Change or move a calendar event. What is left out stays, as does its length. An empty value removes."""
    wanted = Changes(title, start, end, minutes, location, description, repeat, timezone, alarm_minutes, attendees)
    uid = targets.new_uid(context, id, wanted)
    with targets.event_with_id(context, id) as target:
        plan = _plan(target, wanted, which, uid)
        may_mail = _may_mail(target, plan)
        # Only in these cases has the policy asked.
        if may_mail and not (context.marked or context.by_hand or attendees):
            raise ToolError("Not changed: its attendees may be mailed. Read it with calendar_events, then call again.")
        file, url = _save(target, plan, uid)
        event = _occurrence(target, file, plan.stamp)
        told = results.stored(context, target.place.describe(event, file, url), event)
        head = f"Changed {results.EXTENTS[plan.extent]}:" if series.repeats(target.file) else "Changed:"
        return "\n".join([head, *told, *results.about_mail(file, may_mail=may_mail)])


def _plan(target: Target, wanted: Changes, which: Which | None, uid: str) -> _Plan:
    if replace(wanted, start=wanted.start or None, end=wanted.end or None) == Changes():
        raise ToolError("Give at least one thing to change, such as start or title.")
    extent, event, zone, file = target.extent(which), target.event, target.place.zone, target.parse()
    earlier_part = None
    if extent == "following":
        edits.end_before(earlier_part := target.parse(), event, zone)
        edits.begin_with(file, event, uid, zone)
    change = edits.change_one if extent == "this" else edits.change_all
    return _Plan(extent, file, change(file, event, wanted, zone, target.place.organizer), earlier_part)


def _save(target: Target, plan: _Plan, uid: str) -> tuple[Calendar, str]:
    """Returns the file as stored, and its URL. A new series is stored before the old is cut, so that none is lost."""
    opened, calendar = target.place.server, target.place.calendar
    if plan.earlier_part is None:
        return saving.replace(opened, calendar, target.stored, target.text_of(plan.file)), target.stored.url
    url = target.place.url_for(uid)
    file = saving.create(opened, calendar, url, target.text_of(plan.file, is_new=True))
    try:
        target.save_rest(plan.earlier_part)
    except saving.NotChangedError:
        with suppress(ToolError):
            if new := opened.read(calendar, url):
                opened.delete(new)
        raise
    return file, url


def _occurrence(target: Target, file: Calendar, stamp: str) -> Event:
    """Returns the call's occurrence, or the first if a new rule leaves that one out."""
    if (event := edits.find(file, stamp, target.place.zone) or series.first(file)) is None:
        raise ToolError("repeat: with this rule the event has no date left.")
    return event


def _may_mail(target: Target, plan: _Plan) -> bool:
    has_attendees = any("ATTENDEE" in each for each in plan.file.events)
    return target.may_mail or (has_attendees and target.place.server.is_provider("fastmail"))
