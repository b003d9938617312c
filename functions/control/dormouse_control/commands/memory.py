"""/memory: shows, downloads, undoes, restores and deletes memory files, and edits the profile."""

import io
import re
import zipfile
from dataclasses import replace
from time import gmtime

from dormouse import clock
from dormouse.accounts import holders
from dormouse.configuration import group_upgrades
from dormouse.formats import csv_files
from dormouse.i18n import tr, tr_plural, translatable
from dormouse.memory import MemoryFile, MemoryLocation, MemorySummary, locate, store, writing
from dormouse.memory.paths import PROFILE
from dormouse.tools.wire import ToolError
from dormouse_control import memory_views as views
from dormouse_control import profile_edits
from dormouse_control.command_io import CommandReply, CommandRequest, Document, UsageError

USAGE = translatable(
    "Send /memory to see my notes, /memory profile for your profile, or /memory show, download, undo, restore or "
    "delete with a file's path."
)
CHANGED = translatable("That has changed since I showed it, so I did nothing.")
ONLY_TRUSTED = translatable(
    "Undo goes no further back. /memory restore with the path brings back the last trusted version."
)
IS_TRUSTED = translatable(
    "This version was written without outside content, so there is nothing to restore. /memory undo goes back."
)
HEADINGS = {
    "undo": translatable("Undone."),
    "redo": translatable("Redone."),
    "restore": translatable("Restored."),
    "trust": translatable("I now trust this file."),
}
VERBS = ("show", "download", "undo", "redo", "restore", "trust", "delete", "confirm")
LISTING = re.compile(r"(?:chat (-?[1-9]\d{0,15})|(chats))(?: (\d{1,18}))?", re.ASCII)
HANDLE = re.compile(r"(-?[1-9]\d{0,15}):(\w+):(\w+)", re.ASCII)
ON_PROFILE = re.compile(r"profile(?::?\s+(.*))?", re.IGNORECASE | re.DOTALL)
PROFILE_VERBS = {verb: verb for verb in VERBS} | {"": "show", "help": "show", "clear": "delete", "reset": "delete"}
DELETING_SECONDS = 25


def memory(request: CommandRequest) -> CommandReply:
    reply = _run(request)
    reply = CommandReply(reply) if isinstance(reply, str) else reply
    return replace(reply, keeps_buttons=views.is_list(request.entry.buttons))


def _run(request: CommandRequest) -> CommandReply | str:
    current_scope = request.conversation.scope
    if not request.argument:
        return _listing(request, current_scope)
    if match := LISTING.fullmatch(request.argument.lower()):
        page = int(match[3] or 1)
        if match[2]:
            return views.chats(_other_scopes(request), page)
        return _listing(request, group_upgrades.scope_of(int(match[1])), page)
    if match := ON_PROFILE.fullmatch(request.argument):
        return _act_on_profile(request, match[1] or "")
    return _act_on_named(request)


def _act_on_named(request: CommandRequest) -> CommandReply | str:
    """Applies a verb to the file or files that a typed path or a button's handle names."""
    current_scope = request.conversation.scope
    verb, *rest = request.argument.split(maxsplit=1)
    verb, subject = (verb.lower(), "".join(rest)) if verb.lower() in VERBS else ("show", request.argument)
    if subject.lower() == views.ALL or (verb, subject) == ("download", ""):
        return _act_on_all(request, verb, current_scope, None)
    if handle := HANDLE.fullmatch(subject):
        scope, what, state = _checked_scope(request, int(handle[1])), handle[2], handle[3]
        if what == views.ALL:
            return _act_on_all(request, verb, scope, state)
        listed = next((each for each in store.index_with_deleted(scope) if views.digest(each.path) == what), None)
        file = _read(listed.place) if listed else None
        return _act_on_file(request, verb, file, state) if file else tr("That file is gone.")
    return _act_on_file(request, verb, _find_typed_path(request, subject), None)


