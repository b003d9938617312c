"""The ledger of what has been spent.

An estimate is charged before each request and corrected after it, so a crash is never free.

An item's `period` is a month. One item counts the spending of each cap group: a run's, a member's or everyone's. Its
`key` is `pot:WHOSE`, and it has a counter for each cap and a `hold_ID` for each request in flight. The `key` of a day's
details is `use:DAY:ACCOUNT PERSON MODEL`. Those of earlier releases end after the account.
"""

import contextlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from dormouse import clock
from dormouse.money.budget import Cap
from dormouse.money.prices import Usage
from dormouse.storage.table import ConflictError, Item, Table, Value

KEPT_SECONDS = 400 * 86_400
TOKENS = ("input", "output", "cache_read", "cache_write")
PURPOSE = "for_"
MODEL_CHARS = 200
RENEWALS = "cache_renewals"
"""The purpose under which keeping the prompt cache warm is counted."""

CapGroup = Sequence[Cap]
"""The caps that one ledger item counts."""


class CapReachedError(Exception):
    """A payment is refused because `cap` has been reached."""

    def __init__(self, cap: Cap) -> None:
        super().__init__(cap.english_name)
        self.cap = cap


@dataclass(frozen=True)
class Reservation:
    """An estimate that has been charged to some cap groups, and that `settle` corrects."""

    name: str
    amount: int
    cap_groups: Sequence[CapGroup]


def reserve(cap_groups: Sequence[CapGroup], amount: int, *, checks: bool = True) -> Reservation:
    """Charges an estimate to every cap group.

    With `checks`, it raises `CapReachedError` and charges nothing if any cap has been reached.
    """
    name = f"hold_{uuid.uuid4().hex[:12]}"
    for index, group in enumerate(cap_groups):
        if reached := _reserve(group, name, amount, checks):
            settle(Reservation(name, amount, cap_groups[:index]), 0)
            raise CapReachedError(reached)
    return Reservation(name, amount, cap_groups)


def settle(hold: Reservation, amount: int) -> list[tuple[Cap, int]]:
    """Replaces a reservation's estimate with the actual amount. Returns each cap with what is spent against it."""
    totals = []
    for group in hold.cap_groups:
        change = f"REMOVE #{hold.name} ADD " + ", ".join(f"#{cap.counter} :more" for cap in group)
        with contextlib.suppress(ConflictError):  # The SDK repeated a write that had arrived.
            item = _table().update(_key(group[0]), change, f"attribute_exists(#{hold.name})", more=amount - hold.amount)
            totals += [(cap, item[cap.counter]) for cap in group]
    return totals


def itemise(
    day: date, account: str, purpose: str, amount: int, uses: Sequence[Usage], *, user_id: int = 0, model: str = ""
) -> None:
    """Adds a payment and its tokens to the day's details, from which reports are made.

    `model` is empty for a service that is no model, such as a search.
    """
    counts = {name: sum(getattr(use, name) for use in uses) for name in TOKENS}
    counts |= {PURPOSE + purpose: amount, "calls": 1}
    change = "SET #expires = :expires ADD " + ", ".join(f"#{name} :{name}" for name in counts)
    key = {"period": f"{day:%Y-%m}", "key": f"use:{day:%d}:{account} {user_id} {model[:MODEL_CHARS]}"}
    _table().update(key, change, expires=int(clock.now()) + KEPT_SECONDS, **counts)


def claim_notice(cap: Cap, news: str) -> bool:
    """Claims the sending of a notice about a cap. Returns True only once for each notice, period and limit."""
    flag = _notice_attribute(cap, news)
    try:
        _table().update(_key(cap), f"SET #{flag} = :one", f"attribute_not_exists(#{flag})", one=1)
    except ConflictError:
        return False
    return True


def release_notice(cap: Cap, news: str) -> None:
    """Undoes the claim on a notice, so that it can be sent again."""
    _table().update(_key(cap), f"REMOVE #{_notice_attribute(cap, news)}")


def spent(cap: Cap) -> int:
    return int((_table().get(_key(cap)) or {}).get(cap.counter, 0))


def month(period: str) -> list[Item]:
    """Returns every item of a month: its cap groups' counters and its days' details."""
    return list(_table().query("#period = :period", period=period))


def runs(beginning: str, limit: int) -> list[tuple[str, int]]:
    """Returns the key and last payment time of the jobs whose key starts with `beginning`, by descending key."""
    condition = "#period = :period AND begins_with(#key, :prefix)"
    items = _table().query(condition, backwards=True, limit=limit, period="runs", prefix=f"pot:{beginning}")
    return [(item["key"].removeprefix("pot:"), item["expires"] - KEPT_SECONDS) for item in items]


def _reserve(group: CapGroup, name: str, amount: int, checks: bool) -> Cap | None:
    """Charges an estimate to one cap group. Returns the cap that prevents it, or None if it was charged."""
    checked = group if checks else ()
    if zero_cap := next((cap for cap in checked if cap.limit <= 0), None):
        return zero_cap
    change = f"SET #{name} = :amount, #expires = :expires ADD " + ", ".join(f"#{cap.counter} :amount" for cap in group)
    below = [f"(attribute_not_exists(#{cap.counter}) OR #{cap.counter} < :{cap.counter})" for cap in checked]
    values: dict[str, Value] = {cap.counter: cap.usable for cap in checked}
    values |= {"amount": amount, "expires": int(clock.now()) + KEPT_SECONDS}
    while True:
        with contextlib.suppress(ConflictError):
            _table().update(_key(group[0]), change, " AND ".join([f"attribute_not_exists(#{name})", *below]), **values)
            return None
        item = _table().get(_key(group[0])) or {}
        if name in item:
            return None
        if reached := next((cap for cap in checked if item.get(cap.counter, 0) >= cap.limit), None):
            return replace(reached, owners_share=0)
        # If none is reached any longer, another request has settled for less than its estimate.
        if reached := next((cap for cap in checked if item.get(cap.counter, 0) >= cap.usable), None):
            return reached


def _notice_attribute(cap: Cap, notice: str) -> str:
    return f"told_{notice}_{cap.counter}_{cap.limit}"


def _key(cap: Cap) -> dict[str, str]:
    return {"period": "runs" if cap.span == "run" else cap.period[:7], "key": f"pot:{cap.whose}"}


def _table() -> Table:
    return Table("spending")
