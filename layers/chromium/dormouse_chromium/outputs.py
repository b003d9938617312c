"""Turns a screenshot, drawing or download into a tool result with a new chat file."""

import base64
import re
import unicodedata
import uuid
from contextlib import suppress

from dormouse.formats import pictures
from dormouse.tools.handover import RENDERS, NewFile
from dormouse.tools.wire import Image, ToolError, ToolResult

MAX_HEIGHT_RATIO = 2.5
"""How much of a long picture the model is shown, in widths. More could not be read once scaled to fit."""


def file_result(data: bytes, title: str, extension: str) -> ToolResult:
    """Returns a result that holds `data` as a new chat file. If it is a picture, the model is shown it too."""
    stem = re.sub(r"[^\w-]+", "-", unicodedata.normalize("NFC", title)[:60]).strip("-_") or "file"
    path = f"{RENDERS}{stem}-{uuid.uuid4().hex[:8]}{extension}"
    file = NewFile(path=path, data=base64.b64encode(data).decode())
    text = f"Saved as {path} ({len(data):,} bytes). telegram_send_document sends it."
    images = tuple[Image, ...]()
    with suppress(ToolError), pictures.opened(data) as picture:
        width, height = picture.size
        is_long = (
            height > max(width * MAX_HEIGHT_RATIO, pictures.LONGEST_SIDE) and width * height <= pictures.MAX_PIXELS
        )
        images = (pictures.encode(picture.crop((0, 0, width, int(width * MAX_HEIGHT_RATIO))) if is_long else picture),)
        crop_note = "; you see its top" if is_long else ""
        text = f"Saved as {path} ({width} x {height}{crop_note}). telegram_send_photo sends it."
    return ToolResult(text=text, images=images, files=(file,))
