"""Checks that input goes only to the site that the policy judged: the one that the model was last shown."""

from playwright.async_api import Frame, Locator

from dormouse.policy import links
from dormouse.policy.targets import PAGE
from dormouse.sdk import CallContext, ToolError
from dormouse_tools.browser.tab import Tab


async def at_element(tab: Tab, context: CallContext, selector: str, *, visible: bool = True) -> Locator:
    """Returns the element for a selector, after checking the site of its frame."""
    if len(tab.page.frames) == 1:
        _check(tab, context, tab.page.main_frame)  # Before any waiting.
    locator = await tab.element(selector, visible=visible)
    handle = await locator.element_handle()
    try:
        _check(tab, context, await handle.owner_frame() or tab.page.main_frame)
    finally:
        await handle.dispose()
    tab.is_acting = True
    return locator


async def at_focus(tab: Tab, context: CallContext) -> None:
    """Checks the site of the frame that has the keyboard focus."""
    frame = tab.page.main_frame
    while frame.child_frames:
        element = (await frame.evaluate_handle("document.activeElement")).as_element()
        if not element or not (inner := await element.content_frame()):
            break
        frame = inner
    _check(tab, context, frame)
    tab.is_acting = True


def at_page(tab: Tab, context: CallContext) -> None:
    """Checks the site of the page's main frame."""
    _check(tab, context, tab.page.main_frame)
    tab.is_acting = True


def _check(tab: Tab, context: CallContext, frame: Frame) -> None:
    """Raises `ToolError` unless the frame's host is the one that the model last saw. A manual call is exempt."""
    while frame.url.startswith("about:") and frame.parent_frame:
        frame = frame.parent_frame
    host, seen_url = links.host_of(frame.url), context.seen.get(PAGE)
    tab.frame_url = frame.url if frame.parent_frame else None
    if not context.by_hand and (not seen_url or links.host_of(seen_url) != host):
        target = host or "no site"
        if frame.parent_frame:
            target = f"a frame from {target}"
        raise ToolError(
            f"Not run: this would act on {target}, which is not what you last saw. If you mean it, call again."
        )
