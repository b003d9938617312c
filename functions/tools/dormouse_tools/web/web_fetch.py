from typing import Annotated

from pydantic import Field

from dormouse.network import client
from dormouse.network.guard import Guard
from dormouse.network.reflected_links import without_reflected
from dormouse.policy import links
from dormouse.reading import members, paging
from dormouse.sdk import CallContext, Effect, Role, Subject, ToolError, ToolResult, tool, translatable
from dormouse.text import shorten
from dormouse_tools.web import content

ACCEPT = {"Accept": "text/html,application/xhtml+xml,text/markdown,*/*;q=0.8"}
CHARS_WITH_QUESTION = 150_000
ERROR_CHARS = 1500


@tool(
    sentence=translatable("Read the web page {url}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    brings_outside_in=True,
    carries_data_out=True,
    subjects=(Subject(kind="url", argument="url"),),
    costs=0.003,
    isolated=True,
    needs=("web", "converted text", "cheap model"),
    layers=("http", "documents", "heic", "html"),
    timeout=140,
    memory=1769,
    result_chars=paging.RESULT_CHARS,
    everyday=True,
    icon="🌐",
)
async def web_fetch(
    context: CallContext,
    url: Annotated[str, Field(max_length=links.MAX_URL)],
    offset: Annotated[int, Field(ge=0, le=paging.MAX_OFFSET, description="Characters to skip")] = 0,
    question: Annotated[str, Field(max_length=4000, description="Get only the answer to this")] = "",
    pages: Annotated[str, Field(max_length=200, coerce_numbers_to_str=True, description="Of a PDF: 2-5,9")] = "",
    whole: Annotated[bool, Field(description="Menus and sidebars too")] = False,
    member: members.Member = "",
) -> ToolResult:
    """Read a web page as Markdown, or a document, JSON, text or picture. It runs no JavaScript."""
    reply = await client.send(Guard.handed_over(context), client.Request(client.absolute(url), headers=ACCEPT))
    if reply.status >= 300:
        raise ToolError(_failure_message(reply))
    chars = CHARS_WITH_QUESTION if question.strip() else context.whole_chars or paging.CHARS
    storage, zone = context.handover.converted_text, context.caller.timezone or ""
    result = content.read(reply, offset, pages, chars, whole=whole, storage=storage, member=member, zone=zone)
    shown = [] if question.strip() else links.find(result.text)  # With a question, the agent answers it from this.
    text = f"[{shorten(reply.url, 2000)}]\n{result.text}"
    return result.model_copy(update={"text": text, "links": without_reflected([reply.url, *shown], url, url)})


def _failure_message(reply: client.Reply) -> str:
    try:
        body = content.read(reply, 0, "", paging.CHARS, whole=True).text
    except ToolError:
        body = ""
    wait = f" Retry-After: {shorten(after, 40)}." if (after := reply.headers.get("Retry-After")) else ""
    return f"{links.host_of(reply.url)} answered {reply.status_line}.{wait}\n{shorten(body, ERROR_CHARS)}"
