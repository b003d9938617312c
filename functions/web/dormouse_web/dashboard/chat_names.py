"""Makes the names under which the dashboard shows chats and people."""

from collections import Counter
from collections.abc import Iterable

from dormouse.configuration import contacts, group_upgrades
from dormouse.messaging import history

MESSAGES_SEARCHED = 10


class ChatNames:
    """The names of some chats and people, fetched together. A name that two of them share comes with the id."""

    def __init__(self, ids: Iterable[int], owner_id: int) -> None:
        wanted = set(ids) - {owner_id}
        new_ids = {old: new for new, old in group_upgrades.former_ids(wanted).items()}
        known = contacts.names({*wanted, *new_ids.values()})
        names = {id_: known.get(new_ids.get(id_, id_)) or known.get(id_) or _name_in_history(id_) for id_ in wanted}
        counts = Counter([*names.values(), "You", "Your chat"])
        self._owner_id = owner_id
        self._names = {
            id_: _told_apart(name, new_ids.get(id_, id_), is_shared=counts[name] > 1) for id_, name in names.items()
        }

    def chat(self, scope: int, topic: int = 0) -> str:
        name = "Your chat" if scope == self._owner_id else self._names[scope]
        return f"{name}, topic {topic}" if topic else name

    def person(self, user_id: int) -> str:
        return "You" if user_id == self._owner_id else self._names[user_id]


def _told_apart(name: str, id_: int, *, is_shared: bool) -> str:
    if not name:
        return f"Group {id_}" if id_ < 0 else f"User {id_}"
    return f"{name} ({id_})" if is_shared else name


def _name_in_history(id_: int) -> str:
    """Returns the name of a person who has not written since names are stored apart."""
    messages = history.latest(id_, MESSAGES_SEARCHED) if id_ > 0 else ()
    return next((message.name for message in messages if message.user_id == id_), "")
