"""A text file that can be changed and written back with its encoding, its mark and its line ends."""

import codecs
import difflib
import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path

from dormouse.reading import plain_text
from dormouse.sdk import ToolError
from dormouse.tools.handover import SEEN

MAX_BYTES = 20 * 2**20
MARK = "\ufeff"
LINE_END = re.compile(r"\r\n|\r|\n")
LINE_CHARS = 2000
MAX_DIFF_LINES = 20_000


@dataclass(frozen=True)
class TextFile:
    raw: str
    encoding: str = "utf-8"
    mark: str = ""

    @property
    def plain(self) -> str:
        return plain(self.raw)

    @property
    def lines(self) -> list[str]:
        return lines_of(self.plain)

    @property
    def line_end(self) -> str:
        """The commonest."""
        both = self.raw.count("\r\n")
        counts = {"\n": self.raw.count("\n") - both, "\r\n": both, "\r": self.raw.count("\r") - both}
        return max(counts, key=counts.__getitem__)

    def holding(self, raw: str) -> "TextFile":
        return replace(self, raw=raw)

    def in_style(self, new: str) -> str:
        """Line ends that were spelt out stay as they are."""
        return new if "\r" in new else new.replace("\n", self.line_end)

    def encode(self) -> bytes:
        try:
            return (self.mark + self.raw).encode(self.encoding, _errors(self.encoding))
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise ToolError(f"The file is in {self.encoding}, which has no {letter!r}. Nothing was changed.") from None


def load(place: Path) -> bytes:
    if (size := place.stat().st_size) > MAX_BYTES:
        raise ToolError(f"The file has {size:,} bytes, and the limit is {MAX_BYTES // 2**20} MB. Use bash.")
    return place.read_bytes()


def decode(data: bytes) -> TextFile:
    try:
        if b"\0" in data[: plain_text.SAMPLE]:
            raise UnicodeError
        raw, encoding = data.decode(), "utf-8"
    except UnicodeError:
        plain_text.decode(data)  # It refuses what is no text.
        encoding = codecs.lookup(plain_text.encoding_of(data)).name
        try:
            raw = data.decode(encoding, _errors(encoding))
        except UnicodeError:
            raw = data.decode(encoding, "replace")
    return TextFile(raw.removeprefix(MARK), encoding, MARK * raw.startswith(MARK))


def decode_to_change(data: bytes) -> TextFile:
    if (text := decode(data)).encode() != data:
        raise ToolError(f"The file is damaged {text.encoding}, so an edit would change other parts of it too.")
    return text


def save(place: Path, data: bytes) -> None:
    """Keeps its mode, also one that forbids writing."""
    mode = place.stat().st_mode if place.exists() else None
    place.parent.mkdir(parents=True, exist_ok=True)
    place.unlink(missing_ok=True)
    place.write_bytes(data)
    if mode:
        place.chmod(mode & 0o777)


def plain(raw: str) -> str:
    return raw.replace("\r\n", "\n").replace("\r", "\n")


def lines_of(text: str) -> list[str]:
    """`splitlines` would also break at a form feed, and so count differently from any editor."""
    return text.removesuffix("\n").split("\n") if text else []


def version(name: str, data: bytes) -> dict[str, str]:
    return {SEEN + name: hashlib.sha256(data).hexdigest()[:12]}


def clipped(line: str, most: int = LINE_CHARS) -> str:
    return line if len(line) <= most else f"{line[:most]}… [{len(line) - most:,} more characters]"


def diff(name: str, old: str, new: str, most: int) -> str:
    """Unified, and cut at `most` characters."""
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
        return clipped(line.removesuffix("\n")) + "\n" + "\\ No newline at end of file\n" * (not line.endswith("\n"))

    text = "".join(map(shown, difflib.unified_diff(before, after, f"a/{name}", f"b/{name}"))).removesuffix("\n")
    return (
        text if len(text) <= most else f"{text[:most]}\n[The diff is cut here: {len(text) - most:,} more characters.]"
    )


def _errors(encoding: str) -> str:
    return "surrogatepass" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
