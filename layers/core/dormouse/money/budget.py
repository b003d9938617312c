"""The spending caps, and which of them a payment falls under."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from dormouse import clock
from dormouse.i18n import tr, translatable
from dormouse.identity import Caller, Record, Role
from dormouse.messaging.entry import Job
from dormouse.money.prices import MILLION, dollars
from dormouse.runtime import env_vars

BUDGET = "budget"
ALL = "all"

Span = Literal["day", "month", "run"]
OWNERS_SHARE = 0.2
"""The last part of the overall caps, which members and events may not spend."""
MEMBERS: dict[Span, float] = {"day": 1, "month": 10}
# Translators: these follow "my" and "your", so give all three the same gender.
CAP_NAMES: dict[Span, str] = {
    "day": translatable("daily cap of {limit}"),
    "month": translatable("monthly cap of {limit}"),
    "run": translatable("per-run cap of {limit}"),
}
# Translators: these follow "until".
FRESH_STARTS: dict[Span, str] = {
    "day": translatable("tomorrow"),
    "month": translatable("next month"),
    "run": translatable("the next run"),
}


class Budget(Record):
    """The document that holds the caps that the owner chose, in dollars. This is a stored format."""

    caps: dict[str, float] = Field(default_factory=dict)
    """The standing caps, by `WHOSE:SPAN`, where WHOSE is `all`, `members` or a user's id."""
    raised: dict[str, float] = Field(default_factory=dict)
    """The caps that were raised for one day or month alone, by `WHOSE:DATE`."""

    def usual(self, whose: str, span: Span) -> float:
        """Returns a standing cap in dollars, or its default, without any one-time raise."""
        if whose == ALL:
            return self.caps.get(
                f"{ALL}:{span}", (env_vars.DAILY_BUDGET if span == "day" else env_vars.MONTHLY_BUDGET)()
            )
        return self.caps.get(f"{whose}:{span}", self.caps.get(f"members:{span}", MEMBERS[span]))

    def caps_of(self, whose: str, today: date) -> tuple["Cap", "Cap"]:
        """Returns the monthly and the daily cap that apply today."""

        def cap(span: Span, period: str) -> Cap:
            limit = max(self.usual(whose, span), self.raised.get(f"{whose}:{period}", 0))
            return Cap(whose, span, period, round(limit * MILLION))

        return cap("month", f"{today:%Y-%m}"), cap("day", today.isoformat())


@dataclass(frozen=True)
class Cap:
    """A limit on someone's spending in one day, month or run, in millionths of a dollar."""

    whose: str
    span: Span
    period: str
    limit: int
    owners_share: int = 0
    """The last part of the limit, which this payer may not spend."""

    @property
    def usable(self) -> int:
        return self.limit - self.owners_share

    @property
    def counter(self) -> str:
        """The name of the ledger attribute that counts spending against this cap."""
        return f"day_{self.period[-2:]}" if self.span == "day" else self.span

    @property
    def name(self) -> str:
        """What it is called in the current language, such as `daily cap of $5.00`."""
        return tr(CAP_NAMES[self.span], limit=dollars(self.limit))

    @property
    def english_name(self) -> str:
        """What it is called for the model and in logs."""
        return CAP_NAMES[self.span].format(limit=dollars(self.limit))

    @property
    def until(self) -> str:
        """When this cap starts afresh, in words."""
        return tr(FRESH_STARTS[self.span])

    @property
    def raise_button(self) -> dict[str, str]:
        """The label and command of the button that raises this cap.

        The command names the new cap and the period, so that a second or a late tap adds nothing.
        """
        higher = max(round(self.limit * (2 if self.span == "day" else 1.5)), self.limit + MILLION)
        if self.span == "day":
            label = tr("Raise to {limit} for today", limit=dollars(higher))
        else:
            label = tr("Raise to {limit} for this month", limit=dollars(higher))
        return {label: f"/budget raise {self.whose} {self.period} {higher / MILLION:.2f}"}


@dataclass(frozen=True)
class Payer:
    """The person and the account that a payment is charged to, and the cap of its run if it has one."""

    caller: Caller
    account: str
    """The account that /usage lists it under: `chat:KEY`, `task:ID` or `event:SOURCE`."""
    run: Cap | None = None

    def cap_groups(self, budget: Budget, today: date) -> list[tuple[Cap, ...]]:
        """Returns the caps that apply, in groups: the run's, the member's, then everyone's.

        The caps of one group share a ledger item, and are checked in one write.
        """
        cap_groups: list[tuple[Cap, ...]] = [(self.run,)] if self.run else []
        if self.caller.role is not Role.OWNER:
            cap_groups.append(budget.caps_of(str(self.caller.user_id), today))
        overall: tuple[Cap, ...] = budget.caps_of(ALL, today)
        if self.caller.role is not Role.OWNER or self.account.startswith("event:"):
            overall = tuple(replace(cap, owners_share=round(cap.limit * OWNERS_SHARE)) for cap in overall)
        return [*cap_groups, overall]


def today(zone: str | None) -> date:
    """Returns the date in `zone`. The caps' days and months are those of the owner's zone."""
    return clock.utc_now().astimezone(ZoneInfo(zone or "UTC")).date()


def account_of(key: str, job: Job | None) -> str:
    """Returns the account that a conversation's spending is listed under. All runs of a task share one."""
    if job is None:
        return f"chat:{key}"
    kind = "task" if job.origin == "reminder" else job.origin
    return f"{kind}:{job.name}"
