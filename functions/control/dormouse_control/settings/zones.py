"""Finds, stores and confirms the time zone that a person types or taps."""

from dormouse.formats import time_zones
from dormouse.formats.local_time import zone_label
from dormouse.formats.time_zones import Choice
from dormouse.i18n import tr, translatable
from dormouse.identity import Caller
from dormouse_control.command_io import CommandReply, UsageError
from dormouse_control.settings import store

ASK = translatable("Which time zone are you in? Send /timezone and your city, such as: /timezone Berlin")


def find(typed: str) -> list[Choice]:
    try:
        return time_zones.choices(typed)
    except time_zones.UnknownZoneError as error:
        raise UsageError(str(error)) from None


def which_one(found: list[Choice], command: str) -> CommandReply:
    """Returns the question for a name that fits several zones. Each button sends `command` with its zone."""
    question = tr("That could be several time zones. Tap yours, or send /timezone with your city and country.")
    lines = "\n".join(f"{each}: {each.local_time}" for each in found)
    return CommandReply(
        f"{question}\n\n{lines}", tuple({zone_label(each.key): f"{command} {each.key}"} for each in found)
    )


async def choose(caller: Caller, zone: Choice) -> str:
    """Makes a zone the person's, and returns the confirmation."""
    moved = await store.change_person(caller, {"timezone": zone.key})
    return status(zone) + (" " + tr("Your reminders have moved with you: see /reminders.") if moved else "")


def status(zone: Choice) -> str:
    text = tr("Your time zone is {zone}, where it is {time}.", zone=zone, time=zone.local_time)
    if time_zones.is_fixed(zone.key):
        text += " " + tr("A fixed offset has no daylight saving: if your clocks change, send /timezone and your city.")
    return text
