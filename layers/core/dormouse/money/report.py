"""Sums a month's spending from the ledger."""

from collections import Counter
from dataclasses import dataclass, field

from dormouse.money import ledger
from dormouse.money.budget import Cap
from dormouse.storage.table import Item


@dataclass
class MonthlyReport:
    """A month's spending: the counters of each cap group, and totals by day, account, purpose and kind of token."""

    counters: dict[str, Item] = field(default_factory=dict)
    by_day: Counter[int] = field(default_factory=Counter)
    by_account: Counter[str] = field(default_factory=Counter)
    by_purpose: Counter[str] = field(default_factory=Counter)
    tokens: Counter[str] = field(default_factory=Counter)

    def spent(self, cap: Cap) -> int:
        return int(self.counters.get(cap.whose, {}).get(cap.counter, 0))

    def estimated(self, whose: str) -> int:
        """Returns how much is still an estimate: for requests in flight, and for those that a crash cut off."""
        return sum(amount for name, amount in self.counters.get(whose, {}).items() if name.startswith("hold_"))


def month(period: str, only: str | None = None) -> MonthlyReport:
    """Returns the report of a month. With `only`, the details are those of that account."""
    report = MonthlyReport()
    for item in ledger.month(period):
        kind, _, rest = item["key"].partition(":")
        if kind == "pot":
            report.counters[rest] = item
            continue
        day, _, account = rest.partition(":")
        if only not in (None, account):
            continue
        costs = {name.removeprefix(ledger.PURPOSE): n for name, n in item.items() if name.startswith(ledger.PURPOSE)}
        report.by_purpose.update(costs)
        report.by_day[int(day)] += sum(costs.values())
        report.by_account[account] += sum(costs.values())
        report.tokens.update({name: item[name] for name in ledger.TOKENS})
    return report
