"""Names people and chats in replies."""

from collections import Counter
from collections.abc import Iterable

from dormouse.configuration import contacts
from dormouse.i18n import tr


def of(ids: Iterable[int]) -> dict[int, str]:
    """Returns a name for each of these people and groups. It holds the id if no name is known, or two share one."""
    wanted = set(ids)
    known = contacts.names(wanted)
    counts = Counter(known.values())
    names = {id_: name if counts[name] == 1 else f"{name} ({id_})" for id_, name in known.items()}
    return {id_: names.get(id_) or (tr("user {id}", id=id_) if id_ > 0 else tr("chat {id}", id=id_)) for id_ in wanted}
