"""The base class for a JSON file that stands for one document of the config table."""

import json
from abc import abstractmethod
from typing import Any, Generic, TypeVar

from dormouse.identity import Record
from dormouse.storage import config_table
from dormouse_cli.home.folder import Folder
from dormouse_cli.home.part import ChangedError, Part, Unit, digest_of

D = TypeVar("D", bound=Record)


class DocumentPart(Part, Generic[D]):
    """A part that syncs the JSON file `file` with the config document `id`, whose type is `kind`."""

    file: str
    id: str
    kind: type[D]

    @abstractmethod
    def parse(self, given: Any, folder: Folder) -> D:
        """Checks the file's JSON, and returns the document that it stands for. Raises `HomeError`."""

    @abstractmethod
    def dump(self, document: D) -> dict[str, Any]:
        """Returns the JSON that `parse` would read as this document."""

    def merge(self, new: D, old: D) -> D:
        """Returns `new`, with whatever `old` holds that the file does not speak of."""
        return new

    def in_folder(self, folder: Folder) -> dict[str, Unit]:
        given = folder.json(self.file)
        return {} if given is None else {self.file: self._unit(self.parse(given, folder))}

    def in_bot(self) -> dict[str, Unit]:
        return {self.file: self._unit(config_table.read(self.kind, self.id))}

    def is_blank(self, unit: Unit) -> bool:
        return unit.digest == self._unit(self.kind()).digest

    def put(self, name: str, new: Unit | None, old: Unit | None) -> None:
        def replace(current: D) -> D:
            if old and self._unit(current).digest not in (old.digest, new and new.digest):
                raise ChangedError
            return self.merge(new.value if new else self.kind(), current)

        config_table.change(self.kind, self.id, replace)

    def _unit(self, document: D) -> Unit:
        written = self.dump(document)
        text = json.dumps(written, indent=2, ensure_ascii=False) + "\n"
        return Unit(digest_of(written), {self.file: text.encode()}, document)
