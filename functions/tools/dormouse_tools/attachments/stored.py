"""The file that a call names."""

from typing import Annotated

from pydantic import Field

from dormouse import chat_files
from dormouse.tools import grants
from dormouse.tools.wire import CallContext, ToolError

GRANTS = grants.files(chat_files.PREFIX, "GetObject")
MAX_BYTES = 20 * 2**20
MEMORY = 1769
"""A whole core, and room to decode the largest picture."""

Path = Annotated[str, Field(description="A file of this chat, such as attachments/12-cat.jpg")]


def load(context: CallContext, path: str) -> bytes:
    data = chat_files.read(context, path)
    if not data:
        raise ToolError("The file is empty (0 bytes).")
    if len(data) > MAX_BYTES:
        raise ToolError(f"The file is too large: {len(data):,} bytes, and the limit is {MAX_BYTES // 2**20} MB.")
    return data
