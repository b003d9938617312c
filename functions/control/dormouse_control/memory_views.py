"""Builds the messages and buttons of /memory.

A path does not fit a button's 64 bytes, so a button names its subject by a handle, `SCOPE:WHAT:STATE`: a digest of the
path, or `all`, and a digest of what the person was looking at. An old button can then never undo or delete something
newer.
"""

import hashlib
from collections.abc import Sequence

from dormouse import clock, memory
from dormouse.memory import MemoryFile, MemoryLocation, MemorySummary, profile, store
from dormouse.memory.paths import PROFILE
from dormouse.text import duration, shorten
from dormouse_control.command_io import CommandReply

ALL = "all"
PAGE_SIZE = 8
PREVIEW_CHARS = 1500
LISTED_PROFILE_CHARS = 500
PROFILE_USAGE = (
    "/memory profile add TEXT – adds a line\n"
    "/memory profile remove WORDS – removes the line that has them\n"
    "/memory profile TEXT – replaces all of it"
)
NO_PROFILE = (
    "You have no profile yet. It is a short page that I always have in view in this chat: your name, language, people "
    f"and standing preferences. I fill it in as we talk, and so can you:\n\n{PROFILE_USAGE}"
)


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
    is_own = scope == current_scope > 0
    to_profile = {"Your profile": "/memory profile"} if is_own else {}
    if not files:
        return CommandReply(f"I keep no notes for {chat_label(scope, current_scope)}.", (to_profile, others))
    page, page_buttons = _paginate(f"/memory chat {scope}", page, len(files))
    shown = sorted(files, key=lambda file: -file.written_at)[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    lines = (f"{title(file, scope)} – {_about(file)}".removesuffix(" – ") for file in shown)
    page_note = f", newest first (page {page})" if page_buttons else ""
    everything = handle_of_all(scope, files)
    start = _profile_start(scope) if is_own and page == 1 else ""
    heading = f"{start}I keep {file_count(files)} for {chat_label(scope, current_scope)}{page_note}:\n"
    return CommandReply(
        "\n".join([heading, *lines]),
        (
            to_profile,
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
    is_profile = profile.is_at(file.place)
    text, room = _text_of(file), profile.MAX_CHARS if is_profile else PREVIEW_CHARS
    parts = (
        heading,
        facts + _profile_facts(file) if is_profile else facts,
        shorten(text, room),
        "Download it to see the rest." if len(text) > room else "",
        PROFILE_USAGE if is_profile and file.scope == current_scope else "",
    )
    return CommandReply("\n\n".join(filter(None, parts)), actions(file, redo=redo))


def actions(file: MemoryFile, *, redo: bool = False) -> tuple[dict[str, str], ...]:
    """Returns the rows of buttons that apply to a file."""
    can_undo = not file.is_deleted and store.earlier(file, file.parent)
    offered = {"Download": True, "Undo": can_undo, "Trust": file.marked, "Delete": True}
    row = {label: f"/memory {label.lower()} {handle(file)}" for label, applies in offered.items() if applies}
    again = {"Redo": f"/memory redo {handle(file)}"} if redo else {}
    restore = {"Restore": f"/memory restore {handle(file)}"} if store.restorable(file) else {}
    return row, again | restore | {"All files": f"/memory chat {file.scope}"}


def _text_of(file: MemoryFile) -> str:
    return file.content.removeprefix("\ufeff").replace("\r\n", "\n").strip()


def _profile_start(scope: int) -> str:
    """Returns the start of a person's profile, to go above their list of files."""
    if (file := store.read(MemoryLocation(scope, PROFILE))) is None:
        return ""
    heading = "Your profile, with changes that wait for your check" if file.marked else "Your profile"
    return f"{heading}:\n{shorten(_text_of(file), LISTED_PROFILE_CHARS)}\n\n"


def _profile_facts(file: MemoryFile) -> str:
    """Returns how much of a profile the model is shown."""
    if file.is_deleted:
        return ""
    if file.marked:
        return " Until you press Trust or replace it, I go by the last trusted version, if there is one."
    if len(file.content) > profile.MAX_CHARS:
        return f" It is over the limit, so I have only its first {profile.MAX_CHARS:,} characters in view."
    return " I always have it in view in the private chat."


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
