"""Reads, compares and writes text files, keeping their encoding, byte order mark and line ends."""

import difflib
import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path

from dormouse.formats import text_encoding
from dormouse.reading import plain_text
from dormouse.sdk import ToolError
from dormouse.tools.handover import SEEN

MAX_BYTES = 20 * 2**20
LINE_END = re.compile(r"\r\n|\r|\n")
LINE_CHARS = 2000
MAX_DIFF_LINES = 20_000


@dataclass(frozen=True)
class TextFile:
    """A decoded text file. `raw` is its text with the original line ends, without the byte order mark."""

    raw: str
    encoding: str = "utf-8"
    bom: str = ""

    @property
    def plain(self) -> str:
        """The text with every line end as a line feed."""
        return plain(self.raw)

    @property
    def lines(self) -> list[str]:
        return lines_of(self.plain)

    @property
    def line_end(self) -> str:
        """The commonest line end in the file."""
        both = self.raw.count("\r\n")
        counts = {"\n": self.raw.count("\n") - both, "\r\n": both, "\r": self.raw.count("\r") - both}
        return max(counts, key=counts.__getitem__)

    def with_raw(self, raw: str) -> "TextFile":
        return replace(self, raw=raw)

    def match_line_ends(self, new: str) -> str:
        """Returns new text with this file's line ends. Text that already has a carriage return is left as it is."""
        return new if "\r" in new else new.replace("\n", self.line_end)

    def encode(self) -> bytes:
        try:
            return (self.bom + self.raw).encode(self.encoding)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise ToolError(
                f"The file is in {self.encoding}, which has no {character!r}. Nothing was changed."
            ) from None


def load(full_path: Path) -> bytes:
    if (size := full_path.stat().st_size) > MAX_BYTES:
        raise ToolError(f"The file has {size:,} bytes, and the limit is {MAX_BYTES // 2**20} MB. Use bash.")
    return full_path.read_bytes()


def decode(data: bytes) -> TextFile:
    """Decodes a file for reading. Raises `ToolError` if it is not text."""
    raw, encoding = text_encoding.decode(data)
    plain_text.check_is_text(raw)
    return TextFile(raw, encoding.removesuffix("-sig"))


def decode_to_change(data: bytes) -> TextFile:
    """Decodes a file for editing. Raises `ToolError` if it is not text, or would not encode back to the same bytes."""
    shown = decode(data)
    try:
        text, encoding = text_encoding.decode_exactly(data)
    except UnicodeError:
        raise ToolError(
            f"The file is damaged {shown.encoding}, so an edit would change other parts of it too."
        ) from None
    return TextFile(shown.raw, encoding, text.removesuffix(shown.raw))


def save(full_path: Path, data: bytes) -> None:
    """Writes a file, making its folders. An existing file keeps its mode, even one that forbids writing."""
    mode = full_path.stat().st_mode if full_path.exists() else None
    full_path.parent.mkdir(parents=True, exist_ok=True)
    full_path.unlink(missing_ok=True)
    full_path.write_bytes(data)
    if mode:
        full_path.chmod(mode & 0o777)


def plain(raw: str) -> str:
    """Returns text with every line end as a line feed."""
    return raw.replace("\r\n", "\n").replace("\r", "\n")


def lines_of(text: str) -> list[str]:
    """Splits text at line feeds. `splitlines` would also break at a form feed, and so count unlike any editor."""
    return text.removesuffix("\n").split("\n") if text else []


def version(name: str, data: bytes) -> dict[str, str]:
    """Returns the entry for `seen` which records that the model has read this content of the file."""
    return {SEEN + name: hashlib.sha256(data).hexdigest()[:12]}


def clipped(line: str, max_chars: int = LINE_CHARS) -> str:
    return line if len(line) <= max_chars else f"{line[:max_chars]}… [{len(line) - max_chars:,} more characters]"


def diff(name: str, old: str, new: str, max_chars: int) -> str:
    """Returns a unified diff, cut at `max_chars`."""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", each) for each in (old, new))
    # difflib's time grows with the square of what it is given, so it is given only the part that differs.
    start = max(next((n for n, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), 0) - 3, 0)
    ends = zip(reversed(before[start:]), reversed(after[start:]), strict=False)
    end = max(next((n for n, (a, b) in enumerate(ends) if a != b), 0) - 3, 0)
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    if len(before) + len(after) > MAX_DIFF_LINES:
        return f"[{name}: the change spans over {MAX_DIFF_LINES // 2:,} lines, which is too many to compare.]"

    def shown(line: str) -> str:
        if line.startswith("@@"):
            return re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + start), line)
        note = "" if line.endswith("\n") else "\\ No newline at end of file\n"
        return clipped(line.removesuffix("\n")) + "\n" + note

    text = "".join(map(shown, difflib.unified_diff(before, after, f"a/{name}", f"b/{name}"))).removesuffix("\n")
    return (
        text
        if len(text) <= max_chars
        else f"{text[:max_chars]}\n[The diff is cut here: {len(text) - max_chars:,} more characters.]"
    )
