"""`memories/`: the memory files, laid out as the owner sees them from their private chat."""

from collections import Counter
from collections.abc import Mapping
from functools import cache

from dormouse import memory
from dormouse.accounts import holders
from dormouse.configuration import group_upgrades
from dormouse.configuration.access import ACCESS, Access
from dormouse.library import documents
from dormouse.memory import writing
from dormouse.storage import config_table
from dormouse.tools.wire import ToolError
from dormouse_cli.home.folder import Folder, HomeError
from dormouse_cli.home.part import ChangedError, Part, Unit, digest_of

CLAIM = "Open its claim link first or, for a local stack, set DORMOUSE_OWNER_ID."


class MemoriesPart(Part):
    """Syncs `memories/`, with one unit for each memory.

    A closed chat's memory is a unit on neither side, so no flag and no earlier sync can reach it.
    """

    def __init__(self) -> None:
        self._owner = config_table.read(Access, ACCESS).owner_id or 0
        self._scope_of = cache(group_upgrades.scope_of)
        self._closed = set(holders.closed_to(self._owner))
        self._closed_in_folder: set[int] = set()
        self._closed_in_bot: set[int] = set()

    def in_folder(self, folder: Folder) -> dict[str, Unit]:
        units: dict[str, Unit] = {}
        for path in folder.walk("memories"):
            if not self._owner:
                raise HomeError("memories: the bot has no owner yet, so they would be nobody's. " + CLAIM)
            data = folder.read(path, memory.MAX_BYTES) or b""
            content = documents.checked_text(path, data, memory.MAX_BYTES)
            try:
                place = memory.locate(path, self._owner, scope_of=self._scope_of)
                if place.scope in self._closed:
                    self._closed_in_folder.add(place.scope)
                    continue
                name = memory.address(place, self._owner)
                writing.check(content)
            except ToolError as error:
                raise HomeError(
                    f"{ascii(path) if not path.isprintable() else path}: {str(error).partition(': ')[2]}"
                ) from None
            if name in units:
                raise HomeError(f"{path}: it is the same memory as {next(iter(units[name].files))}. Keep one.")
            units[name] = Unit(digest_of(content), {path: data}, content)
        return units

    def in_bot(self) -> dict[str, Unit]:
        scopes = memory.known_scopes()
        self._closed_in_bot = self._closed.intersection(scopes)
        files = (file for scope in scopes if scope not in self._closed for file in memory.files(scope))
        stored = {memory.address(file.place, self._owner): file for file in files}
        return {
            name: Unit(
                digest_of(documents.plain(file.content)), {name: file.content.encode()}, file.content, file.version
            )
            for name, file in stored.items()
        }

    def left_out(self, *, pushes: bool) -> str | None:
        chats = self._closed_in_folder if pushes else self._closed_in_folder | self._closed_in_bot
        return f"Left out the memory of the chats that are private to their people: {len(chats):,}." if chats else None

    def check_can_store(self, units: Mapping[str, Unit]) -> None:
        counts, sizes = Counter[int](), Counter[int]()
        for name, unit in units.items():
            counts[scope := memory.locate(name, self._owner).scope] += 1
            sizes[scope] += len(unit.value.encode())
            if counts[scope] > writing.MAX_FILES or sizes[scope] > writing.MAX_SCOPE_BYTES:
                limit = f"{writing.MAX_FILES:,} files and {writing.MAX_SCOPE_BYTES // 2**20} MiB"
                raise HomeError(f"memories: chat {scope} would have more than its {limit}.")

    def put(self, name: str, new: Unit | None, old: Unit | None) -> None:
        location, expected = memory.locate(name, self._owner), old.version if old else None
        if new:
            try:
                writing.save(location, new.value, expected=expected, is_import=True)
            except writing.StaleError:
                raise ChangedError from None
        elif (current := memory.read(location)) and current.version != expected:
            raise ChangedError
        else:
            writing.forget(location)
