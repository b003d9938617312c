"""/retention: shows how long things are kept, sets the periods, and deletes what is stored of one chat."""

import re
from datetime import UTC, datetime

from dormouse import clock
from dormouse.configuration import contacts, group_upgrades
from dormouse.i18n import tr, tr_plural, translatable
from dormouse.messaging import history
from dormouse.retention import expired, preview, wording
from dormouse.retention.progress import PROGRESS, Progress
from dormouse.retention.settings import KINDS, MAX_DAYS, MAX_DELETED_CHATS, RETENTION, Cutoffs, Kind, Retention
from dormouse.storage import config_table
from dormouse.text import shorten
from dormouse_control import chat_names, paging
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

CONFIRM_SECONDS = 3600
CHATS_ON_A_PAGE = 20
MEANINGS: dict[Kind, str] = {
    "history": translatable("History (messages and tool calls)"),
    "attachments": translatable("Attachments (files sent to me)"),
    "workspaces": translatable("Workspaces"),
    "byproducts": translatable("By-products (files that I make or fetch, and the steps of old turns)"),
}
ALSO: dict[Kind, str] = {
    "history": translatable("Old turns, and any summary of them, also go from the conversations that I have in view."),
    "attachments": translatable("The text that I read from a file goes with it."),
    "byproducts": translatable("The steps of old turns go too, which the dashboard shows."),
}
KIND_WORDS: dict[str, Kind] = {word: kind for kind in KINDS for word in (kind, kind.removesuffix("s"))} | {
    "by-products": "byproducts",
    "messages": "history",
}
UNIT_DAYS = {"": 1, "d": 1, "day": 1, "w": 7, "week": 7, "month": 30, "y": 365, "year": 365}
PERIOD = re.compile(r"([0-9]{1,9}) ?([a-z]*?)s?")
CHAT_ID = re.compile(r"-?[1-9][0-9]{0,15}")
USAGE = translatable(
    "/retention history 90 days sets a period, for every chat. So do attachments, workspaces and byproducts, with "
    "days, weeks, months, years, “forever” or “default”. /retention chats lists the chats, to delete one."
)
FINAL = translatable(
    "This cannot be undone. Memory and reminders stay, and so do Telegram's own copy and your backups."
)
SOON = translatable("I begin to delete within five minutes.")


def retention(request: CommandRequest) -> CommandReply | str:
    words = request.argument.lower().split()
    if not words:
        return _overview(request)
    request.require_owner()
    request.require_private()
    shown_at = None
    if words[0] == "confirm" and len(words) > 2 and request.entry.by_button:
        shown_at, words = int(words[1]), words[2:]
        if request.entry.received > shown_at + CONFIRM_SECONDS:  # More may go by now, so it is shown again.
            shown_at = None
    match words:
        case ["chats"]:
            return _chats(1)
        case ["chats", page] if re.fullmatch("[1-9][0-9]{0,17}", page):
            return _chats(int(page))
        case ["delete", chat_id] if CHAT_ID.fullmatch(chat_id):
            return _delete_chat(int(chat_id), shown_at)
        case [kind, *period] if kind in KIND_WORDS and period:
            return _set_period(KIND_WORDS[kind], " ".join(period), is_confirmed=shown_at is not None)
    raise UsageError(tr(USAGE))


def _overview(request: CommandRequest) -> str:
    documents = config_table.Snapshot(RETENTION, PROGRESS)
    chosen, progress = documents.read(Retention, RETENTION), documents.read(Progress, PROGRESS)
    lines = [
        tr("How long I keep things:"),
        *(f"• {tr(MEANINGS[kind])}: {wording.period(chosen, kind)}" for kind in KINDS),
    ]
    lines.append("• " + tr("Memory and reminders: until they are deleted"))
    if not (request.is_from_owner and request.conversation.is_private):
        return "\n".join(lines)
    if progress.part or chosen != progress.retention:
        lines.append("\n" + tr("I am still looking for what is too old."))
    return "\n".join([*lines, "", tr(USAGE)])


