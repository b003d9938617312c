"""What /memory shows.

A path does not fit a button's 64 bytes, so a button names its subject as `SCOPE:WHAT:STATE`: a digest of the path, or
`all`, and a digest of what the person was looking at. An old button can then never undo or delete something newer.
"""

import hashlib
from collections.abc import Sequence

from dormouse import clock, memory
from dormouse.memory import MemoryFile, MemorySummary, store
from dormouse.text import duration, shorten
from dormouse_control.command_io import CommandReply

ALL = "all"
PAGE = 8
PREVIEW_CHARS = 1500


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def state_of(files: Sequence[MemorySummary]) -> str:
    return digest(" ".join(file.version for file in files))


def handle(file: MemorySummary) -> str:
    return f"{file.scope}:{digest(file.path)}:{state_of([file])}"


def handle_of_all(scope: int, files: Sequence[MemorySummary]) -> str:
    return f"{scope}:{ALL}:{state_of(files)}"


def count(files: Sequence[MemorySummary]) -> str:
    return f"{len(files):,} file{'s' * (len(files) != 1)}"


def title(file: MemorySummary, home: int) -> str:
    return memory.address(file.place, home).removeprefix(memory.paths.ROOT)


def chat(scope: int, home: int) -> str:
    return "this chat" if scope == home else f"{'user' if scope > 0 else 'group'} {scope}"


def listing(scope: int, home: int, page: int, *, has_others: bool) -> CommandReply:
    files = memory.index(scope)
    others = {"Other chats": "/memory chats"} if has_others else {}
    if not files:
        return CommandReply(f"I keep no notes for {chat(scope, home)}.", (others,))
    page, turning = _turning(f"/memory chat {scope}", page, len(files))
    shown = sorted(files, key=lambda file: -file.written_at)[(page - 1) * PAGE : page * PAGE]
    lines = (f"{title(file, scope)} – {shorten(file.description, 100)}".removesuffix(" – ") for file in shown)
    order = f", newest first (page {page})" * bool(turning)
    everything = handle_of_all(scope, files)
    return CommandReply(
        "\n".join([f"I keep {count(files)} for {chat(scope, home)}{order}:\n", *lines]),
        (
            *({_label(file, shown): f"/memory show {handle(file)}"} for file in shown),
            turning,
            {"Download all": f"/memory download {everything}", "Delete all": f"/memory delete {everything}"},
            others,
        ),
    )


def chats(scopes: Sequence[int], home: int, page: int) -> CommandReply:
    page, turning = _turning("/memory chats", page, len(scopes))
    rows = ({chat(scope, home): f"/memory chat {scope}"} for scope in scopes[(page - 1) * PAGE : page * PAGE])
    return CommandReply("Whose notes?" if scopes else "No other chat has notes.", (*rows, turning))


def page_of(file: MemoryFile, home: int, news: str = "", *, redo: bool = False) -> CommandReply:
    facts = f"{title(file, home)}\nVersion {file.number}, written {duration(clock.now() - file.written_at)} ago."
    if file.marked:
        facts += (
            " I wrote it with outside content in view, such as a web page or a forward, so I treat it as someone"
            " else's words. If all of it is right, press Trust."
        )
    text = file.content.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    rest = "Download it to see the rest." * (len(text) > PREVIEW_CHARS)
    return CommandReply(
        "\n\n".join(filter(None, (news, facts, shorten(text, PREVIEW_CHARS), rest))), actions(file, redo=redo)
    )


def actions(file: MemoryFile, *, redo: bool = False) -> tuple[dict[str, str], ...]:
    offered = {"Download": True, "Undo": store.earlier(file, file.parent), "Trust": file.marked, "Delete": True}
    row = {label: f"/memory {label.lower()} {handle(file)}" for label, applies in offered.items() if applies}
    again = {"Redo": f"/memory redo {handle(file)}"} if redo else {}
    return row, again | {"All files": f"/memory chat {file.scope}"}


def _label(file: MemorySummary, among: Sequence[MemorySummary]) -> str:
    """A button has little room, so it has the folders only if it needs them."""
    name = file.path.rpartition("/")[2]
    return name if sum(other.path.endswith(f"/{name}") for other in among) == 1 else title(file, file.scope)


def _turning(command: str, page: int, total: int) -> tuple[int, dict[str, str]]:
    last = max(-(-total // PAGE), 1)
    page = min(max(page, 1), last)
    targets = {"‹ Previous": page - 1, "Next ›": page + 1}
    return page, {label: f"{command} {target}" for label, target in targets.items() if 1 <= target <= last}
