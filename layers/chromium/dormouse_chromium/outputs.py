"""Files for the chat, and what the model is shown of them."""

import base64
import re
import unicodedata
import uuid
from contextlib import suppress

from dormouse.formats import pictures
from dormouse.tools.handover import RENDERS, NewFile
from dormouse.tools.wire import Image, ToolError, ToolResult

TALLEST = 2.5
"""Times its width. Scaled to fit, more could not be read."""


def saved(data: bytes, title: str, extension: str) -> ToolResult:
    stem = re.sub(r"[^\w-]+", "-", unicodedata.normalize("NFC", title)[:60]).strip("-_") or "file"
    path = f"{RENDERS}{stem}-{uuid.uuid4().hex[:8]}{extension}"
    file = NewFile(path=path, data=base64.b64encode(data).decode())
    text = f"Saved as {path} ({len(data):,} bytes). telegram_send_document sends it."
    images = tuple[Image, ...]()
    with suppress(ToolError), pictures.opened(data) as picture:
        width, height = picture.size
        is_long = height > max(width * TALLEST, pictures.LONGEST_SIDE) and width * height <= pictures.MAX_PIXELS
        images = (pictures.encode(picture.crop((0, 0, width, int(width * TALLEST))) if is_long else picture),)
        text = f"Saved as {path} ({width} x {height}{'; you see its top' * is_long}). telegram_send_photo sends it."
    return ToolResult(text=text, images=images, files=(file,))
