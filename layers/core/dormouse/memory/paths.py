"""Resolves a memory path to a scope and a file, according to who gives it.

To the owner, `memories/scopes/ID/PATH` is the file `memories/PATH` of the chat ID, and `notes/users/ID.md` and
`notes/groups/ID.md` belong to the chat that they name. To everyone else, every path is in their own scope.
A group that became a supergroup can be named by either id.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from dormouse.i18n import tr
from dormouse.tools.wire import CallContext, ToolError

ROOT = "memories/"
PROFILE = f"{ROOT}profile.md"
MAX_PATH_LENGTH = 200
MAX_NAME_BYTES = 255  # What a disk takes, so that every file can be pulled.
MAX_SHOWN_NAME_WORDS = 4
MAX_SHOWN_NAME_BYTES = 48
IN_SCOPE = re.compile(r"scopes/(-?[1-9][0-9]{0,15})/(.*)", re.DOTALL)
OF_A_CHAT = re.compile(r"memories/notes/(?:users/([1-9][0-9]{0,15})|groups/(-[1-9][0-9]{0,15}))\.md")
WITHOUT_JOINERS = str.maketrans("", "", "\u200c\u200d")  # Unprintable, but part of Persian words and of emoji.


class MemoryLocation(NamedTuple):
    """The address of a memory file: its scope and its path."""

    scope: int
    path: str
    """The path as that scope itself sees it."""


def locate_for_call(context: CallContext, path: str) -> MemoryLocation:
    """Resolves a tool's path argument to a file that the caller may use. Every such argument passes this one check."""
    place = locate(path, context.conversation.scope, across=context.sees_every_scope, scope_of=context.scope_of)
    context.require_open(place.scope, "path")
    return place


def locate(path: str, home: int, *, across: bool = True, scope_of: Callable[[int], int] = int) -> MemoryLocation:
    """Resolves a memory path to a scope and a file, starting from the scope `home`.

    Only with `across`, which is for the owner, may it name another chat. `scope_of` turns a chat's id into its scope.
    """
    relative, scope = unicodedata.normalize("NFC", path.strip()).removeprefix(ROOT), home
    if named := IN_SCOPE.fullmatch(relative):
        scope, relative = scope_of(int(named[1])), named[2]
    if scope != home and not across:
        raise ToolError("path: " + tr("only this chat's memory can be reached from here."))
    if not _is_valid_path(relative):
        text = tr("use a path like memories/notes/topic.md, of {limit} characters at most.", limit=MAX_PATH_LENGTH)
        raise ToolError(f"path: {text}")
    if chat := chat_named_by(ROOT + relative):
        its_scope = scope_of(chat)
        if across and scope == home:
            scope = its_scope
        if its_scope == scope != chat:
            return MemoryLocation(scope, notes_of_group(scope))
    return MemoryLocation(scope, ROOT + relative)


def address(place: MemoryLocation, home: int) -> str:
    """Returns the path that `locate` resolves to this location."""
    if place.scope in (home, chat_named_by(place.path)):
        return place.path
    return f"{ROOT}scopes/{place.scope}/{place.path.removeprefix(ROOT)}"


def notes_of_group(id_: int) -> str:
    return f"{ROOT}notes/groups/{id_}.md"


def chat_named_by(path: str) -> int | None:
    found = OF_A_CHAT.fullmatch(path)
    return int(found[1] or found[2]) if found else None


def is_short(path: str) -> bool:
    """Returns whether a path is too short to hold an instruction, whoever chose it."""
    name = path.removeprefix(ROOT).removesuffix(".md")
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return len(words) <= MAX_SHOWN_NAME_WORDS and len(name.encode()) <= MAX_SHOWN_NAME_BYTES


def _is_valid_path(relative: str) -> bool:
    return (
        len(relative) <= MAX_PATH_LENGTH
        and relative.translate(WITHOUT_JOINERS).isprintable()
        and not {":", "\\"} & set(relative)
        and not IN_SCOPE.match(relative)
        # Not only `..`: pulled into the owner's folder, a `.git/config` could run a command there.
        and all(part[:1] not in ("", ".") and len(part.encode()) <= MAX_NAME_BYTES for part in relative.split("/"))
    )
