from typing import Annotated

from pydantic import Field

from dormouse.formats import pictures
from dormouse.network import client
from dormouse.network.guard import Guard
from dormouse.policy import links
from dormouse.sdk import CallContext, Effect, Role, Subject, ToolError, ToolResult, tool, translatable
from dormouse_tools.attachments import handed_file


@tool(
    sentence=(
        translatable("Fetch the picture {url}, and ask: {question}"),
        translatable("Ask about a picture: {question}"),
    ),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    brings_outside_in=True,
    carries_data_out=True,
    subjects=(Subject(kind="url", argument="url"),),
    costs=0.002,
    isolated=True,
    needs=("file", "web", "cheap model"),
    layers=("http", "heic"),
    timeout=110,
    memory=handed_file.MEMORY,
    icon="🖼",
    keywords="photo screenshot vision describe look see ocr analyse",
)
async def image(
    context: CallContext,
    question: Annotated[str, Field(max_length=4000)],
    path: handed_file.Path = "",
    url: Annotated[str, Field(max_length=2000, description="Of a public picture")] = "",
) -> ToolResult:
    """Ask a second model a question about one picture, given by path or by URL.

    To see a picture yourself, use telegram_read_attachment or web_fetch.
    """
    if not question.strip():
        raise ToolError("question: it is empty. Say what you want to know about the picture.")
    if bool(path) == bool(url):
        raise ToolError("path, url: give exactly one of them.")
    picture = pictures.for_model(await _fetch(context, url) if url else handed_file.load(context, path))
    return ToolResult(text="", images=(picture,))  # The agent asks the second model the question.


async def _fetch(context: CallContext, url: str) -> bytes:
    reply = await client.send(Guard.handed_over(context), client.Request(client.absolute(url)))
    if reply.status >= 300:
        raise ToolError(f"{links.host_of(reply.url)} answered {reply.status_line}.")
    return reply.whole()
