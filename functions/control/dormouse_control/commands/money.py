"""/usage and /budget."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date

from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.money import report
from dormouse.money.budget import ALL, BUDGET, Budget, Span, today
from dormouse.money.prices import MILLION, PRICES, Prices, dollars
from dormouse.storage import config_table
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

TOP = 6
HIGHEST = 100_000
MAX_CAPS = 500
SPANS: dict[str, Span] = {"daily": "day", "day": "day", "monthly": "month", "month": "month"}
HOW = (
    "/budget daily 5 or /budget monthly 50 sets the overall cap. Put “members” or a user’s id first to set theirs: "
    "/budget members daily 1. “default” for the amount undoes it."
)


def usage(order: CommandRequest) -> str:
    day, limits = _today(), config_table.read(Budget, BUDGET)
    month = report.month(f"{day:%Y-%m}")
    whose = ALL if order.is_owners else str(order.entry.caller.user_id)
    monthly, daily = limits.caps_of(whose, day)
    parts = [
        f"Today: {dollars(month.spent(daily))} of {dollars(daily.limit)}\n"
        f"{day:%B}: {dollars(month.spent(monthly))} of {dollars(monthly.limit)}"
    ]
    if order.is_owners and order.here.is_private:
        parts += _details(month, day, f"chat:{order.here.key}")
    return "\n\n".join(filter(None, parts))


def _details(month: report.MonthlyReport, day: date, here: str) -> list[str]:
    members = Counter({whose: pot.get("month", 0) for whose, pot in month.pots.items() if whose != ALL})
    days = [f"{day:%b} {n}: {dollars(month.by_day[n])}" for n in sorted(month.by_day)[-TOP:]]
    tokens, model = month.tokens, config_table.read(preferences.BotPreferences, preferences.GENERAL).model
    return [
        "\n".join(["By day", *days]) if days else "",
        _top("By chat and job", month.by_account, lambda name: "this chat" if name == here else _account(name)),
        _top("By member", members, "user {}".format),
        _top("On what", month.by_purpose, str),
        f"Tokens: {tokens['input']:,} in, {tokens['cache_write']:,} into the cache, {tokens['cache_read']:,} from it, "
        f"{tokens['output']:,} out.",
        f"{dollars(held)} is estimated, for calls under way or cut off." if (held := month.estimated(ALL)) else "",
        ""
        if config_table.read(Prices, PRICES).rate(model)
        else f"I do not know the price of {model}, so I count it high. Put it in prices.json.",
    ]


def _account(name: str) -> str:
    return name.removesuffix(":0").replace(":", " ", 1).replace(":", ", topic ")


def _top(title: str, amounts: Counter[str], label: Callable[[str], str]) -> str:
    lines = [f"{label(name)}: {dollars(amount)}" for name, amount in amounts.most_common(TOP) if amount]
    rest = sum(amount for _, amount in amounts.most_common()[TOP:])
    return "\n".join([title, *lines, *[f"others: {dollars(rest)}"] * bool(rest)]) if lines else ""


def budget(order: CommandRequest) -> CommandReply | str:
    words = order.argument.lower().split()
    match [ALL, *words] if words and words[0] in SPANS else words:
        case []:
            return f"{_overview(config_table.read(Budget, BUDGET))}\n\n{HOW}"
        case ["raise", whose, period, amount] if _is_somebody(whose):
            return _raise(whose, period, _amount(amount))
        case [whose, span, amount] if span in SPANS and _is_somebody(whose):
            return _overview(_set(whose, SPANS[span], None if amount == "default" else _amount(amount)))
    raise UsageError(HOW)


def _set(whose: str, span: Span, amount: float | None) -> Budget:
    def edit(old: Budget) -> Budget:
        caps = {key: cap for key, cap in (old.caps | {f"{whose}:{span}": amount}).items() if cap is not None}
        if len(caps) > MAX_CAPS:
            raise UsageError(f"There can be {MAX_CAPS} caps. Set some back to default.")
        ended = {f"{whose}:{cap.period}" for cap in old.caps_of(whose, day) if cap.span == span}
        return Budget(caps=caps, raised={key: cap for key, cap in old.raised.items() if key not in ended})

    day = _today()
    return config_table.change(Budget, BUDGET, edit)


def _raise(whose: str, period: str, amount: float) -> str:
    day = _today()
    current = (day.isoformat(), f"{day:%Y-%m}")
    if period not in current:
        return "That cap has started afresh since, so I changed nothing."

    def edit(old: Budget) -> Budget:
        raised = {key: cap for key, cap in old.raised.items() if key.partition(":")[2] in current}
        key = f"{whose}:{period}"
        return Budget(caps=old.caps, raised=raised | {key: max(amount, raised.get(key, 0))})

    cap = next(cap for cap in config_table.change(Budget, BUDGET, edit).caps_of(whose, day) if cap.period == period)
    until = "today" if cap.span == "day" else f"{day:%B}"
    return f"For {until}, {_who(whose)} a {cap.name}. Say “go on” for anything that I left unanswered."


def _overview(limits: Budget) -> str:
    day, lines = _today(), []
    for whose in dict.fromkeys([ALL, "members", *(key.partition(":")[0] for key in (*limits.caps, *limits.raised))]):
        monthly, daily = (
            dollars(cap.limit) + (" (raised)" if cap.limit > round(limits.usual(whose, cap.span) * MILLION) else "")
            for cap in limits.caps_of(whose, day)
        )
        lines.append(f"{_who(whose).capitalize()} {daily} a day and {monthly} a month.")
    return "\n".join(lines)


def _who(whose: str) -> str:
    return {ALL: "all together have", "members": "each member has"}.get(whose, f"user {whose} has")


def _is_somebody(whose: str) -> bool:
    return bool(re.fullmatch(r"all|members|[1-9][0-9]{0,15}", whose))


def _amount(text: str) -> float:
    found = re.fullmatch(r"\$?([0-9]{1,6}(?:[.,][0-9]{1,2})?)\$?", text)
    if not found or (amount := float(found[1].replace(",", "."))) > HIGHEST:
        raise UsageError(f"Give an amount in dollars, such as 7.50, from 0 to {HIGHEST}.")
    return amount


def _today() -> date:
    owner = preferences.person_id(config_table.read(Access, ACCESS).owner_id or 0)
    return today(config_table.read(preferences.PersonPreferences, owner).zone)
