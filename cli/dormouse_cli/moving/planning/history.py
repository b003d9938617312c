"""Plans the chats' history. Each message goes to its own chat, and is known to a later import by its time."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

from dormouse import clock
from dormouse.configuration import group_upgrades
from dormouse.messaging import history
from dormouse.messaging.entry import HistoryMessage
from dormouse.retention.settings import RETENTION, Retention
from dormouse.storage import config_table, scopes
from dormouse.storage.table import BATCH_WRITE_LIMIT
from dormouse.text import shorten
from dormouse_cli.backup.retries import Retries
from dormouse_cli.moving.found import Message
from dormouse_cli.moving.planning.steps import Outcome, Planner, Step, digest, left
from dormouse_cli.progress import Progress

MAX_CHARS = 48_000
NAME_CHARS = 64


def plan(planner: Planner) -> Iterator[Step]:
    by_chat = defaultdict[int, list[Message]](list)
    found = planner.found
    people = {planner.here(id_) for id_ in (*found.allowed, *(each.chat_id for each in found.messages)) if id_ > 0}
    has_others = bool(people - {planner.owner.user_id})
    placed = [each for each in found.messages if not (has_others and each.is_unplaced)]
    if unplaced := len(found.messages) - len(placed):
        reason = "Several people used that assistant, and its logs do not say whose these are."
        yield left("History", f"Of an unknown chat: {_count(unplaced)}", reason)
    for message in sorted(placed, key=lambda each: each.at):
        by_chat[planner.here(message.chat_id)].append(message)
    retention = config_table.read(Retention, RETENTION)
    for chat_id, messages in by_chat.items():
        yield from _chat(planner, chat_id, messages, retention)
    for what, count in planner.found.skipped_messages.items():
        yield left(
            "History", f"{what.capitalize()}: {count:,}", "They are no part of a conversation, or cannot be read."
        )


def _chat(planner: Planner, chat_id: int, messages: list[Message], retention: Retention) -> Iterator[Step]:
    scope = group_upgrades.scope_of(chat_id)
    name = (
        "Your chat"
        if chat_id == planner.owner.user_id
        else f"The chat of {'user' if chat_id > 0 else 'group'} {chat_id}"
    )
    stored = {item.get("origin"): item["message_id"] for item in history.imported(scope, chat_id)}
    cutoff, repeats, new = retention.cutoffs(scope, clock.now(), 0).history, Counter[object](), {}
    kept = [each for each in messages if each.at >= cutoff]
    elsewhere, misplaced = _under_old_id(planner, chat_id), 0
    for message in kept:
        # Not by its text, of which no trace may outlast `forget`.
        repeats[place := (round(message.at, 3), message.is_reply, message.thread_id)] += 1
        if (origin := digest(planner.found.system, place, repeats[place])) in stored:
            continue
        if origin in elsewhere:
            misplaced += 1
        else:
            new[origin] = message
    if misplaced:
        reason = f"An earlier import put them in the chat of user {planner.old_id}. "
        reason += f"Send /retention delete {planner.old_id}, and import again."
        yield left("History", f"{name}: {_count(misplaced)}", reason)
    if old := len(messages) - len(kept):
        yield left("History", f"{name}: {_count(old)}", "They are older than what /retention keeps.")
    if there := len(kept) - len(new) - misplaced:
        yield Step("History", f"{name}: {_count(there)}", "there")
    if new:
        first = max(stored.values(), default=history.FIRST_IMPORTED_ID) + 1
        lines = {origin: _line(planner, chat_id, id_, each) for id_, (origin, each) in enumerate(new.items(), first)}
        changed = sum(line.text != new[origin].text for origin, line in lines.items())
        notes = (
            [f"In {changed:,}, a key is taken out or the end past {MAX_CHARS:,} characters is cut."] if changed else []
        )
        outcome: Outcome = "changed" if changed else "brought"
        yield Step(
            "History",
            f"{name}: {_count(len(new))}",
            outcome,
            notes,
            "searchable in that chat",
            partial(_store, scope, lines),
        )


def _under_old_id(planner: Planner, chat_id: int) -> set[str | None]:
    """Returns the origins of the owner's messages that an import without `--me` took for another person's."""
    if not planner.old_id or planner.old_id == chat_id or chat_id != planner.owner.user_id:
        return set()
    return {item.get("origin") for item in history.imported(planner.old_id, planner.old_id)}


def _line(planner: Planner, chat_id: int, id_: int, message: Message) -> HistoryMessage:
    is_person = not message.is_reply and message.user_id is not None
    user_id = planner.here(message.user_id or 0) if is_person else 0
    name = message.name or (planner.owner.name if user_id == planner.owner.user_id else "")
    return HistoryMessage(
        chat_id=chat_id,
        message_id=id_,
        thread_id=message.thread_id,
        at=int(message.at),
        direction="out" if message.is_reply else "in",
        user_id=user_id,
        name="" if message.is_reply else shorten(name, NAME_CHARS),
        text=shorten(planner.without_secrets(message.text[: 2 * MAX_CHARS].replace("\0", "")), MAX_CHARS),
        marked=message.is_outside,
    )


def _store(scope: int, lines: dict[str, HistoryMessage]) -> None:
    scopes.register("messages", scope)
    pairs = list(lines.items())
    with Progress() as progress:
        progress.begin("Messages", len(pairs))
        retries = Retries(progress.note)
        for start in range(0, len(pairs), BATCH_WRITE_LIMIT):
            batch = dict(pairs[start : start + BATCH_WRITE_LIMIT])
            retries.run(partial(history.record_imported, scope, batch))
            progress.advance(len(batch))


def _count(number: int) -> str:
    return "1 message" if number == 1 else f"{number:,} messages"