def _act_on_profile(request: CommandRequest, typed: str) -> CommandReply | str:
    """Shows or edits the caller's profile. A lone verb, such as `undo`, is not taken for its new text."""
    scope = request.conversation.scope
    place, is_private = MemoryLocation(scope, PROFILE), request.conversation.is_private
    # These words may also be the path of an ordinary file, such as a group's profile.md.
    if (typed or not is_private) and (file := _at_typed_path(request, request.argument)):
        return views.file_preview(file, scope)
    request.require_private()
    if verb := PROFILE_VERBS.get(typed.lower()):
        file = _read(place)
        return _act_on_file(request, verb, file, None) if file else views.no_profile()
    file, heading = profile_edits.apply(place, typed, views.digest(request.entry.id))
    return views.file_preview(file, scope, heading)


def _read(place: MemoryLocation) -> MemoryFile | None:
    """Returns the file, or else what was kept of it when a marked conversation deleted it."""
    return store.read(place) or store.read_deleted(place)


def _find_typed_path(request: CommandRequest, path: str) -> MemoryFile:
    if file := _at_typed_path(request, path):
        return file
    raise UsageError(tr("I have no such file here.") + f" {tr(USAGE)}" if path else tr(USAGE))


def _at_typed_path(request: CommandRequest, path: str) -> MemoryFile | None:
    """Returns the file at a path that the person typed, with or without `.md`."""
    try:
        places = [
            locate(each, request.conversation.scope, across=_sees_all_chats(request), scope_of=group_upgrades.scope_of)
            for each in (path, f"{path}.md")
        ]
    except ToolError:
        return None
    for place in places:
        _checked_scope(request, place.scope)
    return next(filter(None, map(_read, places)), None)


def _act_on_file(request: CommandRequest, verb: str, file: MemoryFile, state: str | None) -> CommandReply | str:
    """Applies a verb to one file. `state` is the digest that a button carried, or None if the command was typed."""
    current_scope = request.conversation.scope
    if verb == "show":
        return views.file_preview(file, current_scope)
    if verb == "download":
        prepared = csv_files.prepare(file.path, file.content.encode())
        document = Document(file.path.rpartition("/")[2], prepared.data or b"\n")  # Telegram takes no empty file.
        caption = f"{views.title(file, current_scope)}\n{prepared.remark}".rstrip()
        return CommandReply(caption, views.actions(file), document=document)
    if verb not in ("undo", "redo", "restore") and (verb == "trust" or not _is_about_caller(request, file)):
        _require_owner_in_group(request)
    if verb == "delete":
        path = views.title(file, current_scope)
        question = tr("Delete {path}, with all earlier versions? This cannot be undone.", path=path)
        return _confirm_deletion(question, views.handle(file), f"/memory show {views.handle(file)}")
    if state is None and verb not in ("undo", "restore"):
        return views.file_preview(file, current_scope)
    try:
        return _change(request, verb, file, is_as_shown=state in (None, views.state_of([file])))
    except writing.StaleError:
        return views.file_preview(store.read(file.place) or file, current_scope, tr(CHANGED))


def _change(request: CommandRequest, verb: str, file: MemoryFile, *, is_as_shown: bool) -> CommandReply | str:
    """Deletes, trusts, undoes, redoes or restores a file, unless it has changed since it was shown."""
    call = views.digest(request.entry.id)
    if call not in file.calls:  # Else this command ran before, and died before it could answer.
        if not is_as_shown:
            raise writing.StaleError
        if verb == "confirm":
            writing.forget(file.place)
            return tr("I deleted {path} and its earlier versions.", path=views.title(file, request.conversation.scope))
        file = _restore_trusted(file, call) if verb == "restore" or file.is_deleted else _step(verb, file, call)
    can_redo = verb == "undo" and file.number > 1
    return views.file_preview(file, request.conversation.scope, tr(HEADINGS[verb]), redo=can_redo)


def _step(verb: str, file: MemoryFile, call: str) -> MemoryFile:
    """Trusts a file, or goes one version back or forth."""
    number = file.parent if verb == "undo" else file.number - 1
    wanted = replace(file, marked=False) if verb == "trust" else store.earlier(file, number)
    if wanted is None:
        raise UsageError(tr(ONLY_TRUSTED) if store.restorable(file) else tr("I keep no earlier version of that file."))
    return writing.restore(file, wanted, call=call)


def _restore_trusted(file: MemoryFile, call: str) -> MemoryFile:
    if (wanted := store.restorable(file)) is None:
        raise UsageError(
            tr("Every version that I keep was written with outside content in view.") if file.marked else tr(IS_TRUSTED)
        )
    return writing.bring_back(store.read(file.place) if file.is_deleted else file, wanted, call=call)


