"""The record of what a folder and a bot last agreed on, which tells which of the two has changed since."""

import json
import uuid

from dormouse.identity import Record
from dormouse.storage import config_table
from dormouse_cli.home.folder import Folder, HomeError

FILE = ".dormouse-sync.json"
MAX_BYTES = 32 * 2**20
INSTANCE = "instance"


class Instance(Record):
    """The stored random id of a stack. Local stacks all have one name, and a deleted stack's name can be used again."""

    id: str = ""


class SyncStateFile(Record):
    """The contents of `.dormouse-sync.json`: for each stack's id, the digest of each unit."""

    v: int = 1
    bots: dict[str, dict[str, str]]


class SyncState:
    """The digests that this folder and the attached stack last agreed on, by the unit's name."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._bot = folder, config_table.read(Instance, INSTANCE).id
        try:
            written = SyncStateFile.model_validate_json(folder.read(FILE, MAX_BYTES) or '{"bots": {}}')
        except ValueError:
            raise HomeError(f"{FILE}: it is damaged. Delete it; files that differ then count as conflicts.") from None
        if written.v > 1:
            raise HomeError(f"{FILE}: a newer Dormouse wrote it. Upgrade this one.")
        self._bots = written.bots
        self.digests = dict(self._bots.get(self._bot, {}))

    def save(self) -> None:
        if self.digests == self._bots.get(self._bot, {}):
            return
        bot = (
            self._bot or config_table.change(Instance, INSTANCE, lambda old: Instance(id=old.id or uuid.uuid4().hex)).id
        )
        written = SyncStateFile(bots=self._bots | {bot: self.digests})
        self._folder.write(FILE, json.dumps(written.model_dump(), indent=1, sort_keys=True).encode())
