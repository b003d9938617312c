from typing import Annotated

from pydantic import Field

from dormouse.i18n import tr
from dormouse.sdk import CallContext, Effect, Role, tool, translatable
from dormouse.tools.wire import Preview
from dormouse_tools.calendar import cards, changes, edits, event_texts, lines, results, saving, series, server, targets
from dormouse_tools.calendar.changes import Which
from dormouse_tools.calendar.occurrence import one_line
from dormouse_tools.calendar.targets import Target


def _preview(context: CallContext, id: str, which: Which | None = None) -> Preview:
    with targets.event_with_id(context, id) as target:
        if title := _title_if_broken(target):
            return Preview(names={"id": title, "which": tr(cards.EXTENTS["all"])})
        names = cards.of_event(target.shown, target.extent(which), is_given=bool(which))
        return Preview(names=names, notes=cards.about_mail(target.file, may_mail=target.may_mail))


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
    preview=_preview,
    sentence=translatable("Delete the event {id}"),
    keywords="cancel remove skip appointment meeting",
    icon="📅",
)
def calendar_delete(
    context: CallContext,
    id: changes.Id,
    which: Annotated[Which | None, Field(description="Of a series. Default this")] = None,
) -> str:
    """Delete a calendar event, or occurrences of one."""
    with targets.event_with_id(context, id) as target:
        if title := _title_if_broken(target):
            saving.delete(target.place.server, target.stored)
            return f"Deleted the broken event {lines.quoted(title)}."
        extent, shown = target.extent(which), target.shown
        about_mail = results.about_mail(target.file, may_mail=target.may_mail)
        if extent == "all":
            saving.delete(target.place.server, target.stored)
        else:
            remove = edits.delete_one if extent == "this" else edits.end_before
            remove(rest := target.parse(), target.event, target.place.zone)
            target.save_rest(rest)
        head = f"Deleted {results.EXTENTS[extent]}:" if shown.repeats else "Deleted:"
        return "\n".join([head, *results.stored(context, shown, target.event), *about_mail])


def _title_if_broken(target: Target) -> str:
    """Returns the title of an event that cannot be parsed, if the id names the whole of it."""
    try:
        if not target.id.occurrence:
            series.first(target.file)
    except series.BrokenEventError:
        return one_line("".join(event_texts.values(target.stored.text, "SUMMARY")[:1]), 80) or "…"
    return ""
