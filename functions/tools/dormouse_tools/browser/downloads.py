"""Turns the downloads that a page or the model starts into files of the chat."""

import asyncio
import re
from contextlib import suppress
from pathlib import PurePosixPath

from playwright.async_api import Download, Error

from dormouse.formats import media_types
from dormouse.network.client import MAX_BYTES
from dormouse.sdk import ToolError, ToolResult
from dormouse_chromium import outputs
from dormouse_tools.browser.tab import Tab

SECONDS = 20


def as_result(data: bytes, name: str, media_type: str = "", title: str | None = None) -> ToolResult:
    """Returns a result that holds a download as a new chat file, with an extension that suits its type."""
    if not data:
        raise ToolError("The file is empty.")
    path = PurePosixPath(name)
    extension = path.suffix.lower() if re.fullmatch(r"\.[A-Za-z0-9]{1,8}", path.suffix) else ""
    # The name of a script that serves a file says nothing of the file.
    if media_type != "application/octet-stream" and (not extension or media_type.startswith("image/")):
        extension = media_types.extension_of(media_type) or extension
    return outputs.file_result(data, title or path.stem, extension)


async def collect(tab: Tab, result: ToolResult) -> ToolResult:
    """Adds the download that an action started to its result. A result holds one file, so others are dropped."""
    started, tab.downloads = tab.downloads, []
    if not started:
        return result
    try:
        if result.files:
            raise ToolError("The page started a download, which was not kept.")
        file = await _finished(started[0])
        others = f" {len(started) - 1} more downloads were not kept." if len(started) > 1 else ""
        text = f"{result.text}\nIt downloaded a file. {file.text}{others}".strip()
        return result.model_copy(update={"text": text, "files": file.files, "images": file.images})
    except ToolError as error:
        return result.model_copy(update={"text": f"{result.text}\n{error}".strip()})
    finally:
        for download in started:
            with suppress(Error):
                await download.cancel()
                await download.delete()


async def _finished(download: Download) -> ToolResult:
    """Waits for a download to finish, and returns it as a result."""
    try:
        path = await asyncio.wait_for(download.path(), SECONDS)
    except (Error, TimeoutError):
        raise ToolError(f"A download failed, or did not finish within {SECONDS} s.") from None
    if path.stat().st_size > MAX_BYTES:
        raise ToolError(f"A download was larger than the limit of {MAX_BYTES // 2**20} MB.")
    return as_result(path.read_bytes(), download.suggested_filename)
