from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.render import drawing

Side = Annotated[int, Field(ge=200, le=4000)]


@drawing.drawing_tool(
    sentence=translatable("Draw a picture from HTML"), keywords="chart graph plot table diagram draw image png svg"
)
async def render_html(
    context: CallContext,
    html: Annotated[str, Field(min_length=1, max_length=drawing.MAX_HTML)],
    width: Side = 800,
    height: Annotated[Side, Field(description="The least. The picture grows with the page")] = 600,
    title: Annotated[str | None, Field(max_length=80, description="For the file's name")] = None,
) -> ToolResult:
    """Draw HTML as a picture: a table or diagram.

    There is no network, so put styles, SVG and scripts inline. The skill render-style has templates.
    """
    return await drawing.draw(html, width, height, title or "picture")
