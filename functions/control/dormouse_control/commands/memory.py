"""/memory: see, download, undo and delete what is kept."""

import io
import re
import zipfile
from dataclasses import replace
from time import gmtime

from dormouse import clock
from dormouse.memory import MemoryFile, MemorySummary, locate, store, writing
from dormouse.tools.wire import ToolError
from dormouse_control import memory_views as views
from dormouse_control.command_io import CommandReply, CommandRequest, Document, UsageError

USAGE = "Send /memory to see my notes, or /memory show, download, undo or delete with a file's path."
CHANGED = "That has changed since I showed it, so I did nothing."
VERBS = ("show", "download", "undo", "redo", "trust", "delete", "confirm")
LISTING = re.compile(r"(?:chat (-?[1-9]\d{0,15})|(chats))(?: (\d{1,6}))?", re.ASCII)
HANDLE = re.compile(r"(-?[1-9]\d{0,15}):(\w+):(\w+)", re.ASCII)
DELETING_SECONDS = 25


def memory(order: CommandRequest) -> CommandReply | str:
    home = order.here.scope
    if not order.argument:
        return _listing(order, home)
    if asked := LISTING.fullmatch(order.argument.lower()):
        page = int(asked[3] or 1)
        return views.chats(_others(order), home, page) if asked[2] else _listing(order, int(asked[1]), page)
    verb, *rest = order.argument.split(maxsplit=1)
    verb, subject = (verb.lower(), "".join(rest)) if verb.lower() in VERBS else ("show", order.argument)
    if subject.lower() == views.ALL or (verb, subject) == ("download", ""):
        return _on_all(order, verb, home, None)
    if handle := HANDLE.fullmatch(subject):
        scope, what, state = _reachable(order, int(handle[1])), handle[2], handle[3]
        if what == views.ALL:
            return _on_all(order, verb, scope, state)
        listed = next((each for each in store.index(scope) if views.digest(each.path) == what), None)
        file = store.read(listed.place) if listed else None
        return _on_file(order, verb, file, state) if file else "That file is gone."
    return _on_file(order, verb, _typed(order, subject), None)


def _typed(order: CommandRequest, path: str) -> MemoryFile:
    try:
        places = [locate(each, order.here.scope, across=_sees_all(order)) for each in (path, f"{path}.md")]
    except ToolError:
        places = []
    for place in places:
        if file := store.read(place):
            return file
    raise UsageError(f"I have no such file here. {USAGE}" if path else USAGE)


def _on_file(order: CommandRequest, verb: str, file: MemoryFile, state: str | None) -> CommandReply | str:
    home = order.here.scope
    if verb == "show":
        return views.page_of(file, home)
    if verb == "download":
        # Telegram takes no empty file.
        document = Document(file.path.rpartition("/")[2], file.content.encode() or b"\n")
        return CommandReply(views.title(file, home), views.actions(file), document=document)
    if verb not in ("undo", "redo") and (verb == "trust" or not _is_about_caller(order, file)):
        _require_keeper(order)
    if verb == "delete":
        return _question(views.title(file, home), views.handle(file), f"/memory show {views.handle(file)}")
    if state is None and verb != "undo":
        return views.page_of(file, home)
    try:
        return _change(order, verb, file, is_as_shown=state in (None, views.state_of([file])))
    except writing.StaleError:
        return views.page_of(store.read(file.place) or file, home, CHANGED)


def _change(order: CommandRequest, verb: str, file: MemoryFile, *, is_as_shown: bool) -> CommandReply | str:
    call = views.digest(order.entry.id)
    if call not in file.calls:  # Else this command ran before, and died before it could answer.
        if not is_as_shown:
            raise writing.StaleError
        if verb == "confirm":
            writing.forget(file.place)
            return f"I deleted {views.title(file, order.here.scope)} and its earlier versions."
        number = file.parent if verb == "undo" else file.number - 1
        wanted = replace(file, marked=False) if verb == "trust" else store.earlier(file, number)
        if wanted is None:
            raise UsageError("I keep no earlier version of that file.")
        file = writing.restore(file, wanted, call=call)
    news = {"undo": "Undone.", "redo": "Redone."}.get(verb, "I now trust this file.")
    return views.page_of(file, order.here.scope, news, redo=verb == "undo")


def _on_all(order: CommandRequest, verb: str, scope: int, state: str | None) -> CommandReply | str:
    files = store.index(scope)
    if verb == "show" or not files:
        return _listing(order, scope)
    what = f"the {views.count(files)} that I keep for {views.chat(scope, order.here.scope)}"
    if verb == "download":
        return CommandReply(f"Here: {what}.", ({"All files": f"/memory chat {scope}"},), document=_archive(scope))
    if verb not in ("delete", "confirm"):
        raise UsageError(USAGE)
    _require_keeper(order)
    if verb == "delete" or state != views.state_of(files):
        return _question(what, views.handle_of_all(scope, files), f"/memory chat {scope}")
    stop_at = clock.now() + DELETING_SECONDS
    while files and clock.now() < stop_at:
        writing.forget(files.pop().place)
    if files:
        go_on = {"Go on": f"/memory confirm {views.handle_of_all(scope, files)}"}
        return CommandReply(f"That takes a while: {views.count(files)} to go.", (go_on,))
    return f"I deleted {what}. Our messages are still in my history."


def _question(what: str, handle: str, back: str) -> CommandReply:
    choices = {"Yes, delete": f"/memory confirm {handle}", "Keep": back}
    return CommandReply(f"Delete {what}, with all earlier versions? This cannot be undone.", (choices,))


def _archive(scope: int) -> Document:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for file in store.files(scope):
            entry = zipfile.ZipInfo(file.path, gmtime(file.written_at)[:6])
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)
    return Document("memories.zip", data.getvalue())


def _listing(order: CommandRequest, scope: int, page: int = 1) -> CommandReply:
    return views.listing(_reachable(order, scope), order.here.scope, page, has_others=bool(_others(order)))


def _sees_all(order: CommandRequest) -> bool:
    return order.is_owners and order.here.is_private


def _others(order: CommandRequest) -> list[int]:
    return [scope for scope in store.known_scopes() if scope != order.here.scope] if _sees_all(order) else []


def _reachable(order: CommandRequest, scope: int) -> int:
    if scope != order.here.scope and not _sees_all(order):
        raise UsageError("From here I show only this chat's notes.")
    return scope


def _is_about_caller(order: CommandRequest, file: MemorySummary) -> bool:
    return file.path == f"memories/notes/users/{order.entry.caller.user_id}.md"


def _require_keeper(order: CommandRequest) -> None:
    """A group's notes are everyone's, so no one member may destroy them or vouch for them."""
    if not order.here.is_private:
        order.require_owner()
