"""Builds the messages and buttons of /memory.

A path does not fit a button's 64 bytes, so a button names its subject by a handle, `SCOPE:WHAT:STATE`: a digest of the
path, or `all`, and a digest of what the person was looking at. An old button can then never undo or delete something
newer.
"""

import hashlib
from collections.abc import Sequence

from dormouse import clock, memory
from dormouse.memory import MemoryFile, MemorySummary, store
from dormouse.text import duration, shorten
from dormouse_control.command_io import CommandReply

ALL = "all"
PAGE_SIZE = 8
PREVIEW_CHARS = 1500


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def state_of(files: Sequence[MemorySummary]) -> str:
    """Returns a digest of the files' versions, which changes when any of them does."""
    return digest(" ".join(file.version for file in files))


def handle(file: MemorySummary) -> str:
    return f"{file.scope}:{digest(file.path)}:{state_of([file])}"


def handle_of_all(scope: int, files: Sequence[MemorySummary]) -> str:
    return f"{scope}:{ALL}:{state_of(files)}"


def file_count(files: Sequence[MemorySummary]) -> str:
    return "1 file" if len(files) == 1 else f"{len(files):,} files"


def title(file: MemorySummary, current_scope: int) -> str:
    return memory.address(file.place, current_scope).removeprefix(memory.paths.ROOT)


def chat_label(scope: int, current_scope: int) -> str:
    return "this chat" if scope == current_scope else f"{'user' if scope > 0 else 'group'} {scope}"


def listing(scope: int, current_scope: int, page: int, *, has_others: bool) -> CommandReply:
    """Returns one page of a chat's files, newest first."""
    files = store.index_with_deleted(scope)
    others = {"Other chats": "/memory chats"} if has_others else {}
    if not files:
        return CommandReply(f"I keep no notes for {chat_label(scope, current_scope)}.", (others,))
    page, page_buttons = _paginate(f"/memory chat {scope}", page, len(files))
    shown = sorted(files, key=lambda file: -file.written_at)[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    lines = (f"{title(file, scope)} – {_about(file)}".removesuffix(" – ") for file in shown)
    page_note = f", newest first (page {page})" if page_buttons else ""
    everything = handle_of_all(scope, files)
    return CommandReply(
        "\n".join([f"I keep {file_count(files)} for {chat_label(scope, current_scope)}{page_note}:\n", *lines]),
        (
            *({_label(file, shown): f"/memory show {handle(file)}"} for file in shown),
            page_buttons,
            {"Download all": f"/memory download {everything}", "Delete all": f"/memory delete {everything}"},
            others,
        ),
    )


def chats(scopes: Sequence[int], current_scope: int, page: int) -> CommandReply:
    """Returns one page of buttons that lead to other chats' notes."""
    page, page_buttons = _paginate("/memory chats", page, len(scopes))
    rows = (
        {chat_label(scope, current_scope): f"/memory chat {scope}"}
        for scope in scopes[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    )
    return CommandReply("Whose notes?" if scopes else "No other chat has notes.", (*rows, page_buttons))


def file_preview(file: MemoryFile, current_scope: int, heading: str = "", *, redo: bool = False) -> CommandReply:
    """Returns a file's preview, with its version and its buttons."""
    facts = (
        f"{title(file, current_scope)}\nVersion {file.number}, written {duration(clock.now() - file.written_at)} ago."
    )
    if file.is_deleted:
        facts += " It was deleted with outside content in view, so I kept this version, which I cannot read."
    if file.marked:
        facts += (
            " I wrote it with outside content in view, such as a web page or a forward, so I treat it as someone"
            " else's words. If all of it is right, press Trust."
        )
    if not file.is_deleted and (trusted := store.restorable(file)):
        age = duration(clock.now() - trusted.written_at)
        facts += f" Restore brings back what was written {age} ago, before outside content had a part in it."
    text = file.content.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    rest = "Download it to see the rest." if len(text) > PREVIEW_CHARS else ""
    return CommandReply(
        "\n\n".join(filter(None, (heading, facts, shorten(text, PREVIEW_CHARS), rest))), actions(file, redo=redo)
    )


def actions(file: MemoryFile, *, redo: bool = False) -> tuple[dict[str, str], ...]:
    """Returns the rows of buttons that apply to a file."""
    can_undo = not file.is_deleted and store.earlier(file, file.parent)
    offered = {"Download": True, "Undo": can_undo, "Trust": file.marked, "Delete": True}
    row = {label: f"/memory {label.lower()} {handle(file)}" for label, applies in offered.items() if applies}
    again = {"Redo": f"/memory redo {handle(file)}"} if redo else {}
    restore = {"Restore": f"/memory restore {handle(file)}"} if store.restorable(file) else {}
    return row, again | restore | {"All files": f"/memory chat {file.scope}"}


def _about(file: MemorySummary) -> str:
    return "deleted, and can be restored" if file.is_deleted else shorten(file.description, 100)


def _label(file: MemorySummary, among: Sequence[MemorySummary]) -> str:
    """Returns the label of a file's button.

    There is little room, so it has the folders only if the name is ambiguous.
    """
    name = file.path.rpartition("/")[2]
    return name if sum(other.path.endswith(f"/{name}") for other in among) == 1 else title(file, file.scope)


def _paginate(command: str, page: int, total: int) -> tuple[int, dict[str, str]]:
    """Returns the page number, clamped to the pages that exist, and the Previous and Next buttons that apply."""
    last = max(-(-total // PAGE_SIZE), 1)
    page = min(max(page, 1), last)
    targets = {"‹ Previous": page - 1, "Next ›": page + 1}
    return page, {label: f"{command} {target}" for label, target in targets.items() if 1 <= target <= last}
