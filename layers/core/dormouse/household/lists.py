"""Stores lists. Each is one item in the box of the chat that made it, and is changed by a conditional write.

A chat that it is shared with has a pointer to it, which gives no access by itself: the list says who may see it.
"""

import random
import time
from collections.abc import Callable

from pydantic import Field

from dormouse import clock
from dormouse.household.people import folded
from dormouse.i18n import tr
from dormouse.identity import Record
from dormouse.storage.table import ConflictError, Item, Table, Value
from dormouse.tools.wire import ToolError

BOX = "lists:"
MAX_LISTS = 50
MAX_ITEMS = 90  # With its other buttons, within the 100 that Telegram takes for one message.
MAX_ITEM_CHARS = 200
MAX_NAME_CHARS = 40
MAX_SHARES = 20
NUMBER_SECONDS = 400 * 86_400
MAX_ATTEMPTS = 20
REMEMBERED_CALLS = 20


class ListItem(Record):
    """One line of a list."""

    id: str
    text: str
    user_id: int
    """Who added it."""
    marked: bool = False
    is_done: bool = False


class SharedList(Record):
    """A list, with who can see it. This is a stored format."""

    scope: int
    """The chat that made it, which alone can share, rename or delete it."""
    id: int
    name: str
    named_by: int
    """Who chose the name, or 0 if outside content was in view."""
    items: tuple[ListItem, ...] = ()
    shared_with: tuple[int, ...] = ()
    """The scopes of the other chats that can see and edit it."""
    messages: dict[int, tuple[int, int]] = Field(default_factory=dict)
    """For each scope, the chat and the id of the newest message that shows it."""
    calls: tuple[int, ...] = ()
    """Checksums of the latest calls that changed it."""

    def but(self, **changes: object) -> "SharedList":
        return self.model_copy(update=changes)

    def is_open_to(self, scope: int) -> bool:
        return scope == self.scope or scope in self.shared_with

    def without(self, scope: int) -> "SharedList":
        """Returns a copy that is no longer shared with this chat."""
        messages = {each: message for each, message in self.messages.items() if each != scope}
        return self.but(shared_with=tuple(each for each in self.shared_with if each != scope), messages=messages)

    def ticked(self, ids: set[str], *, is_done: bool) -> "SharedList":
        items = (each.model_copy(update={"is_done": is_done}) if each.id in ids else each for each in self.items)
        return self.but(items=tuple(items))

    def cleared(self) -> "SharedList":
        return self.but(items=tuple(each for each in self.items if not each.is_done))


def visible_in(scope: int) -> list[SharedList]:
    """Returns a chat's own lists, and then those that are shared with it."""
    items = _box(scope)
    pointed = (find(item["home"], item["number"]) for item in items if "home" in item)
    return [*_parsed(items), *(each for each in pointed if each and each.is_open_to(scope))]


def find(home: int, id_: int) -> SharedList | None:
    item = Table("household").get(_key(home, id_))
    return SharedList.model_validate_json(item["body"]) if item and "body" in item else None


def create(scope: int, name: str, named_by: int) -> SharedList:
    """Makes a list, or returns the chat's own of that name, which someone may have made at the same moment."""
    for _ in range(MAX_ATTEMPTS):
        own = _parsed(items := _box(scope))
        if same := next((each for each in own if folded(each.name) == folded(name)), None):
            return same
        if len(own) >= MAX_LISTS:
            raise ToolError(f"This chat has {MAX_LISTS} lists already. Delete one first.")
        last = max((int(item["id"]) for item in items if "home" not in item), default=0)
        new = SharedList(scope=scope, id=last + 1, name=name, named_by=named_by)
        if _save(new, 0):
            return new
    raise ConflictError("Too many new lists at once")


def change(home: int, id_: int, by: int, edit: Callable[[SharedList], SharedList]) -> SharedList:
    """Applies `edit` for the chat `by`, again if someone else wrote meanwhile. Returns the new list."""
    for attempt in range(MAX_ATTEMPTS):
        item = Table("household").get(_key(home, id_))
        if not (item and "body" in item) or not (old := SharedList.model_validate_json(item["body"])).is_open_to(by):
            raise ToolError(tr("That list is gone, or is no longer shared with this chat."))
        if (new := edit(old)) == old or _save(new, item["revision"]):
            return new
        time.sleep(random.uniform(0, 0.01 * attempt))
    raise ConflictError("Too many writers of a list")


def point(scope: int, to: SharedList) -> None:
    """Lets a chat find a list. Call it before the list is shared."""
    Table("household").put(_pointer(scope, to) | {"home": to.scope, "number": to.id})


def remove_pointer(scope: int, to: SharedList) -> None:
    Table("household").delete(_pointer(scope, to))


def delete(gone: SharedList) -> None:
    """Deletes a list, and keeps its number in use, so that an old message's buttons reach no new list."""
    Table("household").put(_key(gone.scope, gone.id) | {"expires": int(clock.now()) + NUMBER_SECONDS})
    for scope in gone.shared_with:
        remove_pointer(scope, gone)


def _save(new: SharedList, revision: int) -> bool:
    item: Item = _key(new.scope, new.id) | {"revision": revision + 1, "body": new.model_dump_json()}
    try:
        if revision:
            Table("household").put(item, "#revision = :revision", revision=revision)
        else:
            Table("household").put(item, "attribute_not_exists(#id)")
    except ConflictError:
        return False
    return True


def _box(scope: int) -> list[Item]:
    return list(Table("household").query("#box = :box", box=f"{BOX}{scope}"))


def _parsed(items: list[Item]) -> list[SharedList]:
    return [SharedList.model_validate_json(item["body"]) for item in items if "body" in item]


def _key(home: int, id_: int) -> dict[str, Value]:
    return {"box": f"{BOX}{home}", "id": f"{id_:06d}"}


def _pointer(scope: int, to: SharedList) -> dict[str, Value]:
    return {"box": f"{BOX}{scope}", "id": f"shared:{to.scope}:{to.id}"}
