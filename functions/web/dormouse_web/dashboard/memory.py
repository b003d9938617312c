"""Memory files, by the paths that the owner's own tools use."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pydantic import Field

from dormouse.memory import MemoryFile, MemorySummary, address, locate, store, writing
from dormouse_web.dashboard.chat_names import chat_name
from dormouse_web.dashboard.route_io import MAX_SCOPES, ApiError, Fields, Json, Request

CHANGED = "The file is not at that version: someone has written or deleted it since. Read it again."


class Chat(Fields):
    chat: int | None = Field(default=None, gt=-(10**16), lt=10**16)


class File(Fields):
    path: str = Field(max_length=300)


class Version(File):
    version: str = Field(max_length=40)


class Content(File):
    content: str
    version: str | None = Field(default=None, max_length=40)


class Earlier(Version):
    number: int = Field(ge=1, lt=10**12)


def listed(request: Request) -> Json:
    home = request.token.owner_id
    scope = request.query(Chat).chat or home
    chats = dict.fromkeys([home, *store.known_scopes()[:MAX_SCOPES]])
    return {
        "chat": scope,
        "chats": [{"id": each, "name": chat_name(each, home)} for each in chats],
        "files": [_about(file, home) for file in store.index(scope)],
    }


def read(request: Request) -> Json:
    file = _existing(request, request.query(File).path)
    numbers = range(file.number - 1, max(file.number - 1 - store.KEPT_VERSIONS, 0), -1)
    with ThreadPoolExecutor(8) as pool:
        earlier = [_whole(request, each) for each in pool.map(partial(store.earlier, file), numbers) if each]
    return _whole(request, file) | {"earlier": earlier}


def write(request: Request) -> Json:
    """A file that held outside content still does after an edit."""
    given = request.body(Content)
    place = locate(given.path, request.token.owner_id)
    old = store.read(place)
    try:
        new = writing.save(place, given.content, expected=given.version, marked=bool(old and old.marked))
    except writing.StaleError:
        raise ApiError(
            409, CHANGED if given.version else "There is such a file already. Give its version to replace it."
        ) from None
    return _whole(request, new)


def restore(request: Request) -> Json:
    given = request.body(Earlier)
    file = _as_seen(request, given)
    if (wanted := store.earlier(file, given.number)) is None:
        raise ApiError(404, "That version is not kept.")
    try:
        # With this one as its parent, /memory undo takes the restoring back.
        return _whole(request, writing.write(file.place, file, wanted.content, marked=wanted.marked))
    except writing.StaleError:
        raise ApiError(409, CHANGED) from None


def forget(request: Request) -> Json:
    writing.forget(_as_seen(request, request.query(Version)).place)
    return {}


def _existing(request: Request, path: str) -> MemoryFile:
    if file := store.read(locate(path, request.token.owner_id)):
        return file
    raise ApiError(404, "There is no such file.")


def _as_seen(request: Request, given: Version) -> MemoryFile:
    if (file := _existing(request, given.path)).version != given.version:
        raise ApiError(409, CHANGED)
    return file


def _about(file: MemorySummary, home: int) -> Json:
    facts = {name: getattr(file, name) for name in ("version", "number", "description", "size", "written_at")}
    return {"path": address(file.place, home), **facts, "outside": file.marked}


def _whole(request: Request, file: MemoryFile) -> Json:
    return _about(file, request.token.owner_id) | {"content": file.content}
