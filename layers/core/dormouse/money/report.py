"""Sums a month's spending from the ledger."""

from collections import Counter
from dataclasses import dataclass, field

from dormouse.money import ledger
from dormouse.money.budget import Cap
from dormouse.storage.table import Item


@dataclass(frozen=True)
class Detail:
    """What was spent on one day, for one account, person and model."""

    day: int
    account: str
    user_id: int | None
    """None in what earlier releases stored, as is `model`."""
    model: str | None
    by_purpose: dict[str, int]
    tokens: dict[str, int]

    @property
    def amount(self) -> int:
        return sum(self.by_purpose.values())


@dataclass
class MonthlyReport:
    """A month's spending: the counters of each cap group, and totals by day, account, purpose and kind of token."""

    counters: dict[str, Item] = field(default_factory=dict)
    by_day: Counter[int] = field(default_factory=Counter)
    by_account: Counter[str] = field(default_factory=Counter)
    by_purpose: Counter[str] = field(default_factory=Counter)
    tokens: Counter[str] = field(default_factory=Counter)
    details: list[Detail] = field(default_factory=list)

    def spent(self, cap: Cap) -> int:
        return int(self.counters.get(cap.whose, {}).get(cap.counter, 0))

    def estimated(self, whose: str) -> int:
        """Returns how much is still an estimate: for requests in flight, and for those that a crash cut off."""
        return sum(amount for name, amount in self.counters.get(whose, {}).items() if name.startswith("hold_"))

    def add(self, detail: Detail) -> None:
        self.details.append(detail)
        self.by_purpose.update(detail.by_purpose)
        self.by_day[detail.day] += detail.amount
        self.by_account[detail.account] += detail.amount
        self.tokens.update(detail.tokens)


def month(period: str, only: str | None = None) -> MonthlyReport:
    """Returns the report of a month. With `only`, the details are those of that account."""
    report = MonthlyReport()
    for item in ledger.month(period):
        kind, _, rest = item["key"].partition(":")
        if kind == "pot":
            report.counters[rest] = item
        elif only in (None, (detail := _parse(item)).account):
            report.add(detail)
    return report


def _parse(item: Item) -> Detail:
    _, day, payer = item["key"].split(":", 2)
    account, _, rest = payer.partition(" ")
    user_id, _, model = rest.partition(" ")
    return Detail(
        day=int(day),
        account=account,
        user_id=int(user_id) if rest else None,
        model=model if rest else None,
        by_purpose={
            name.removeprefix(ledger.PURPOSE): n for name, n in item.items() if name.startswith(ledger.PURPOSE)
        },
        tokens={name: item[name] for name in ledger.TOKENS},
    )
