"""Names people and groups in the replies to commands."""

from collections import Counter
from collections.abc import Iterable

from dormouse.configuration import contacts
from dormouse.i18n import tr
from dormouse_control import access_requests


def names(ids: Iterable[int]) -> dict[int, str]:
    """Returns the known names of these people and groups, also of those who were turned away."""
    wanted = set(ids)
    known = contacts.names(wanted)
    if wanted - known.keys():
        return {each.id: each.name for each in access_requests.recent() if each.id in wanted and each.name} | known
    return known


def labels(ids: Iterable[int]) -> dict[int, str]:
    """Returns each one's name, or else their id, as in `user 77`. A name that two share comes with the id."""
    wanted = set(ids)
    known = names(wanted)
    counts = Counter(known.values())
    told_apart = {id_: name if counts[name] == 1 else f"{name} ({_by_id(id_)})" for id_, name in known.items()}
    return {id_: _by_id(id_) for id_ in wanted} | told_apart


def labels_with_ids(ids: Iterable[int]) -> dict[int, str]:
    """Returns labels such as `Bo (user 77)`, for where it matters who is meant: anyone can take any name."""
    wanted = set(ids)
    known = names(wanted)
    return {id_: f"{known[id_]} ({_by_id(id_)})" if id_ in known else _by_id(id_) for id_ in wanted}


def label_with_id(id_: int) -> str:
    return labels_with_ids([id_])[id_]


def _by_id(id_: int) -> str:
    return tr("user {id}", id=id_) if id_ > 0 else tr("group {id}", id=id_)
