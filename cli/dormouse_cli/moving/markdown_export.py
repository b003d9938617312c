"""Writes memory, skills, history, lists and reminders as plain files, for people and for other programs."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

from dormouse import memory
from dormouse.accounts import holders
from dormouse.configuration import contacts, owner
from dormouse.configuration.access import ACCESS, Access
from dormouse.household import lists
from dormouse.library import instructions, skills
from dormouse.messaging import history
from dormouse.messaging.entry import HistoryMessage
from dormouse.reminders import store, wording
from dormouse.storage import config_table, scopes
from dormouse.storage.table import Table
from dormouse_cli.home.folder import Folder, HomeError
from dormouse_cli.progress import counted

File = tuple[str, str, bytes]
"""What a file counts as, its path, and its content."""
ESCAPED = {"<": "\\<", "![": "!\\["}
MARKUP = re.compile(r"(?<!\\)(\\*)(<|!\[)")


def write(root: Path) -> Iterator[str]:
    """Writes the files, and yields lines for the owner. Closed chats are left out."""
    owner_id = config_table.read(Access, ACCESS).owner_id or 0
    closed, zone = holders.closed_to(owner_id), ZoneInfo(owner.as_caller(owner_id).timezone or "UTC")
    chats = [scope for scope in scopes.known("messages") if scope not in closed]
    folder, counts = Folder(root), Counter[str]()
    parts = (_library(), _memories(owner_id, closed), _chats(chats, zone), _reminders(closed))
    for kind, path, data in counted((each for part in parts for each in part), "Files"):
        try:
            while (root / path).exists():  # Such as Cat.md and cat.md, on a disk that takes them for one.
                path = re.sub(r"(\.\w+)?$", r"_\1", path, count=1)
            folder.write(path, data)
            counts[kind] += 1
        except HomeError as error:
            yield f"Left out {error.message}"
    written = ", ".join(f"{kind}: {count:,}" for kind, count in counts.items())
    yield f"Wrote {counts.total():,} files to {root} ({written})." if counts else "The bot has stored nothing yet."
    if closed:
        yield f"Left out the chats that are private to their people: {len(closed):,}."


def _library() -> Iterator[File]:
    if rules := instructions.read().data:
        yield "instructions", instructions.FILE, rules
    for name in skills.versions():
        files = skill.files() if (skill := skills.read(name)) else {}
        yield from (("skills", f"skills/{name}/{path}", data) for path, data in files.items())


def _memories(owner_id: int, closed: tuple[int, ...]) -> Iterator[File]:
    for scope in memory.known_scopes():
        for file in memory.files(scope) if scope not in closed else ():
            yield "memory", memory.address(file.place, owner_id), file.content.encode()


def _chats(chats: list[int], zone: ZoneInfo) -> Iterator[File]:
    names = contacts.names(chats)
    for scope in chats:
        name = _file_name(names.get(scope, ""), scope)
        items = Table("messages").query(
            "#scope = :scope AND begins_with(#key, :start)", scope=scope, start=history.MESSAGE
        )
        messages = sorted(
            (HistoryMessage.model_validate(each) for each in items if not each.get("deleted")),
            key=lambda each: (each.at, each.message_id),
        )
        for month, own in groupby(messages, lambda each: f"{datetime.fromtimestamp(each.at, zone):%Y-%m}"):
            title = f"# {_escaped(names.get(scope) or str(scope))}, {month}\n\nTimes are in {zone.key}.\n"
            yield (
                "history",
                f"history/{name}/{month}.md",
                "\n".join([title, *(_message(each, zone) for each in own)]).encode(),
            )
        for each in lists.visible_in(scope):
            if each.scope == scope:
                lines = (f"- [{'x' if item.is_done else ' '}] {_escaped(item.text)}\n" for item in each.items)
                yield (
                    "lists",
                    f"lists/{name}/{_file_name(each.name, each.id)}.md",
                    f"# {_escaped(each.name)}\n\n{''.join(lines)}".encode(),
                )


def _message(message: HistoryMessage, zone: ZoneInfo) -> str:
    who = (
        "Dormouse"
        if message.direction == "out"
        else " ".join(message.name.split()) or str(message.user_id or "Someone")
    )
    topic = f", topic {message.thread_id}" if message.thread_id else ""
    time = datetime.fromtimestamp(message.at, zone)
    return f"## {time:%Y-%m-%d %H:%M} {_escaped(who)}{topic}\n\n{_quoted(message.text)}"


def _reminders(closed: tuple[int, ...]) -> Iterator[File]:
    live = [each for each in store.live() if each.conversation.chat_id not in closed]
    entries = [
        f"## {wording.kind(each)} {each.id}, in chat {each.conversation.chat_id}\n\n"
        f"{wording.when(each)}\n\n{_quoted(each.text)}"
        for each in live
    ]
    if entries:
        yield "reminders", "reminders.md", "\n".join(["# Reminders and tasks\n", *entries]).encode()


def _quoted(text: str) -> str:
    """Returns a text as a block quote, in which it cannot pass for another message."""
    return "".join(f"> {_escaped(line)}".rstrip() + "\n" for line in text.splitlines() or [""])


def _escaped(text: str) -> str:
    """Returns a text in which a viewer runs no HTML and loads no picture."""
    return MARKUP.sub(lambda found: found[1] * 2 + ESCAPED[found[2]], text)


def _file_name(name: str, id_: int) -> str:
    return "-".join([*re.findall(r"\w+", name[:40]), str(id_)])
