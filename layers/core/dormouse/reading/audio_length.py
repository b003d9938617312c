"""Reads how long a recording is, which decides whether it is transcribed and what that costs."""

import math
from io import BytesIO

from tinytag import TinyTag, TinyTagException

from dormouse.tools.wire import ToolResult


def read(data: bytes, pages: str, offset: int) -> ToolResult:
    """Returns the length in whole seconds as text, which is 0 if the file does not say. `parser_process` calls it."""
    try:
        seconds = TinyTag.get(file_obj=BytesIO(data), tags=False).duration or 0
    except TinyTagException:
        seconds = 0
    return ToolResult(text=str(max(math.ceil(seconds), 0)))
