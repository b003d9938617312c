from typing import Annotated

from pydantic import Field

from dormouse.policy import links
from dormouse.reading import members, paging, reader
from dormouse.sdk import CallContext, Effect, Role, ToolResult, tool, translatable
from dormouse_tools.attachments import handed_file, long_tables


@tool(
    sentence=translatable("Read the file {path}"),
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
        str, Field(max_length=200, coerce_numbers_to_str=True, description="Pages, sheets or slides: 2-5,9,20-")
    ] = "",
    offset: Annotated[int, Field(ge=0, le=paging.MAX_OFFSET, description="Characters to skip")] = 0,
    member: members.Member = "",
    encoding: Annotated[str, Field(max_length=40, description="To fix a guess, or see raw HTML")] = "",
) -> ToolResult:
    """Read a file of this chat: text, picture, PDF, any office document, e-book, mail, ics, vcf or zip.

    A single PDF page comes as a picture too.
    """
    data, storage, zone = handed_file.load(context, path), context.handover.converted_text, context.caller.timezone
    result = reader.read(data, pages, offset, storage, member=member, encoding=encoding.strip(), zone=zone or "")
    if not (pages or offset or member):
        result = long_tables.summarised(result, data, zone or "", encoding.strip())
    return result.model_copy(update={"links": tuple(links.find(result.text))})
