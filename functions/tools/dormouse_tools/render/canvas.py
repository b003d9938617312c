import re
import secrets
from typing import Annotated, Literal

from pydantic import Field

from dormouse import clock
from dormouse.sdk import CallContext, Harmless, Sentence, Subject, ToolError, ToolResult, translatable
from dormouse.storage.canvas import MAX_HOURS, Canvas
from dormouse.text import well_formed
from dormouse.tools import presigned_urls
from dormouse_tools.render import drawing

VIEWPORT_HEADER = '<!doctype html><meta name="viewport" content="width=device-width, initial-scale=1">'


@drawing.drawing_tool(
    sentence=(
        Sentence(text=translatable("Publish the page {name} at a secret link"), when={"action": "publish"}),
        Sentence(text=translatable("Take a picture of the published page {name}"), when={"action": "snapshot"}),
        Sentence(text=translatable("Remove the published page {name}"), when={"action": "remove"}),
    ),
    needs=("new files", "canvas"),
    for_members=False,
    carries_data_out=True,
    harmless=Harmless(
        reason="It only adds a picture of the page to this chat's files.", when={"action": ("snapshot",)}
    ),
    subjects=(Subject(kind="name", argument="name"),),
    keywords="website web app interactive dashboard share host link",
)
async def canvas(
    context: CallContext,
    action: Literal["publish", "snapshot", "remove"],
    name: Annotated[str, Field(pattern="^[a-z0-9][a-z0-9_-]{0,39}$", description="Such as trip-plan")],
    html: Annotated[str, Field(max_length=drawing.MAX_HTML)] = "",
    hours: Annotated[int, Field(ge=1, le=MAX_HOURS, description="How long the link lasts from now")] = 24,
) -> str | ToolResult:
    """Publish an HTML page at a secret link that expires, take a picture of it, or remove it.

    Publishing a name again updates the page at the same link. Scripts run, but the page can load and store nothing.
    """
    document = context.handover.document
    assert document
    stored = presigned_urls.get(document.get_url)
    old = Canvas.model_validate_json(stored) if stored else Canvas()
    is_live = clock.now() < old.expires
    if action == "publish":
        if not html.strip():
            raise ToolError("html: it is empty.")
        page = well_formed(html if re.search(r"(?i)name\s*=\s*.?viewport", html) else VIEWPORT_HEADER + html)
        token = old.token if is_live else secrets.token_hex(16)
        presigned_urls.put(
            document.put_url, Canvas(token=token, expires=clock.now() + hours * 3600, html=page).model_dump_json()
        )
        return (
            f"{'Updated' if is_live else 'Published'} for {hours} h, for anyone with the link: {document.link}{token}"
        )
    if not is_live:
        raise ToolError(f"name: this chat has no page {name}, or it has expired.")
    if action == "snapshot":
        return await drawing.draw(old.html, 800, 600, name)
    presigned_urls.put(document.put_url, Canvas().model_dump_json())
    return "Removed. Its link no longer works."
