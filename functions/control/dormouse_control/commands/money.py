"""/usage, /budget and /keepwarm: show what was spent, set the caps, and allow renewals of the prompt cache."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date

from dormouse.configuration import models_in_use, preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.money import report
from dormouse.money.budget import ALL, BUDGET, Budget, Span, today
from dormouse.money.ledger import RENEWALS
from dormouse.money.prices import MILLION, PRICES, Prices, dollars
from dormouse.storage import config_table
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

TOP = 6
MAX_DOLLARS = 100_000
MAX_CAPS = 500
SPANS: dict[str, Span] = {"daily": "day", "day": "day", "monthly": "month", "month": "month"}
USAGE = (
    "/budget daily 5 or /budget monthly 50 sets the overall cap. Put “members” or a user’s id first to set theirs: "
    "/budget members daily 1. “default” for the amount undoes it."
)
PURPOSES = {RENEWALS: "keeping the cache warm (/keepwarm)"}
KEEP_WARM = {
    True: (
        "Keeping the cache warm is on. In a pause after which a chat usually goes on, I renew the model's cache about "
        "once an hour, which costs less than filling it again. I stop at night, and after six hours. "
        "/usage shows the cost."
    ),
    False: "Keeping the cache warm is off. The first message after an hour's pause costs more.",
}


def usage(request: CommandRequest) -> str:
    day, limits = _today(), config_table.read(Budget, BUDGET)
    month = report.month(f"{day:%Y-%m}")
    whose = ALL if request.is_from_owner else str(request.entry.caller.user_id)
    monthly, daily = limits.caps_of(whose, day)
    parts = [
        f"Today: {dollars(month.spent(daily))} of {dollars(daily.limit)}\n"
        f"{day:%B}: {dollars(month.spent(monthly))} of {dollars(monthly.limit)}"
    ]
    if request.is_from_owner and request.conversation.is_private:
        parts += _details(month, day, f"chat:{request.conversation.key}")
    return "\n\n".join(filter(None, parts))


def _details(month: report.MonthlyReport, day: date, here: str) -> list[str]:
    members = Counter({whose: totals.get("month", 0) for whose, totals in month.counters.items() if whose != ALL})
    days = [f"{day:%b} {n}: {dollars(month.by_day[n])}" for n in sorted(month.by_day)[-TOP:]]
    tokens, prices = month.tokens, config_table.read(Prices, PRICES)
    return [
        "\n".join(["By day", *days]) if days else "",
        _top_amounts(
            "By chat and job", month.by_account, lambda name: "this chat" if name == here else _account_label(name)
        ),
        _top_amounts("By member", members, "user {}".format),
        _top_amounts("On what", month.by_purpose, lambda name: PURPOSES.get(name, name), always=RENEWALS),
        f"Tokens: {tokens['input']:,} in, {tokens['cache_write']:,} into the cache, {tokens['cache_read']:,} from it, "
        f"{tokens['output']:,} out.",
        f"{dollars(estimated)} is estimated, for calls under way or cut off."
        if (estimated := month.estimated(ALL))
        else "",
        *(
            f"I do not know the price of {model}, so I count it high. Put it in prices.json."
            for model in models_in_use.listed()
            if not prices.rate(model)
        ),
    ]


def _account_label(name: str) -> str:
    return name.removesuffix(":0").replace(":", " ", 1).replace(":", ", topic ")


def _top_amounts(title: str, amounts: Counter[str], label: Callable[[str], str], always: str = "") -> str:
    """Returns a titled list of the largest amounts, with the rest as one sum. It is empty if nothing was spent."""
    shown = {name: n for place, (name, n) in enumerate(amounts.most_common()) if place < TOP or name == always}
    lines = [f"{label(name)}: {dollars(amount)}" for name, amount in shown.items() if amount]
    rest = amounts.total() - sum(shown.values())
    if not lines:
        return ""
    if rest:
        lines.append(f"others: {dollars(rest)}")
    return "\n".join([title, *lines])


def keepwarm(request: CommandRequest) -> CommandReply:
    document, id_ = preferences.BotPreferences, preferences.GENERAL
    match request.argument.lower().split():
        case []:
            is_on = config_table.read(document, id_).keeps_cache_warm
        case ["on" | "off" as choice]:
            is_on = choice == "on"
            config_table.change(document, id_, lambda old: old.model_copy(update={"keeps_cache_warm": is_on}))
        case _:
            raise UsageError("Send /keepwarm on or /keepwarm off.")
    return CommandReply(KEEP_WARM[is_on], ({"Turn off": "/keepwarm off"} if is_on else {"Turn on": "/keepwarm on"},))


def budget(request: CommandRequest) -> CommandReply | str:
    words = request.argument.lower().split()
    match [ALL, *words] if words and words[0] in SPANS else words:
        case []:
            return f"{_overview(config_table.read(Budget, BUDGET))}\n\n{USAGE}"
        case ["raise", whose, period, amount] if _is_cap_holder(whose):
            return _raise_cap(whose, period, _parse_amount(amount))
        case [whose, span, amount] if span in SPANS and _is_cap_holder(whose):
            return _overview(_set_cap(whose, SPANS[span], None if amount == "default" else _parse_amount(amount)))
    raise UsageError(USAGE)


def _set_cap(whose: str, span: Span, amount: float | None) -> Budget:
    """Sets a daily or monthly cap, or restores its default if `amount` is None. Any temporary raise of it ends."""

    def edit(old: Budget) -> Budget:
        caps = {key: cap for key, cap in (old.caps | {f"{whose}:{span}": amount}).items() if cap is not None}
        if len(caps) > MAX_CAPS:
            raise UsageError(f"There can be {MAX_CAPS} caps. Set some back to default.")
        ended = {f"{whose}:{cap.period}" for cap in old.caps_of(whose, day) if cap.span == span}
        return Budget(caps=caps, raised={key: cap for key, cap in old.raised.items() if key not in ended})

    day = _today()
    return config_table.change(Budget, BUDGET, edit)


def _raise_cap(whose: str, period: str, amount: float) -> str:
    """Raises a cap for the current day or month only."""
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
    return f"For {until}, {_holder_phrase(whose)} a {cap.name}. Say “go on” for anything that I left unanswered."


def _overview(limits: Budget) -> str:
    day, lines = _today(), []
    for whose in dict.fromkeys([ALL, "members", *(key.partition(":")[0] for key in (*limits.caps, *limits.raised))]):
        monthly, daily = (
            dollars(cap.limit) + (" (raised)" if cap.limit > round(limits.usual(whose, cap.span) * MILLION) else "")
            for cap in limits.caps_of(whose, day)
        )
        lines.append(f"{_holder_phrase(whose).capitalize()} {daily} a day and {monthly} a month.")
    return "\n".join(lines)


def _holder_phrase(whose: str) -> str:
    """Returns the start of a sentence about a cap's holder, such as "each member has"."""
    return {ALL: "all together have", "members": "each member has"}.get(whose, f"user {whose} has")


def _is_cap_holder(whose: str) -> bool:
    return bool(re.fullmatch(r"all|members|[1-9][0-9]{0,15}", whose))


def _parse_amount(text: str) -> float:
    match = re.fullmatch(r"\$?([0-9]{1,6}(?:[.,][0-9]{1,2})?)\$?", text)
    if not match or (amount := float(match[1].replace(",", "."))) > MAX_DOLLARS:
        raise UsageError(f"Give an amount in dollars, such as 7.50, from 0 to {MAX_DOLLARS}.")
    return amount


def _today() -> date:
    """Returns today's date in the owner's time zone."""
    owner = preferences.person_id(config_table.read(Access, ACCESS).owner_id or 0)
    return today(config_table.read(preferences.PersonPreferences, owner).zone)
