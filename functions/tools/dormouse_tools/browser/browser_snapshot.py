import re
from contextlib import suppress
from urllib.parse import urljoin

from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.browser import lifecycle, page_text
from dormouse_tools.browser.tab import Tab

LINK = re.compile(r'- /url: "?([^"\n]+)')
MARKED = re.compile(r"\[struck: |\d\^|(?<![\d.,])(\d++) (\d++)")
MAX_PASSAGES = 30
AROUND = 60


@lifecycle.viewing_tool(
    sentence=translatable("Read the outline of the browser's page"),
    keywords="accessibility tree outline see elements form",
)
async def browser_snapshot(context: CallContext, selector: lifecycle.Selector | None = None) -> ToolResult:
    """Outline the browser's page: its text, links and fields, with references such as e12 that work as selectors."""

    async def act(tab: Tab) -> ToolResult:
        root = await tab.element(selector) if selector else tab.page
        # Playwright waits all the time that it is given for a frame that has not loaded, such as a lazy one.
        tree = await root.aria_snapshot(mode="ai", timeout=None if all(each.url for each in tab.page.frames) else 3000)
        urls = []
        for reference in LINK.findall(tree):
            with suppress(ValueError):
                urls.append(urljoin(tab.page.url, reference))
        text = await (await tab.element(selector or ":root")).evaluate(page_text.SCRIPT, lifecycle.MAX_TEXT)
        return lifecycle.with_links(_lost_marks(str(text), tree) + tree.replace(" [cursor=pointer]", ""), *urls)

    return await lifecycle.run(context, "read", act)


def _lost_marks(text: str, tree: str) -> str:
    """Quotes the page where the outline may mislead: it hides that text is struck, and can join numbers."""
    passages, numbers = list[str](), set(re.findall(r"\d+", tree))
    for line in text.split("\n"):
        end = 0
        for found in MARKED.finditer(line):
            if found.start() >= end and (not found[1] or found[1] + found[2] in numbers):
                end = found.end() + AROUND
                passages.append(line[max(found.start() - AROUND, 0) : end].strip())
    if len(passages := list(dict.fromkeys(passages))) > MAX_PASSAGES:
        passages[MAX_PASSAGES:] = ["There are more: browser_get_text shows all."]
    return "\n".join(["[The outline loses these marks:", *passages, "]\n"]) if passages else ""
