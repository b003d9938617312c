import re
from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse.text import shorten, well_formed
from dormouse_chromium import bundle_paths, outputs
from dormouse_tools.render import drawing

WRAPPED = re.compile(r"\$\$([^$]+)\$\$|\$([^$]+)\$|\\\[(.+)\\\]|\\\((.+)\\\)", re.DOTALL)
PAGE = """<!doctype html><style>
body { margin: 0 }
main { width: max-content; min-width: 320px; padding: 28px 40px; color: #1b2330; font: 30px "Noto Sans", sans-serif }
h1 { max-width: 720px; margin: 0; font-size: 24px; overflow-wrap: anywhere }
.katex-display { margin: 20px 0 !important }
main:has(.eqn-num, .tag, .katex-tag) .katex-display { padding-right: 90px }
main .katex-display > .katex > .katex-html > :is(.tag, .katex-tag) { right: -90px }
</style><main><h1 dir="auto"></h1><div></div></main>"""
TYPESET = """([latex, title]) => {
    document.querySelector("h1").textContent = title;
    try {
        katex.render(latex, document.querySelector("div"), {displayMode: true, output: "html", strict: false});
    } catch (error) {
        return error.message;
    }
    document.body.offsetWidth;  // Laying it out starts the loading of its fonts.
}"""


@drawing.drawing_tool(
    sentence=translatable("Draw a formula: {latex}"), keywords="formula equation math maths katex image png"
)
async def render_latex(
    context: CallContext,
    latex: Annotated[str, Field(max_length=8000, description="The mathematics alone, with no $")],
    title: Annotated[str | None, Field(max_length=120, description="Shown above it")] = None,
) -> ToolResult:
    """Draw LaTeX mathematics as a picture, with KaTeX."""
    if wrapped := WRAPPED.fullmatch(latex.strip()):
        latex = wrapped[wrapped.lastindex or 0]
    if not latex.strip():
        raise ToolError("latex: it is empty.")
    if not (bundle_paths.bundle_folder() / "katex.js").exists():
        raise ToolError("KaTeX could not be fetched on this computer. The owner can see why in the log.")
    async with drawing.blank_page(400, 100) as page:
        await page.set_content(PAGE)
        await page.add_style_tag(path=bundle_paths.bundle_folder() / "katex.css")
        await page.add_script_tag(path=bundle_paths.bundle_folder() / "katex.js")
        if error := await page.evaluate(TYPESET, [well_formed(latex), well_formed(title or "")]):
            raise ToolError(f"latex: {shorten(error, 500)}")
        data = await drawing.picture(page, "main")
    return outputs.file_result(data, title or "formula", ".png")
