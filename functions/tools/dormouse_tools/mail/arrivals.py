"""Puts a folder's matching mail in the order of arrival, without asking for the date of each.

UIDs do not give that order, since a mail that is moved gets a new one.
"""

from collections.abc import Iterable
from typing import NamedTuple

from dormouse_tools.mail import criteria
from dormouse_tools.mail.criteria import DAY, END_OF_TIME, Keys
from dormouse_tools.mail.mailbox import Mailbox

BATCH = 500
PROBES = 100
ROUNDS = 4


class Position(NamedTuple):
    """A mail's place among those of all folders and accounts. A greater one is newer."""

    arrived: int
    folder: str
    """The part of its id before the UID."""
    uid: int


class Arrivals:
    """The mail of the open folder that arrived at or after `since`, and comes before the position `before`."""

    def __init__(self, mailbox: Mailbox, since: int, before: Position) -> None:
        self._client, self._since, self._before = mailbox.client, since, before
        self._folder = str(mailbox.id_of(1)).rpartition("-")[0]
        self._days = criteria.days_around(since, before.arrived)
        self._times: dict[int, int] = {}
        self.can_sort: bool = self._client.has_capability("SORT")

    def positions(self, uids: Iterable[int]) -> list[Position]:
        """Returns the positions of those mails that are still there."""
        uids = list(uids)
        missing = sorted(set(uids) - self._times.keys())
        for start in range(0, len(missing), BATCH):
            for uid, data in self._client.fetch(missing[start : start + BATCH], ["INTERNALDATE"]).items():
                self._times[uid] = max(int(at.timestamp()), 0) if (at := data.get(b"INTERNALDATE")) else 0
        return [Position(self._times[uid], self._folder, uid) for uid in uids if uid in self._times]

    def search(self, keys: Keys) -> set[int]:
        return set(self._client.search(keys, None if _is_ascii(keys) else "UTF-8"))

    def newest(self, keys: Keys, count: int) -> tuple[list[Position], int]:
        """Returns the `count` newest mails that match, and how many match."""
        if self.can_sort:
            order = self.in_order(keys)
            return self.positions(order[:count]), len(order)
        uids = self._within_times(self.search([*self._days, *keys]))
        return self._newest_of(uids, count), len(uids)

    def in_order(self, keys: Keys) -> list[int]:
        """Returns the UIDs of all that match, the newest first. The server must be able to sort."""
        charset = "US-ASCII" if _is_ascii(keys) else "UTF-8"
        # REVERSE would leave mails of the same second in rising order.
        order: list[int] = self._client.sort(["ARRIVAL"], [*self._days, *keys], charset)[::-1]
        start = self._first_before(order, self._before) if self._before.arrived <= END_OF_TIME else 0
        end = self._first_before(order, Position(self._since, "", 0)) if self._since else len(order)
        return order[start:end]

    def _first_before(self, order: list[int], limit: Position) -> int:
        """Returns the index of the first mail that is older than `limit`. It bisects with many probes at a time."""
        low, high = 0, len(order)
        while low < high:
            probes = range(low, high, max((high - low) // PROBES, 1))
            older = {each.uid for each in self.positions(order[index] for index in probes) if each < limit}
            high = next((index for index in probes if order[index] in older), high)
            low = max((index + 1 for index in probes if index < high), default=high)
        return high

    def _within_times(self, uids: set[int]) -> set[int]:
        """Drops the mails that only the coarseness of IMAP's dates let in."""
        edges: set[int] = set()
        for edge in (self._since, self._before.arrived):
            if uids and 0 < edge <= END_OF_TIME:
                edges |= uids & self.search(criteria.days_around(edge, edge) or ["ALL"])
        return uids - {each.uid for each in self.positions(edges) if each.arrived < self._since or each >= self._before}

    def _newest_of(self, uids: set[int], count: int) -> list[Position]:
        """Dates the highest UIDs, and then only those others that the server says may be newer."""
        rest = sorted(uids, reverse=True)
        best, rest = sorted(self.positions(rest[:count]), reverse=True), rest[count:]
        for _ in range(ROUNDS):
            if not (rest and best):
                break
            rivals = self.search(["SINCE", criteria.day_of(best[-1].arrived - DAY)])
            rest = [uid for uid in rest if uid in rivals]
            sample = {*rest[:PROBES], *rest[-PROBES:], *rest[:: max(len(rest) // PROBES, 1)]}
            best = sorted([*best, *self.positions(sample)], reverse=True)[:count]
            rest = [uid for uid in rest if uid not in sample]
        return best


def _is_ascii(keys: Keys) -> bool:
    return all(each.isascii() for each in keys if isinstance(each, bytes))
