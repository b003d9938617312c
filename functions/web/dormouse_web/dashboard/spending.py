"""The route that reports a month's spending, in dollars."""

import calendar
from collections import Counter

from pydantic import Field

from dormouse.accounts import holders
from dormouse.money import report
from dormouse.money.budget import ALL, BUDGET, Budget, today
from dormouse.money.prices import MILLION
from dormouse.reminders import store
from dormouse.reminders.record import Reminder
from dormouse.storage import config_table
from dormouse.text import shorten
from dormouse_web.dashboard.chat_names import chat_name
from dormouse_web.dashboard.route_io import Fields, Json, Request

MAX_NAMED_ACCOUNTS = 30


class SpendingQuery(Fields):
    """The query that says which month to report. The default is the current one."""

    month: str | None = Field(default=None, pattern=r"^2[0-9]{3}-(0[1-9]|1[0-2])$")


def month(request: Request) -> Json:
    day = today(request.owner.timezone)
    period = request.query(SpendingQuery).month or f"{day:%Y-%m}"
    spent = report.month(period)
    monthly, daily = config_table.read(Budget, BUDGET).caps_of(ALL, day)
    days = range(1, calendar.monthrange(int(period[:4]), int(period[5:]))[1] + 1)
    accounts = spent.by_account.most_common()
    return {
        "month": period,
        "today": day.isoformat(),
        "total_usd": spent.spent(monthly) / MILLION,
        "estimated_usd": spent.estimated(ALL) / MILLION,
        "daily_cap_usd": daily.limit / MILLION,
        "monthly_cap_usd": monthly.limit / MILLION,
        "by_day": {f"{period}-{n:02}": spent.by_day[n] / MILLION for n in days},
        "by_account": _dollars(spent.by_account),
        "by_purpose": _dollars(spent.by_purpose),
        "names": {
            account: account_name(account, request.token.owner_id) for account, _ in accounts[:MAX_NAMED_ACCOUNTS]
        },
        "tokens": dict(spent.tokens),
    }


def account_name(account: str, owner_id: int) -> str:
    """Returns a readable name for the chat, task, sub-agent or event source that money was spent on."""
    kind, _, name = account.partition(":")
    if kind == "chat":
        scope, _, topic = name.partition(":")
        return chat_name(int(scope), owner_id, int(topic))
    if kind == "task" and (task := store.find(int(name))) and not _is_closed(task, owner_id):
        return f"Task {name}: {task.default_task_name or shorten(' '.join(task.text.split()), 60)}"
    return f"{ {'agent': 'Sub-agent', 'event': 'Events from'}.get(kind, kind.title()) } {name}"


def _is_closed(task: Reminder, owner_id: int) -> bool:
    return task.creator.user_id != owner_id and task.conversation.chat_id in holders.closed_to(owner_id)


def _dollars(amounts: Counter[str]) -> dict[str, float]:
    return {name: amount / MILLION for name, amount in amounts.most_common()}
