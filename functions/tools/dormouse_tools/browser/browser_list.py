from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.browser import lifecycle, page_text
from dormouse_tools.browser.tab import Tab

MAX_LISTED = 50
LINES = r"""(elements, most) => [elements.length, elements.slice(0, most).map(each => {
    const value = each.type === "password" ? "" : each.value;
    const tag = `<${each.localName}${each.id && " #" + each.id}${each.name ? " name=" + each.name : ""}>`;
    const marked = each.innerText && (PAGE_TEXT)(each, 1000);
    const words = String(marked || each.innerText || each.alt || value || each.ariaLabel || each.placeholder || tag);
    const url = [each.href, each.currentSrc, each.src].find(url => url && typeof url === "string") ?? "";
    return `${words.replace(/\s+/g, " ").trim().slice(0, 200)} ${url.slice(0, 2000)}`.trim();
})]""".replace("PAGE_TEXT", page_text.SCRIPT)


@lifecycle.viewing_tool(
    sentence=translatable("List the elements {selector} of the browser's page"),
    keywords="links images results elements",
)
async def browser_list(context: CallContext, selector: lifecycle.Selector) -> ToolResult:
    """List the elements of the browser's page that match a selector, with their text and href or src."""

    async def act(tab: Tab) -> ToolResult:
        count, lines = await tab.find(selector).evaluate_all(LINES, MAX_LISTED)
        heading = f'Matches: {count}. "SELECTOR >> nth=N" picks one.' if count else "Nothing matches."
        return lifecycle.with_links("\n".join([heading, *(f"{index}. {line}" for index, line in enumerate(lines))]))

    return await lifecycle.run(context, "read", act)
