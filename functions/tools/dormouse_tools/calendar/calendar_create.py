from typing import Annotated, Any

from pydantic import Field

from dormouse.sdk import CallContext, Effect, Role, ToolError, tool, translatable
from dormouse.tools.wire import Preview
from dormouse_tools.calendar import cards, changes, edits, results, saving, series, server, targets
from dormouse_tools.calendar.changes import Changes


def _preview(context: CallContext, calendar: str = "", **arguments: Any) -> Preview:
    wanted = Changes(**arguments)
    with targets.calendar_named(context, calendar) as place:
        file = edits.new_file("preview", wanted, place.zone, place.organizer)
        shown = place.describe(series.first(file) or file.events[0], file, "")
        names = cards.of_changes(wanted, shown, file, place.zone) | {"calendar": shown.source.name}
        return Preview(names=names, notes=cards.about_mail(file, may_mail=place.may_mail(file)))


@tool(
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    account="writable calendar",
    function="calendar",
    grants=server.GRANTS,
    layers=server.LAYERS,
    timeout=70,
    asks="always",
    unless={"attendees": (None,)},
    because=translatable("it names attendees."),
    preview=_preview,
    sentence=translatable("Add {title} to the calendar: {start}"),
    keywords="event appointment meeting schedule book add new birthday recurring",
    icon="📅",
)
def calendar_create(
    context: CallContext,
    title: changes.Title,
    start: changes.Start,
    end: changes.End | None = None,
    minutes: changes.Minutes | None = None,
    location: changes.Location | None = None,
    description: changes.Description | None = None,
    repeat: changes.Repeat | None = None,
    timezone: changes.Timezone | None = None,
    alarm_minutes: changes.AlarmMinutes | None = None,
    attendees: changes.Attendees | None = None,
    calendar: Annotated[str, Field(description="Its name, if not the usual one", max_length=200)] = "",
) -> str:
    """Add an event to the person's calendar. Without an end, it lasts an hour or a day."""
    wanted = Changes(title, start, end, minutes, location, description, repeat, timezone, alarm_minutes, attendees)
    uid = targets.new_uid(context, wanted)
    with targets.calendar_named(context, calendar) as place:
        text = edits.finished(edits.new_file(uid, wanted, place.zone, place.organizer), is_new=True)
        file = saving.create(place.server, place.calendar, place.url_for(uid), text)
        if (event := series.first(file)) is None:
            raise ToolError("The event was stored, but its rule gives no date.")
        told = results.stored(context, place.describe(event, file, place.url_for(uid)), event)
        return "\n".join(["Created:", *told, *results.about_mail(file, may_mail=place.may_mail(file))])
