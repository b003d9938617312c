"""Builds a result's new files and its errors. It imports no AWS client, since the parser's process uses it."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager

from dormouse.tools.handover import MadeFile
from dormouse.tools.wire import ToolError

MAX_BYTES = 20 * 2**20
MAX_BYTES_TOGETHER = 50 * 2**20


@contextmanager
def about(path: str) -> Iterator[None]:
    """Puts a file's path before the message of a `ToolError`, since a call may name several."""
    try:
        yield
    except ToolError as error:
        raise ToolError(f"{path}: {error}") from None


def made(name: str, data: bytes) -> MadeFile:
    """Returns a file for the agent to store. It must be small enough for the other tools to open."""
    if len(data) > MAX_BYTES:
        size = f"{len(data) / 2**20:.1f} MB"
        raise ToolError(f"The file would have {size}, and the limit is {MAX_BYTES // 2**20} MB. Make it in parts.")
    return MadeFile(name=name.replace("/", "_").lstrip(".") or "file", data=base64.b64encode(data).decode())
