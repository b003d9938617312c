"""Times reading long files on the local stack: the first page, the way to the end, and the last page after that.

Every call starts a new function, so nothing that it gains can come from memory or /tmp.
"""

import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from dormouse.reading import paging
from dormouse.tools.wire import ToolResult
from tests.support import documents
from tests.support.harness import Harness
from tests.support.long_documents import clause, with_links, word_document, workbook
from tests.support.workspace import FUNCTION, enable_workspace

PAGE_SECONDS = 5
"""The target for the first page, and for any page that has been converted."""
FUNCTIONS = {
    "telegram_read_attachment": "ToolTelegramReadAttachmentFunction",
    "read_file": FUNCTION,
    "web_fetch": "ToolWebFetchFunction",
}
PDF_PAGES = 5000


@dataclass(frozen=True)
class Case:
    """A long file, and the targets for reaching its end."""

    title: str
    build: Callable[[], bytes]
    last_words: str
    seconds: int
    """The most that one call may take."""
    calls: int = 1
    tools: tuple[str, ...] = ("telegram_read_attachment",)


def _text() -> bytes:
    return "".join(f"{clause(number)}\n" for number in range(1, 210_001)).encode()


def _pdf() -> bytes:
    pages = (map(clause, range(page * 30 + 1, page * 30 + 31)) for page in range(PDF_PAGES))
    return documents.pdf(*(documents.pdf_page_text(*lines) for lines in pages))


CASES = (
    Case("xlsx of 200,000 rows", lambda: workbook(200_000), "Customer 200000,", 15, tools=tuple(FUNCTIONS)),
    Case("xlsx with 65,000 links", lambda: workbook(200_000, edit=with_links(65_000)), "Customer 200000,", 15),
    Case("xlsx at both size limits", lambda: workbook(480_000, more_cells=23), "Customer 480000,", 32, calls=3),
    Case("docx at its limit", lambda: word_document(230_000), clause(230_000), 15),
    Case("text of 20 MB", _text, clause(210_000), 10),
    Case(f"PDF of {PDF_PAGES:,} pages", _pdf, clause(PDF_PAGES * 30), PAGE_SECONDS),
)


class Reader:
    """Reads one file with one tool, and notes how long each call takes."""

    def __init__(self, bot: Harness, tool: str, data: bytes) -> None:
        self._bot, self._tool = bot, tool
        self._seconds: list[float] = []
        path = f"attachments/{len(data)}"
        bot.put_object(f"chats/{bot.owner.id}/{path}", data)
        self._place = {"path": path}
        if tool == "read_file":
            bot.tool("workspace_import", path=path)
        if tool == "web_fetch":
            self._place = {"url": bot.site.at("/file", data, "application/octet-stream")}

    def read(self, **arguments: Any) -> ToolResult:
        """Calls the tool, and again for as long as it says to."""
        while True:
            self._bot.stack.processes.kill(FUNCTIONS[self._tool], idle_too=True)
            began = time.perf_counter()
            result = self._bot.tool(self._tool, **self._place, **arguments)
            self._seconds.append(time.perf_counter() - began)
            if "Call again" not in result.text:
                return result

    def take_seconds(self) -> list[float]:
        seconds, self._seconds = self._seconds, []
        return seconds


def _measure(bot: Harness, case: Case) -> Iterator[bool]:
    """Prints a line for each of the case's tools, and yields whether it met the targets."""
    data = case.build()
    for tool in case.tools:
        reader = Reader(bot, tool, data)
        assert "There is more" in (result := reader.read()).text, result.text
        [first] = reader.take_seconds()
        end: dict[str, Any] = {"pages": f"{PDF_PAGES - 1}-"} if data.startswith(b"%PDF") else {}
        result = reader.read(**end or {"offset": paging.MAX_OFFSET})
        to_end = reader.take_seconds()
        end = end or {"offset": int(re.findall(r"offset=(\d+)", result.text)[0])}
        assert case.last_words in reader.read(**end).text
        [again] = reader.take_seconds()
        calls = " + ".join(f"{seconds:.1f}" for seconds in to_end)
        print(f"{case.title}, {len(data) / 2**20:.1f} MB, {tool}: first page {first:.1f} s, ", end="")
        print(f"to the end {calls} s, the last page after that {again:.1f} s")
        yield max(first, again) < PAGE_SECONDS and max(to_end) < case.seconds and len(to_end) <= case.calls


def main() -> bool:
    bot = Harness()
    bot.reset()
    with bot.stack:
        enable_workspace(bot)
        bot.tool("calculate", expression="1")  # Starts the agent.
        outcomes = [met for case in CASES for met in _measure(bot, case)]
    return all(outcomes)


if __name__ == "__main__":
    sys.exit(not main() and f"A page must take under {PAGE_SECONDS} s, and the end no longer than CASES allows.")
