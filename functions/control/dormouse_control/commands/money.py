"""/usage, /budget and /keepwarm: show what was spent, set the caps, and allow renewals of the prompt cache."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date

from dormouse.configuration import contacts, models_in_use, preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.household import people
from dormouse.i18n import times, tr, translatable
from dormouse.money import report
from dormouse.money.budget import ALL, BUDGET, Budget, Span, today
from dormouse.money.ledger import RENEWALS
from dormouse.money.prices import MILLION, PRICES, Prices, dollars
from dormouse.storage import config_table
from dormouse_control import chat_names, people_names
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

TOP = 6
MAX_DOLLARS = 100_000
MAX_CAPS = 500
SPANS: dict[str, Span] = {"daily": "day", "day": "day", "monthly": "month", "month": "month"}
USAGE = translatable(
    "/budget daily 5 or /budget monthly 50 sets the overall cap. Put “members”, a name or an id first to set theirs: "
    "/budget members daily 1. “default” for the amount undoes it."
)
PURPOSES = {
    "answers": translatable("answers"),
    "compaction": translatable("summaries of long chats"),
    "transcription": translatable("transcription"),
    RENEWALS: translatable("keeping the cache warm (/keepwarm)"),
}
"""The purposes that are not the name of a tool or a command."""
CHAT_ACCOUNT = re.compile(r"chat:(-?[0-9]+):([0-9]+)")
JOBS = {
    "task": translatable("task {name}"),
    "event": translatable("event {name}"),
    "agent": translatable("agent {name}"),
}
CAPS = {
    ALL: translatable("In all: {daily} a day and {monthly} a month."),
    "members": translatable("Each member has {daily} a day and {monthly} a month."),
}
RAISED = {
    (ALL, "day"): translatable("For today, the overall daily cap is {amount}."),
    (ALL, "month"): translatable("For {month}, the overall monthly cap is {amount}."),
    ("members", "day"): translatable("For today, each member has a daily cap of {amount}."),
    ("members", "month"): translatable("For {month}, each member has a monthly cap of {amount}."),
    ("person", "day"): translatable("For today, {name} has a daily cap of {amount}."),
    ("person", "month"): translatable("For {month}, {name} has a monthly cap of {amount}."),
}
KEEP_WARM = {
    True: translatable(
        "Keeping the cache warm is on. In a pause after which a chat usually goes on, I renew the model's cache about "
        "once an hour, which costs less than filling it again. I stop at night, and after six hours. "
        "/usage shows the cost."
    ),
    False: translatable("Keeping the cache warm is off. The first message after an hour's pause costs more."),
}


def usage(request: CommandRequest) -> str:
    day, limits = _today(), config_table.read(Budget, BUDGET)
    month = report.month(f"{day:%Y-%m}")
    whose = ALL if request.is_from_owner else str(request.entry.caller.user_id)
    monthly, daily = limits.caps_of(whose, day)
    today_line = tr("Today: {spent} of {cap}", spent=dollars(month.spent(daily)), cap=dollars(daily.limit))
    month_line = tr(
        "{month}: {spent} of {cap}",
        month=times.month(day),
        spent=dollars(month.spent(monthly)),
        cap=dollars(monthly.limit),
    )
    parts = [f"{today_line}\n{month_line}"]
    if request.is_from_owner and request.conversation.is_private:
        parts += _details(month, day, f"chat:{request.conversation.key}")
    return "\n\n".join(filter(None, parts))


def _details(month: report.MonthlyReport, day: date, here: str) -> list[str]:
    members = Counter({whose: totals.get("month", 0) for whose, totals in month.counters.items() if whose != ALL})
    days = [f"{times.short_date(day.replace(day=n))}: {dollars(month.by_day[n])}" for n in sorted(month.by_day)[-TOP:]]
    tokens, prices = month.tokens, config_table.read(Prices, PRICES)
    chats = [found[1] for name, _ in month.by_account.most_common(TOP) if (found := CHAT_ACCOUNT.fullmatch(name))]
    known = _names_of([*chats, *(whose for whose, _ in members.most_common(TOP))])
    return [
        "\n".join([tr("By day"), *days]) if days else "",
        _top_amounts(
            tr("By chat and job"),
            month.by_account,
            lambda name: tr("this chat") if name == here else _account_label(name, known),
        ),
        _top_amounts(tr("By member"), members, lambda whose: known.get(whose, whose)),
        _top_amounts(tr("On what"), month.by_purpose, lambda name: tr(PURPOSES.get(name, name)), always=RENEWALS),
        tr(
            "Tokens: {input} in, {cache_write} into the cache, {cache_read} from it, {output} out.",
            **{kind: f"{tokens[kind]:,}" for kind in ("input", "cache_write", "cache_read", "output")},
        ),
        tr("{amount} is estimated, for calls under way or cut off.", amount=dollars(estimated))
        if (estimated := month.estimated(ALL))
        else "",
        *(
            tr("I do not know the price of {model}, so I count it high. Put it in prices.json.", model=model)
            for model in models_in_use.listed()
            if not prices.rate(model)
        ),
    ]


def _names_of(holders: Iterable[str]) -> dict[str, str]:
    """Returns the names of those among these that are the ids of people or chats."""
    ids = (int(each) for each in holders if each.removeprefix("-").isdecimal())
    return {str(id_): name for id_, name in chat_names.labels(ids).items()}


def _account_label(account: str, known: dict[str, str]) -> str:
    if found := CHAT_ACCOUNT.fullmatch(account):
        chat, topic = known[found[1]], found[2]
        return chat if topic == "0" else tr("{chat}, topic {topic}", chat=chat, topic=topic)
    kind, _, name = account.partition(":")
    return tr(JOBS[kind], name=name) if kind in JOBS else f"{kind} {name}".strip()


def _top_amounts(title: str, amounts: Counter[str], label: Callable[[str], str], always: str = "") -> str:
    """Returns a titled list of the largest amounts, with the rest as one sum. It is empty if nothing was spent."""
    shown = {name: n for place, (name, n) in enumerate(amounts.most_common()) if place < TOP or name == always}
    lines = [f"{label(name)}: {dollars(amount)}" for name, amount in shown.items() if amount]
    rest = amounts.total() - sum(shown.values())
    if not lines:
        return ""
    if rest:
        lines.append(tr("others: {amount}", amount=dollars(rest)))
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
            raise UsageError(tr("Send /keepwarm on or /keepwarm off."))
    switch = {tr("Turn off"): "/keepwarm off"} if is_on else {tr("Turn on"): "/keepwarm on"}
    return CommandReply(tr(KEEP_WARM[is_on]), (switch,))


def budget(request: CommandRequest) -> CommandReply | str:
    words = request.argument.lower().split()
    match [ALL, *words] if words and words[0] in SPANS else words:
        case []:
            return f"{_overview(config_table.read(Budget, BUDGET))}\n\n{tr(USAGE)}"
        case ["raise", whose, period, amount] if _is_cap_holder(whose):
            return _raise_cap(whose, period, _parse_amount(amount))
        case [*name, span, amount] if name and span in SPANS:
            whose = _cap_holder(" ".join(name))
            return _overview(_set_cap(whose, SPANS[span], None if amount == "default" else _parse_amount(amount)))
    raise UsageError(tr(USAGE))


def _set_cap(whose: str, span: Span, amount: float | None) -> Budget:
    """Sets a daily or monthly cap, or restores its default if `amount` is None. Any temporary raise of it ends."""

    def edit(old: Budget) -> Budget:
        caps = {key: cap for key, cap in (old.caps | {f"{whose}:{span}": amount}).items() if cap is not None}
        if len(caps) > MAX_CAPS:
            raise UsageError(tr("There can be {most} caps. Set some back to default.", most=MAX_CAPS))
        ended = {f"{whose}:{cap.period}" for cap in old.caps_of(whose, day) if cap.span == span}
        return Budget(caps=caps, raised={key: cap for key, cap in old.raised.items() if key not in ended})

    day = _today()
    return config_table.change(Budget, BUDGET, edit)


def _raise_cap(whose: str, period: str, amount: float) -> str:
    """Raises a cap for the current day or month only."""
    day = _today()
    current = (day.isoformat(), f"{day:%Y-%m}")
    if period not in current:
        return tr("That cap has started afresh since, so I changed nothing.")

    def edit(old: Budget) -> Budget:
        raised = {key: cap for key, cap in old.raised.items() if key.partition(":")[2] in current}
        key = f"{whose}:{period}"
        return Budget(caps=old.caps, raised=raised | {key: max(amount, raised.get(key, 0))})

    cap = next(cap for cap in config_table.change(Budget, BUDGET, edit).caps_of(whose, day) if cap.period == period)
    facts = {"amount": dollars(cap.limit), "month": times.month(day), "name": _names_of([whose]).get(whose)}
    raised = tr(RAISED[whose if whose in (ALL, "members") else "person", cap.span], **facts)
    return raised + " " + tr("Say “go on” for anything that I left unanswered.")


def _overview(limits: Budget) -> str:
    holders = dict.fromkeys([ALL, "members", *(key.partition(":")[0] for key in (*limits.caps, *limits.raised))])
    known = contacts.names(int(each) for each in holders if each not in CAPS)
    day, lines = _today(), []
    for whose in holders:
        monthly, daily = (
            tr("{amount} (raised)", amount=dollars(cap.limit))
            if cap.limit > round(limits.usual(whose, cap.span) * MILLION)
            else dollars(cap.limit)
            for cap in limits.caps_of(whose, day)
        )
        if whose in CAPS:
            lines.append(tr(CAPS[whose], daily=daily, monthly=monthly))
        else:  # With the id, which /budget takes.
            line = tr("User {id} has {daily} a day and {monthly} a month.", id=whose, daily=daily, monthly=monthly)
            lines.append(f"{known[int(whose)]}: {line}" if int(whose) in known else line)
    return "\n".join(lines)


def _cap_holder(text: str) -> str:
    """Returns whose cap a word, an id or a person's name means."""
    if _is_cap_holder(text):
        return text
    members = people.everyone(config_table.read(Access, ACCESS))[1:]
    if not people.named(members, text):
        raise UsageError(tr(USAGE))
    return str(people_names.one(members, text).id)


def _is_cap_holder(whose: str) -> bool:
    return bool(re.fullmatch(r"all|members|[1-9][0-9]{0,15}", whose))


def _parse_amount(text: str) -> float:
    match = re.fullmatch(r"\$?([0-9]{1,6}(?:[.,][0-9]{1,2})?)\$?", text)
    if not match or (amount := float(match[1].replace(",", "."))) > MAX_DOLLARS:
        raise UsageError(tr("Give an amount in dollars, such as 7.50, from 0 to {most}.", most=MAX_DOLLARS))
    return amount


def _today() -> date:
    """Returns today's date in the owner's time zone."""
    owner = preferences.person_id(config_table.read(Access, ACCESS).owner_id or 0)
    return today(config_table.read(preferences.PersonPreferences, owner).zone)
