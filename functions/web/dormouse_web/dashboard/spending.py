"""The route that reports the spending of a month or of one day, in dollars."""

import calendar
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date

from pydantic import Field

from dormouse.money import report
from dormouse.money.budget import ALL, BUDGET, Budget, today
from dormouse.money.prices import MILLION
from dormouse.money.report import Detail, MonthlyReport
from dormouse.storage import config_table
from dormouse_web.dashboard.account_names import account_names, is_chat
from dormouse_web.dashboard.chat_names import ChatNames
from dormouse_web.dashboard.route_io import ApiError, Fields, Json, Request

MAX_NAMED = 300
NOT_RECORDED = "Not recorded"
NO_MODEL = "Searches, speech and other services"
PURPOSES = {
    "answers": "Answers",
    "compaction": "Summaries of long chats",
    "transcription": "Voice notes",
    "cache_renewals": "Keeping the cache warm",
}


class SpendingQuery(Fields):
    """The query that says which month or day to report. The default is the current month."""

    month: str | None = Field(default=None, pattern=r"^2[0-9]{3}-(0[1-9]|1[0-2])$", description="write it as 2027-03")
    day: str | None = Field(
        default=None, pattern=r"^2[0-9]{3}-[0-9]{2}-[0-9]{2}$", description="write it as 2027-03-25"
    )


def month(request: Request) -> Json:
    query, now = request.query(SpendingQuery), today(request.owner.timezone)
    day = _chosen_day(query)
    period = query.month or f"{day or now:%Y-%m}"
    whole, chosen = report.month(period), MonthlyReport()
    for detail in whole.details:
        if day is None or detail.day == day.day:
            chosen.add(detail)
    budget = config_table.read(Budget, BUDGET)
    monthly, daily = budget.caps_of(ALL, now)
    days = range(1, calendar.monthrange(int(period[:4]), int(period[5:]))[1] + 1)
    # What the caps count includes the estimates of calls that have not ended.
    counted = whole.spent(budget.caps_of(ALL, day)[1] if day else monthly)
    names = account_names([each for each, _ in chosen.by_account.most_common(MAX_NAMED)], request.token.owner_id)
    return {
        "month": period,
        "day": query.day,
        "today": now.isoformat(),
        "total_usd": whole.spent(monthly) / MILLION,
        "day_usd": counted / MILLION if day else None,
        "estimated_usd": max(counted - chosen.by_day.total(), 0) / MILLION,
        "daily_cap_usd": daily.limit / MILLION,
        "monthly_cap_usd": monthly.limit / MILLION,
        "by_day": {f"{period}-{n:02}": whole.by_day[n] / MILLION for n in days},
        "by_account": _dollars(chosen.by_account),
        "by_purpose": _dollars(chosen.by_purpose),
        "names": names,
        "tokens": dict(chosen.tokens),
        "shares": _shares(chosen, names, request.token.owner_id),
    }


def _chosen_day(query: SpendingQuery) -> date | None:
    if query.day is None:
        return None
    if query.month and not query.day.startswith(query.month):
        raise ApiError(400, "day: it is not in that month.")
    try:
        return date.fromisoformat(query.day)
    except ValueError:
        raise ApiError(400, "day: there is no such day.") from None


def _shares(spent: MonthlyReport, names: Mapping[str, str], owner_id: int) -> dict[str, list[Json]]:
    """Returns the same spending divided in each way that the page shows."""
    people = ChatNames((each.user_id for each in spent.details if each.user_id), owner_id)

    def account(detail: Detail) -> tuple[str, str]:
        return detail.account, names.get(detail.account, detail.account)

    def person(detail: Detail) -> tuple[str, str]:
        return (str(detail.user_id), people.person(detail.user_id)) if detail.user_id else ("", NOT_RECORDED)

    def model(detail: Detail) -> tuple[str, str]:
        return ("", NOT_RECORDED) if detail.model is None else (detail.model or "services", detail.model or NO_MODEL)

    return {
        "chat": _rows([each for each in spent.details if is_chat(each.account)], account),
        "job": _rows([each for each in spent.details if not is_chat(each.account)], account),
        "person": _rows(spent.details, person),
        "model": _rows(spent.details, model),
        "purpose": [
            {"id": id_, "name": PURPOSES.get(id_, id_), "usd": usd} for id_, usd in _dollars(spent.by_purpose).items()
        ],
    }


def _rows(details: Sequence[Detail], id_and_name: Callable[[Detail], tuple[str, str]]) -> list[Json]:
    """Sums details by an id, with the largest amount first."""
    amounts: Counter[tuple[str, str]] = Counter()
    tokens: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for detail in details:
        amounts[id_and_name(detail)] += detail.amount
        tokens[id_and_name(detail)].update(detail.tokens)
    return [
        {"id": id_, "name": name, "usd": amount / MILLION, "tokens": dict(tokens[id_, name])}
        for (id_, name), amount in amounts.most_common()
    ]


def _dollars(amounts: Counter[str]) -> dict[str, float]:
    return {name: amount / MILLION for name, amount in amounts.most_common()}
