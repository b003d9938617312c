"""The caps, and which of them a payment falls under."""

from dataclasses import dataclass
from datetime import date
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from dormouse import clock
from dormouse.identity import Caller, Record, Role
from dormouse.messaging.entry import Job
from dormouse.money.prices import MILLION, dollars
from dormouse.runtime import env_vars

BUDGET = "budget"
ALL = "all"

Span = Literal["day", "month", "run"]
MEMBERS: dict[Span, float] = {"day": 1, "month": 10}


class Budget(Record):
    """What the owner chose, in dollars. A stored format."""

    caps: dict[str, float] = Field(default_factory=dict)
    """By `WHOSE:SPAN`, where WHOSE is `all`, `members` or a user's id."""
    raised: dict[str, float] = Field(default_factory=dict)
    """For one day or month alone, by `WHOSE:DATE`."""

    def usual(self, whose: str, span: Span) -> float:
        if whose == ALL:
            return self.caps.get(
                f"{ALL}:{span}", (env_vars.DAILY_BUDGET if span == "day" else env_vars.MONTHLY_BUDGET)()
            )
        return self.caps.get(f"{whose}:{span}", self.caps.get(f"members:{span}", MEMBERS[span]))

    def caps_of(self, whose: str, today: date) -> tuple["Cap", "Cap"]:
        def cap(span: Span, period: str) -> Cap:
            limit = max(self.usual(whose, span), self.raised.get(f"{whose}:{period}", 0))
            return Cap(whose, span, period, round(limit * MILLION))

        return cap("month", f"{today:%Y-%m}"), cap("day", today.isoformat())


@dataclass(frozen=True)
class Cap:
    whose: str
    span: Span
    period: str
    limit: int

    @property
    def counter(self) -> str:
        """Its attribute in the ledger."""
        return f"day_{self.period[-2:]}" if self.span == "day" else self.span

    @property
    def name(self) -> str:
        return f"{ {'day': 'daily', 'month': 'monthly', 'run': 'per-run'}[self.span] } cap of {dollars(self.limit)}"

    @property
    def raise_button(self) -> dict[str, str]:
        """It names the new cap and the period, so that a second or a late tap adds nothing."""
        higher = max(round(self.limit * (2 if self.span == "day" else 1.5)), self.limit + MILLION)
        label = f"Raise to {dollars(higher)} for {'today' if self.span == 'day' else 'this month'}"
        return {label: f"/budget raise {self.whose} {self.period} {higher / MILLION:.2f}"}


@dataclass(frozen=True)
class Payer:
    caller: Caller
    account: str
    """What /usage lists it under: `chat:KEY`, `task:ID` or `event:SOURCE`."""
    run: Cap | None = None

    def pots(self, budget: Budget, today: date) -> list[tuple[Cap, ...]]:
        """The caps of one pot are checked in one write. The narrowest pot comes first."""
        own = [] if self.caller.role is Role.OWNER else [budget.caps_of(str(self.caller.user_id), today)]
        return [*([(self.run,)] if self.run else []), *own, budget.caps_of(ALL, today)]


def today(zone: str | None) -> date:
    """Days and months are those of the owner's zone."""
    return clock.utc_now().astimezone(ZoneInfo(zone or "UTC")).date()


def account_of(key: str, job: Job | None) -> str:
    """What a conversation's spending is listed under. All runs of a task share one."""
    return f"{'task' if job.origin == 'reminder' else job.origin}:{job.name}" if job else f"chat:{key}"
