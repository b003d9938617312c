"""Finds the person of the household whom a command names."""

from collections.abc import Sequence

from dormouse.household import people
from dormouse.household.people import Person
from dormouse.i18n import tr
from dormouse_control.command_io import UsageError


def one(among: Sequence[Person], name: str) -> Person:
    found = people.named(among, name)
    if not found:
        raise UsageError(tr("I know nobody of that name. /people lists everyone."))
    if len(found) > 1:
        names = ", ".join(f"{each.caller.name} ({each.id})" for each in found)
        raise UsageError(tr("That could be {names}. Give the number instead.", names=names))
    return found[0]


def leading(among: Sequence[Person], words: list[str]) -> tuple[Person, list[str]]:
    """Returns the person whose name the words begin with, and the rest, which is never empty for two words or more."""
    lengths = range(min(len(words) - 1, people.NAME_WORDS), 1, -1)
    length = next((each for each in lengths if len(people.named(among, " ".join(words[:each]))) == 1), 1)
    return one(among, " ".join(words[:length])), words[length:]