def _act_on_all(request: CommandRequest, verb: str, scope: int, state: str | None) -> CommandReply | str:
    """Applies a verb to all of a chat's files."""
    files = store.index(scope) if verb == "download" else store.index_with_deleted(scope)
    if verb == "show" or not files:
        return _listing(request, scope)
    chat, count = views.chat_label(scope, request.conversation.scope), len(files)
    if verb == "download":
        caption = tr_plural(
            "Here: the {count} file that I keep for {chat}.",
            "Here: the {count} files that I keep for {chat}.",
            count,
            chat=chat,
        )
        return CommandReply(caption, ({tr("All files"): f"/memory chat {scope}"},), document=_archive(scope))
    if verb not in ("delete", "confirm"):
        raise UsageError(tr(USAGE))
    _require_owner_in_group(request)
    if verb == "confirm" and state == views.state_of(files):
        return _delete_all(scope, files, chat)
    question = tr_plural(
        "Delete the {count} file that I keep for {chat}, with all earlier versions? This cannot be undone.",
        "Delete the {count} files that I keep for {chat}, with all earlier versions? This cannot be undone.",
        count,
        chat=chat,
    )
    return _confirm_deletion(question, views.handle_of_all(scope, files), f"/memory chat {scope}")


def _delete_all(scope: int, files: list[MemorySummary], chat: str) -> CommandReply | str:
    """Deletes as many of the files as there is time for."""
    left, stop_at = list(files), clock.now() + DELETING_SECONDS
    while left and clock.now() < stop_at:
        writing.forget(left.pop().place)
    if left:
        text = tr_plural(
            "That takes a while: {count} file to go.", "That takes a while: {count} files to go.", len(left)
        )
        return CommandReply(text, ({tr("Go on"): f"/memory confirm {views.handle_of_all(scope, left)}"},))
    return tr_plural(
        "I deleted the {count} file that I keep for {chat}. Our messages are still in my history.",
        "I deleted the {count} files that I keep for {chat}. Our messages are still in my history.",
        len(files),
        chat=chat,
    )


def _confirm_deletion(question: str, handle: str, back: str) -> CommandReply:
    return CommandReply(question, ({tr("Yes, delete"): f"/memory confirm {handle}"}, {tr("Keep"): back}))


def _archive(scope: int) -> Document:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for file in store.files(scope):
            entry = zipfile.ZipInfo(file.path, gmtime(file.written_at)[:6])
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, csv_files.prepare(file.path, file.content.encode()).data, zipfile.ZIP_DEFLATED)
    return Document("memories.zip", data.getvalue())


def _listing(request: CommandRequest, scope: int, page: int = 1) -> CommandReply:
    return views.listing(
        _checked_scope(request, scope), request.conversation.scope, page, has_others=bool(_other_scopes(request))
    )


def _sees_all_chats(request: CommandRequest) -> bool:
    return request.is_from_owner and request.conversation.is_private


def _other_scopes(request: CommandRequest) -> list[int]:
    """Returns the other chats that have notes and that the caller may see from here."""
    if not _sees_all_chats(request):
        return []
    left_out = (request.conversation.scope, *request.closed_chats())
    return [scope for scope in group_upgrades.scopes_of(store.known_scopes()) if scope not in left_out]


def _checked_scope(request: CommandRequest, scope: int) -> int:
    """Returns the scope, or refuses if the caller may not see its notes from here."""
    if scope != request.conversation.scope and not _sees_all_chats(request):
        raise UsageError(tr("From here I show only this chat's notes."))
    if scope != request.conversation.scope and scope in request.closed_chats():
        raise UsageError(tr(holders.CLOSED))
    return scope


def _is_about_caller(request: CommandRequest, file: MemorySummary) -> bool:
    return file.path == f"memories/notes/users/{request.entry.caller.user_id}.md"


def _require_owner_in_group(request: CommandRequest) -> None:
    """Refuses anyone but the owner in a group.

    A group's notes are everyone's, so no one member may destroy them or vouch for them.
    """
    if not request.conversation.is_private:
        request.require_owner()
