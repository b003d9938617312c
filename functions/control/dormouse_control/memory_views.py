"""Builds the messages and buttons of /memory.

A path does not fit a button's 64 bytes, so a button names its subject by a handle, `SCOPE:WHAT:STATE`: a digest of the
path, or `all`, and a digest of what the person was looking at. An old button can then never undo or delete something
newer.
"""

import hashlib
from collections.abc import Iterator, Sequence

from dormouse import clock, memory
from dormouse.i18n import times, tr, tr_plural, translatable
from dormouse.memory import MemoryFile, MemoryLocation, MemorySummary, profile, store
from dormouse.memory.paths import PROFILE
from dormouse.telegram.pieces import Keyboard
from dormouse.text import shorten
from dormouse_control import chat_names, paging
from dormouse_control.command_io import CommandReply

ALL = "all"
PAGE_SIZE = 8
PREVIEW_CHARS = 1500
LISTED_PROFILE_CHARS = 500
PROFILE_USAGE = translatable(
    "/memory profile add TEXT – adds a line\n"
    "/memory profile remove WORDS – removes the line that has them\n"
    "/memory profile TEXT – replaces all of it"
)
NO_PROFILE = translatable(
    "You have no profile yet. It is a short page that I always have in view in this chat: your name, language, people "
    "and standing preferences. I fill it in as we talk, and so can you:"
)
ACTIONS = {
    "download": translatable("Download"),
    "undo": translatable("Undo"),
    "trust": translatable("Trust"),
    "delete": translatable("Delete"),
}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def state_of(files: Sequence[MemorySummary]) -> str:
    """Returns a digest of the files' versions, which changes when any of them does."""
    return digest(" ".join(file.version for file in files))


def handle(file: MemorySummary) -> str:
    return f"{file.scope}:{digest(file.path)}:{state_of([file])}"


def handle_of_all(scope: int, files: Sequence[MemorySummary]) -> str:
    return f"{scope}:{ALL}:{state_of(files)}"


def is_list(buttons: Keyboard) -> bool:
    """Returns whether these buttons are those of a list of files or of chats."""
    commands = [button.callback_data or "" for row in buttons for button in row]
    has_files = any(each.startswith("/memory download") and f":{ALL}:" in each for each in commands)
    return has_files or (len(commands) > 1 and all(each.startswith("/memory chat") for each in commands))


def title(file: MemorySummary, current_scope: int) -> str:
    return memory.address(file.place, current_scope).removeprefix(memory.paths.ROOT)


def chat_label(scope: int, current_scope: int) -> str:
    return tr("this chat") if scope == current_scope else chat_names.label_with_id(scope)


def no_profile() -> str:
    return f"{tr(NO_PROFILE)}\n\n{tr(PROFILE_USAGE)}"


def listing(scope: int, current_scope: int, number: int, *, has_others: bool) -> CommandReply:
    """Returns one page of a chat's files, newest first."""
    files, chat = store.index_with_deleted(scope), chat_label(scope, current_scope)
    others = {tr("Other chats"): "/memory chats"} if has_others else {}
    is_own = scope == current_scope > 0
    to_profile = {tr("Your profile"): "/memory profile"} if is_own else {}
    if not files:
        return CommandReply(tr("I keep no notes for {chat}.", chat=chat), (to_profile, others))
    page = paging.page_of(sorted(files, key=lambda file: -file.written_at), number, PAGE_SIZE)
    page_buttons = _page_buttons(f"/memory chat {scope}", page.number, has_next=page.has_next)
    lines = (f"{title(file, scope)} – {_about(file)}".removesuffix(" – ") for file in page.items)
    everything = handle_of_all(scope, files)
    start = _profile_start(scope) if is_own and page.number == 1 else ""
    return CommandReply(
        "\n".join([start + _list_heading(len(files), chat, page.number if page_buttons else None), "", *lines]),
        (
            to_profile,
            *({_label(file, page.items): f"/memory show {handle(file)}"} for file in page.items),
            page_buttons,
            {tr("Download all"): f"/memory download {everything}", tr("Delete all"): f"/memory delete {everything}"},
            others,
        ),
    )


def chats(scopes: Sequence[int], number: int) -> CommandReply:
    """Returns one page of buttons that lead to other chats' notes."""
    page = paging.page_of(scopes, number, PAGE_SIZE)
    labels = chat_names.labels_with_ids(page.items)
    rows = ({labels[scope]: f"/memory chat {scope}"} for scope in page.items)
    page_buttons = _page_buttons("/memory chats", page.number, has_next=page.has_next)
    return CommandReply(tr("Whose notes?") if scopes else tr("No other chat has notes."), (*rows, page_buttons))