def _set_period(kind: Kind, period: str, *, is_confirmed: bool) -> CommandReply | str:
    """Sets a period. One that is shorter is first shown with what it would delete."""
    chosen = {} if period == "default" else {kind: _parse_days(period)}

    def changed(old: Retention) -> Retention:
        return old.model_copy(update={"days": {each: days for each, days in old.days.items() if each != kind} | chosen})

    old = config_table.read(Retention, RETENTION)
    new = changed(old)
    what = wording.periods(new, [kind])
    if not new.shortened_since(old):
        config_table.change(Retention, RETENTION, changed)
        return tr("I keep {periods}.", periods=what)
    if is_confirmed:
        config_table.change(Retention, RETENTION, changed)
        return tr("From now on I keep {periods}.", periods=what) + f" {tr(SOON)}"
    found = preview.of_periods(new, [kind])
    if found.is_empty:
        lines = [tr("No message or file is that old yet. Each day I would delete what has become too old.")]
    else:
        heading = tr_plural(
            "This would go now, from {count} chat:", "This would go now, from {count} chats:", len(found.scopes)
        )
        lines = [heading, *found.lines]
        lines.append(tr("Then each day I would delete what has become too old."))
    if kind in ALSO:
        lines.append(tr(ALSO[kind]))
    command = f"{kind} {chosen.get(kind, 'default')}"
    return _question(tr("Keep {periods}?", periods=what), lines, tr("Yes, delete what is older"), command)


def _parse_days(period: str) -> int | None:
    if period in ("forever", "for ever", "off"):
        return None
    found = PERIOD.fullmatch(period.removeprefix("for "))
    if not found or found[2] not in UNIT_DAYS or (not found[2] and period.endswith("s")):
        raise UsageError(tr("Give a period such as 30 days, 6 months or 1 year, or “forever”. Nothing was changed."))
    if not 1 <= (days := int(found[1]) * UNIT_DAYS[found[2]]) <= MAX_DAYS:
        raise UsageError(tr("A period is 1 to {limit} days, or “forever”. Nothing was changed.", limit=f"{MAX_DAYS:,}"))
    return days


def _delete_chat(chat_id: int, shown_at: int | None) -> CommandReply | str:
    """Has a chat's history, files and workspace deleted, up to the time at which the owner was shown them."""
    ids = {chat_id, *(each for pair in group_upgrades.former_ids([chat_id]).items() for each in pair)}
    if shown_at is None:
        now = clock.now() + 1
        found = preview.count(dict.fromkeys(ids, Cutoffs(now, now, now, now)))
        chat = chat_names.label_with_id(chat_id)
        if found.is_empty:
            raise UsageError(tr("I have no history or files of {chat}. /retention chats lists the chats.", chat=chat))
        title = tr("Delete the history, files and workspace of {chat}?", chat=chat)
        return _question(title, found.lines, tr("Yes, delete them"), f"delete {chat_id}")

    def add(old: Retention) -> Retention:
        times = old.deleted_chats | {id_: max(shown_at, old.deleted_chats.get(id_, 0)) for id_ in ids}
        latest = sorted(times.items(), key=lambda each: each[1])[-MAX_DELETED_CHATS:]
        return old.model_copy(update={"deleted_chats": dict(latest)})

    config_table.change(Retention, RETENTION, add)
    contacts.remove_names(ids)
    return f"{tr(SOON)} " + tr("/memory chat {id} shows what I still remember of that chat.", id=chat_id)


def _question(title: str, lines: list[str], label: str, command: str) -> CommandReply:
    rows = {label: f"/retention confirm {int(clock.now()) + 1} {command}"}, {tr("Cancel"): "/retention"}
    return CommandReply("\n\n".join([title, "\n".join(lines), tr(FINAL)]), rows)


def _chats(number: int) -> CommandReply | str:
    page = paging.page_of(group_upgrades.scopes_of(expired.known_scopes()), number, CHATS_ON_A_PAGE)
    if not page.items:
        return tr("I have no history or files of any chat.")
    names = chat_names.names(page.items)
    lines = [_chat_line(scope, names.get(scope)) for scope in page.items]
    lines += ["", tr("/retention delete ID shows what I have of one, and asks before it deletes.")]
    more = {tr("More"): f"/retention chats {page.number + 1}"} if page.has_next else {}
    return CommandReply("\n".join(lines), (more,))


def _chat_line(scope: int, name: str | None) -> str:
    messages = history.latest(scope, 10)
    if name is None:
        senders = (shorten(each.name, 40) for each in messages if each.name)
        name = tr("a group") if scope < 0 else next(senders, tr("a person"))
    if not messages:
        return tr("{id}: {name}, no messages", id=scope, name=name)
    day = f"{datetime.fromtimestamp(messages[0].at, UTC):%Y-%m-%d}"
    return tr("{id}: {name}, last message on {day}", id=scope, name=name, day=day)
