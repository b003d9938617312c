"""Plans the allowed people and groups, and the owner's time zone."""

from collections.abc import Iterator
from functools import partial

from dormouse.configuration import group_upgrades, preferences
from dormouse.configuration.access import ACCESS, MAX_LISTED, Access
from dormouse.configuration.preferences import PersonPreferences
from dormouse.formats.time_zones import UnknownZoneError, find_zone
from dormouse.identity import Conversation
from dormouse.reminders import changes
from dormouse.storage import config_table
from dormouse_cli.moving.found import Kind
from dormouse_cli.moving.planning.steps import Planner, Step, left

KIND: Kind = "People and groups"


def plan(planner: Planner) -> Iterator[Step]:
    if planner.found.zone:
        yield _zone(planner)
    for id_, note in planner.found.allowed.items():
        what, scope = f"{'User' if id_ > 0 else 'Group'} {id_}", group_upgrades.scope_of(planner.here(id_))
        access = planner.access
        if (
            scope == planner.owner.user_id != id_
            and id_ in access.allowed
            and planner.earlier(KIND, what, id_, "allowed")
        ):
            yield left(KIND, what, f"An earlier import allowed them as another person. /deny user {id_} ends that.")
        elif scope == planner.owner.user_id:
            yield Step(KIND, what, "there", detail="you, the owner")
        elif step := planner.earlier(KIND, what, scope, "allowed"):
            yield step
        elif scope in access.denied:
            yield left(KIND, what, "You have denied them here.")
        elif len(access.allowed) >= MAX_LISTED:
            yield left(KIND, what, f"The list holds {MAX_LISTED:,}.")
        else:
            yield _allowing(planner, what, scope, note)


def _allowing(planner: Planner, what: str, scope: int, note: str) -> Step:
    before, planner.access = planner.access, planner.access.with_allowed(scope)
    notes = [note] if note else []
    if before.policy == "owner_only" and (earlier := [each for each in before.allowed if each != scope]):
        notes.append(f"The policy becomes allowlist, which also lets in {', '.join(map(str, earlier))} again.")
    step = planner.bring(KIND, what, scope, "allowed", notes)
    if scope in before.allowed and before.serves(Conversation(chat_id=scope)):
        step.outcome, step.notes = "there", []
    else:
        step.detail = "allowed"
        step.apply = partial(
            config_table.change, Access, ACCESS, lambda old: old if scope in old.denied else old.with_allowed(scope)
        )
    return step


def _zone(planner: Planner) -> Step:
    what, own = f"The time zone {planner.found.zone}", planner.owner.timezone
    try:
        zone = find_zone(planner.found.zone).key
    except UnknownZoneError:
        return left("Settings", what, "There is no such zone.")
    if own == zone:
        return Step("Settings", what, "there")
    if own:
        return left("Settings", what, f"Yours is {own} here, which stays. The jobs keep theirs.")
    return Step("Settings", what, "brought", apply=partial(_set_zone, planner.owner.user_id, zone))


def _set_zone(user_id: int, zone: str) -> None:
    changes.move_to_zone(user_id, zone)
    config_table.change(PersonPreferences, preferences.person_id(user_id), lambda old: old.changed({"timezone": zone}))