def file_preview(file: MemoryFile, current_scope: int, heading: str = "", *, redo: bool = False) -> CommandReply:
    """Returns a file's preview, with its version and its buttons."""
    is_profile = profile.is_at(file.place)
    text, room = _text_of(file), profile.MAX_CHARS if is_profile else PREVIEW_CHARS
    parts = (
        heading,
        f"{title(file, current_scope)}\n{' '.join(_facts(file))}",
        shorten(text, room),
        tr("Download it to see the rest.") if len(text) > room else "",
        tr(PROFILE_USAGE) if is_profile and file.scope == current_scope else "",
    )
    return CommandReply("\n\n".join(filter(None, parts)), actions(file, redo=redo))


def actions(file: MemoryFile, *, redo: bool = False) -> tuple[dict[str, str], ...]:
    """Returns the rows of buttons that apply to a file."""
    can_undo = not file.is_deleted and store.earlier(file, file.parent)
    offered = {"download": True, "undo": can_undo, "trust": file.marked, "delete": True}
    row = {tr(ACTIONS[verb]): f"/memory {verb} {handle(file)}" for verb, applies in offered.items() if applies}
    again = {tr("Redo"): f"/memory redo {handle(file)}"} if redo else {}
    restore = {tr("Restore"): f"/memory restore {handle(file)}"} if store.restorable(file) else {}
    return row, again | restore | {tr("All files"): f"/memory chat {file.scope}"}


def _list_heading(count: int, chat: str, page: int | None) -> str:
    if page is None:
        return tr_plural("I keep {count} file for {chat}:", "I keep {count} files for {chat}:", count, chat=chat)
    return tr_plural(
        "I keep {count} file for {chat}, newest first (page {page}):",
        "I keep {count} files for {chat}, newest first (page {page}):",
        count,
        chat=chat,
        page=page,
    )


def _facts(file: MemoryFile) -> Iterator[str]:
    """Yields the sentences on a file's version, and on how far it is trusted."""
    yield tr(
        "Version {number}, written {age} ago.", number=file.number, age=times.duration(clock.now() - file.written_at)
    )
    if file.is_deleted:
        yield tr("It was deleted with outside content in view, so I kept this version, which I cannot read.")
    if file.marked:
        yield tr(
            "I wrote it with outside content in view, such as a web page or a forward, so I treat it as someone "
            "else's words. If all of it is right, press Trust."
        )
    if not file.is_deleted and (trusted := store.restorable(file)):
        age = times.duration(clock.now() - trusted.written_at)
        yield tr("Restore brings back what was written {age} ago, before outside content had a part in it.", age=age)
    if not file.is_deleted and profile.is_at(file.place):
        yield _profile_facts(file)


def _text_of(file: MemoryFile) -> str:
    return file.content.removeprefix("\ufeff").replace("\r\n", "\n").strip()


def _profile_start(scope: int) -> str:
    """Returns the start of a person's profile, to go above their list of files."""
    if (file := store.read(MemoryLocation(scope, PROFILE))) is None:
        return ""
    heading = tr("Your profile, with changes that wait for your check:") if file.marked else tr("Your profile:")
    return f"{heading}\n{shorten(_text_of(file), LISTED_PROFILE_CHARS)}\n\n"


def _profile_facts(file: MemoryFile) -> str:
    """Returns how much of a profile the model is shown."""
    if file.marked:
        return tr("Until you press Trust or replace it, I go by the last trusted version, if there is one.")
    if len(file.content) > profile.MAX_CHARS:
        return tr(
            "It is over the limit, so I have only its first {limit} characters in view.", limit=f"{profile.MAX_CHARS:,}"
        )
    return tr("I always have it in view in the private chat.")


def _about(file: MemorySummary) -> str:
    return tr("deleted, and can be restored") if file.is_deleted else shorten(file.description, 100)


def _label(file: MemorySummary, among: Sequence[MemorySummary]) -> str:
    """Returns the label of a file's button.

    There is little room, so it has the folders only if the name is ambiguous.
    """
    name = file.path.rpartition("/")[2]
    return name if sum(other.path.endswith(f"/{name}") for other in among) == 1 else title(file, file.scope)


def _page_buttons(command: str, number: int, *, has_next: bool) -> dict[str, str]:
    previous = {tr("‹ Previous"): f"{command} {number - 1}"} if number > 1 else {}
    return previous | ({tr("Next ›"): f"{command} {number + 1}"} if has_next else {})
