"""Gives each list that a chat can see a name that means only it there, and finds a list by that name."""

from collections.abc import Iterable

from dormouse.configuration import contacts
from dormouse.household import lists, people
from dormouse.household.lists import SharedList


def labelled(scope: int) -> list[tuple[str, SharedList]]:
    """Returns the lists that a chat can see, each with the name that means it there.

    Another's list that has the name of an earlier one is told apart by whose it is.
    """
    found: dict[str, tuple[str, SharedList]] = {}
    for each in lists.visible_in(scope):
        label = each.name
        if _key(label) in found:
            label = f"{each.name} ({names_of([each.scope])})"
        if _key(label) in found:
            label = f"{each.name} ({each.scope}.{each.id})"
        found[_key(label)] = label, each
    return list(found.values())


def among(visible: Iterable[tuple[str, SharedList]], name: str) -> SharedList | None:
    return next((each for label, each in visible if _key(label) == _key(name)), None)


def _key(name: str) -> str:
    """Returns a name for comparing, in which "the Shopping list" is "shopping"."""
    return people.folded(name).removeprefix("the ").removesuffix(" list")


def names_of(scopes: Iterable[int]) -> str:
    known = contacts.names(wanted := list(scopes))
    return ", ".join(people.short_name(known.get(scope, "")) or str(scope) for scope in wanted)
