"""An S3 object's content, read from the store when it is asked for."""

from collections.abc import Iterator

from dormouse_cli.local.server import HangUpError
from dormouse_cli.local.store import Store

BODY = "object-body"
"""The store's kind for the content of an object that was uploaded whole, by `bucket/key`."""
PART = "object-part"
"""The store's kind for one part of a multipart upload."""


class StoredBody:
    """Stands in for the temporary file in which moto keeps an object's content."""

    def __init__(self, store: Store, target: str, parts: list[str] | None) -> None:
        self._store, self._position = store, 0
        self.is_in_parts = bool(parts)
        self._kind = PART if parts else BODY
        self._sizes = {row: store.size(self._kind, row) for row in parts or [target]}
        self.size = sum(self._sizes.values())

    def chunks(self, start: int, end: int) -> Iterator[bytes]:
        """Yields the bytes between two offsets. Drops the connection if the object is deleted or replaced meanwhile."""
        offset = 0
        for row, size in self._sizes.items():
            if max(start, offset) < min(end, offset + size):
                if (content := self._store.get(self._kind, row)) is None:
                    raise HangUpError
                yield content[max(start - offset, 0) : end - offset]
            offset += size

    def seek(self, position: int) -> None:
        self._position = position

    def read(self, size: int = -1) -> bytes:
        start, self._position = self._position, self.size if size < 0 else min(self._position + size, self.size)
        return b"".join(self.chunks(start, self._position))

    def close(self) -> None:
        """Does nothing, since nothing is held open."""
