"""Loads the chat file that a call names, from the presigned URL that the agent hands over."""

from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolError
from dormouse.storage import chat_files
from dormouse.tools import presigned_urls

MAX_BYTES = 20 * 2**20
MEMORY = 1769
"""Lambda memory in MB, which gives a whole core and room to decode the largest picture."""

Path = Annotated[str, Field(description="As attachments/12-cat.jpg")]


def load(context: CallContext, path: str) -> bytes:
    """Downloads the file. Raises `ToolError` if it is missing, empty or too large."""
    if (file := context.handover.chat_file) is None:
        raise ToolError("path: give it as the message did, such as attachments/12-report.pdf.")
    data = presigned_urls.get(file.url)
    if data is None:
        raise ToolError(f"path: {chat_files.no_file(path)}")
    if not data:
        raise ToolError("The file is empty (0 bytes).")
    if len(data) > MAX_BYTES:
        raise ToolError(f"The file is too large: {len(data):,} bytes, and the limit is {MAX_BYTES // 2**20} MB.")
    return data
