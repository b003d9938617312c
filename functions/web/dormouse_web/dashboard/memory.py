"""The routes that read and edit memory files, by the paths that the owner's own tools use."""

from dataclasses import replace

from pydantic import Field

from dormouse.accounts import holders
from dormouse.configuration import group_upgrades
from dormouse.memory import MemoryFile, MemoryLocation, MemorySummary, address, locate, profile, store, writing
from dormouse_web.dashboard.chat_names import ChatNames
from dormouse_web.dashboard.route_io import MAX_SCOPES, ApiError, Fields, Json, Request

CHANGED = "The file is not at that version: someone has written or deleted it since. Read it again."


class ChatQuery(Fields):
    """The query that says whose files to list. The default is the owner's chat."""

    chat: int | None = Field(default=None, gt=-(10**16), lt=10**16)


class FileFields(Fields):
    """The fields that name a file."""

    path: str = Field(max_length=300)


class VersionFields(FileFields):
    """The fields that name a file and the version of it that the client has seen."""

    version: str = Field(max_length=40)


class WriteBody(FileFields):
    """The body that writes a file. `version` is the one that it replaces, or None for a new file."""

    content: str
    version: str | None = Field(default=None, max_length=40)


class RestoreBody(VersionFields):
    """The body that restores the earlier version `number` of a file."""

    number: int = Field(ge=1, lt=10**12)


def listed(request: Request) -> Json:
    owner_id = request.token.owner_id
    scope = group_upgrades.scope_of(request.query(ChatQuery).chat or owner_id)
    if scope in (closed := holders.closed_to(owner_id)):
        raise ApiError(403, holders.CLOSED)
    chats = group_upgrades.scopes_of([owner_id, *store.known_scopes()[:MAX_SCOPES]])
    names = ChatNames(chats, owner_id)
    return {
        "chat": scope,
        "chats": [{"id": each, "name": names.chat(each)} for each in chats if each not in closed],
        "files": [_summary_json(file, owner_id) for file in store.index(scope)],
    }


def read(request: Request) -> Json:
    file = _existing(request, request.query(FileFields).path)
    return _file_json(request, file) | {"earlier": [_file_json(request, each) for each in store.versions(file)]}


def write(request: Request) -> Json:
    """Creates or replaces a file. One that was marked as outside content stays marked after an edit."""
    fields = request.body(WriteBody)
    location = _locate(request, fields.path)
    old = store.read(location)
    try:
        new = writing.save(location, fields.content, expected=fields.version, marked=bool(old and old.marked))
    except writing.StaleError:
        raise ApiError(
            409, CHANGED if fields.version else "There is such a file already. Give its version to replace it."
        ) from None
    return _file_json(request, new)


def restore(request: Request) -> Json:
    fields = request.body(RestoreBody)
    file = _file_at_version(request, fields)
    if (wanted := store.earlier(file, fields.number)) is None:
        raise ApiError(404, "That version is not kept.")
    try:
        return _file_json(request, writing.bring_back(file, wanted))
    except writing.StaleError:
        raise ApiError(409, CHANGED) from None


def trust(request: Request) -> Json:
    """Removes the mark of outside content from the version that the client has seen."""
    file = _file_at_version(request, request.body(VersionFields))
    try:
        return _file_json(request, writing.restore(file, replace(file, marked=False)) if file.marked else file)
    except writing.StaleError:
        raise ApiError(409, CHANGED) from None


def forget(request: Request) -> Json:
    writing.forget(_file_at_version(request, request.query(VersionFields)).place)
    return {}


def _locate(request: Request, path: str) -> MemoryLocation:
    location = locate(path, request.token.owner_id, scope_of=group_upgrades.scope_of)
    if location.scope in holders.closed_to(request.token.owner_id):
        raise ApiError(403, holders.CLOSED)
    return location


def _existing(request: Request, path: str) -> MemoryFile:
    if file := store.read(_locate(request, path)):
        return file
    raise ApiError(404, "There is no such file.")


def _file_at_version(request: Request, fields: VersionFields) -> MemoryFile:
    """Returns the file, or refuses if it is no longer at the version that the client saw."""
    if (file := _existing(request, fields.path)).version != fields.version:
        raise ApiError(409, CHANGED)
    return file


def _summary_json(file: MemorySummary, owner_id: int) -> Json:
    facts = {name: getattr(file, name) for name in ("version", "number", "description", "size", "written_at")}
    kinds = {"outside": file.marked, "profile": profile.is_at(file.place)}
    return {"path": address(file.place, owner_id), **facts, **kinds}


def _file_json(request: Request, file: MemoryFile) -> Json:
    return _summary_json(file, request.token.owner_id) | {"content": file.content}
