"""Captures what a command prints, and cleans it of terminal codes."""

import re

ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~])")
CONTROLS = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f]")


class Output:
    """A bounded buffer for output of any length, which keeps its start and its end."""

    def __init__(self, max_bytes: int) -> None:
        self._head_size = max_bytes // 3
        self._tail_size = max_bytes - self._head_size
        self._head, self._tail = bytearray(), bytearray()
        self.size = 0

    def add(self, data: bytes) -> None:
        self.size += len(data)
        room = self._head_size - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[: -self._tail_size]

    @property
    def is_cut(self) -> bool:
        return self.size > self._head_size + self._tail_size

    @property
    def data(self) -> bytes:
        """The bytes that were kept, with a note in place of any that were left out."""
        if not self.is_cut:
            return bytes(self._head + self._tail)
        # Cut at line ends, if there are any near.
        head = self._head[: self._head.rfind(b"\n", -500) + 1 or None]
        tail = self._tail[self._tail.find(b"\n", 0, 500) + 1 :]
        return bytes(
            head.removesuffix(b"\n") + f"\n[… {self.size - len(head) - len(tail):,} bytes left out …]\n".encode() + tail
        )

    def latest(self, size: int) -> str:
        """Returns the last `size` bytes as readable text."""
        last = self._tail[-size:] if len(self._tail) >= size else (self._head[-size:] + self._tail)[-size:]
        return readable(last.decode(errors="replace"))


def readable(text: str) -> str:
    """Returns text as a terminal would leave it: no colours, and of a line that was redrawn only its last state."""
    lines = ESCAPES.sub("", text).split("\n")
    return CONTROLS.sub("\ufffd", "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))
