from typing import Annotated

from pydantic import Field

from dormouse.policy import links
from dormouse.reading import paging, reader
from dormouse.sdk import CallContext, Effect, Role, ToolResult, tool
from dormouse_tools.attachments import handed_file


@tool(
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    brings_outside_in=True,
    isolated=True,
    needs=("file", "converted text"),
    layers=("documents", "heic"),
    timeout=60,
    memory=handed_file.MEMORY,
    result_chars=paging.RESULT_CHARS,
    everyday=True,
    icon="📎",
)
def telegram_read_attachment(
    context: CallContext,
    path: handed_file.Path,
    pages: Annotated[
        str, Field(max_length=200, coerce_numbers_to_str=True, description="PDF pages or xlsx sheets: 2-5,9,20-")
    ] = "",
    offset: Annotated[int, Field(ge=0, le=paging.MAX_OFFSET, description="Characters to skip")] = 0,
) -> ToolResult:
    """Read a file sent to this chat: text, code, CSV, picture, PDF, docx or xlsx.

    Ask for a single PDF page to see it as a picture too.
    """
    result = reader.read(handed_file.load(context, path), pages, offset, context.handover.converted_text)
    return result.model_copy(update={"links": tuple(links.find(result.text))})
