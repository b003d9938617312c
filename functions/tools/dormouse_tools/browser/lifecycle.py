"""The steps around every browser tool: find or restore the tab, act, store its state and report."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal

from playwright.async_api import Error
from pydantic import Field

from dormouse.network.guard import Guard, RefusedError
from dormouse.network.reflected_links import without_reflected
from dormouse.policy import links
from dormouse.policy.targets import PAGE
from dormouse.runtime import memory_limits
from dormouse.sdk import CallContext, Effect, Role, Subject, ToolError, ToolResult, tool
from dormouse.text import shorten, well_formed
from dormouse.tools import presigned_urls
from dormouse_tools.browser import downloads, failures, saved_state
from dormouse_tools.browser.tab import Tab

SECONDS = 75
MAX_TABS = memory_limits.scaled(3, full_at_mb=1536)  # Each is a Chromium of its own.
MAX_TEXT = 300_000
MAX_NOTES = 8
RESTORED = (
    "The browser had to be restarted. Cookies, local and session storage and the address were restored. "
    "What was typed or changed in the page, its history, other windows, IndexedDB and snapshot references were lost."
)
REOPENED_AFTER_EVAL = "After browser_eval this is a new window, with the same cookies and storage and no history."
STUCK = "The page stopped answering, probably in a script that never ends, and was closed. Cookies are kept."
CRASHED = "Chromium crashed on this page twice, probably for lack of memory. The page was closed; cookies are kept."
CLOSED_ON_INPUT = (
    "The window closed during this call, which may have taken effect. Look at the page before you repeat it."
)

ActionKind = Literal["navigate", "cookies", "read", "input"]
"""What an action does. `navigate` and `cookies` need no open page, and `input` is never retried."""
Action = Callable[[Tab], Awaitable[str | ToolResult]]
Selector = Annotated[str, Field(min_length=1, max_length=2000, description="CSS, text=…, or a snapshot's e12")]

# No browser tool is declared read-only: such calls run in parallel, and would land in different Lambda environments.
browser_tool = partial(
    tool,
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    for_members=False,
    brings_outside_in=True,
    subjects=(Subject(kind="page"),),
    function="browser",
    isolated=True,
    needs=("browser", "new files"),
    layers=("chromium", "pictures"),
    timeout=SECONDS + 15,
    memory=2048,
    storage=2048,
    icon="🧭",
)
viewing_tool = partial(browser_tool, harmless="It looks at a page that was opened already, and gives it no input.")
input_tool = partial(
    browser_tool,
    effect=Effect.UNSAFE,
    carries_data_out=True,
    harmless="By naming the site, the person chose to have it used. Input goes only to its page, which may pass it on.",
)
url_tool = partial(
    browser_tool,
    carries_data_out=True,
    harmless="It follows a link with the browser's cookies, and at most adds a download to this chat's files.",
    subjects=(Subject(kind="url", argument="url"),),
)

_tabs: dict[str, Tab] = {}
"""The open tabs by conversation key, the most recently used last."""


class _CrashedError(Exception):
    """Chromium died during an attempt."""


def guard_for(context: CallContext) -> Guard:
    assert context.handover.web
    return Guard.of(context, context.handover.web)


async def run(context: CallContext, kind: ActionKind, action: Action) -> ToolResult:
    """Runs an action on the conversation's tab.

    After a crash it tries once more in a new Chromium, unless the action is input. After a timeout or a second crash it
    closes the page and keeps the cookies.
    """
    assert context.handover.document
    stored = await asyncio.to_thread(saved_state.load, context.handover.document)
    if kind in ("read", "input") and not stored.url:
        raise ToolError("No page is open. Call browser_navigate first.")
    try:
        async with asyncio.timeout(SECONDS):
            with suppress(_CrashedError):
                return await _attempt(context, kind, action, stored)
            await close(context)
            if kind == "input":
                raise ToolError("Chromium crashed during this call, which may have taken effect. Look at the page.")
            return await _attempt(context, kind, action, stored)
    except (TimeoutError, _CrashedError) as error:
        last = _tabs[context.conversation.key].state if context.conversation.key in _tabs else stored
        await close(context)
        await store(context, last.model_copy(update={"url": ""}))
        text = CRASHED if isinstance(error, _CrashedError) else STUCK
        if kind == "input":
            text += " The call may have taken effect."
        return ToolResult(text=text, is_error=True)
    except asyncio.CancelledError:
        await close(context)
        raise


async def close(context: CallContext) -> None:
    """Stops the conversation's Chromium, if it has one in this environment."""
    if tab := _tabs.pop(context.conversation.key, None):
        await tab.chromium.stop()


async def store(context: CallContext, state: saved_state.SavedState) -> None:
    """Uploads the conversation's browser state."""
    assert context.handover.document
    await asyncio.to_thread(presigned_urls.put, context.handover.document.put_url, state.model_dump_json())


async def _attempt(
    context: CallContext, kind: ActionKind, action: Action, stored: saved_state.SavedState
) -> ToolResult:
    """Runs an action once, waits for the page to settle, and stores the state if it has changed."""
    tab = await _ready_tab(context, kind, stored)
    try:
        result = await _act(tab, context, kind, action)
        await tab.settle()
        result = await downloads.collect(tab, result)
    except Exception as error:
        if not await tab.chromium.is_alive() or (isinstance(error, Error) and "crash" in error.message):
            raise _CrashedError from None
        raise
    if not await tab.chromium.is_alive():
        raise _CrashedError
    if tab.state != stored:
        try:
            await store(context, tab.state)
        except ToolError:
            tab.notes.append("The browser's state could not be stored, so a restart would lose more.")
    return _with_page_notes(tab, result)


async def _ready_tab(context: CallContext, kind: ActionKind, stored: saved_state.SavedState) -> Tab:
    """Returns the conversation's tab, ready for a call. One that is missing, dead or out of date is reopened."""
    key = context.conversation.key
    # What the model's script has left running must end before the page can reach other sites again.
    ends_scripting = kind == "navigate" and stored.scripted is not None
    if (tab := _tabs.get(key)) and (ends_scripting or tab.state.holder != stored.holder or not await _is_usable(tab)):
        await close(context)
    if key not in _tabs:
        while len(_tabs) >= MAX_TABS:
            await _tabs.pop(next(iter(_tabs))).chromium.stop()
        try:
            _tabs[key] = await Tab.open(stored.model_copy(update={"scripted": None}) if ends_scripting else stored)
            if stored.url:
                _tabs[key].notes.append(REOPENED_AFTER_EVAL if ends_scripting else RESTORED)
        except Error:  # A cookie that Chromium will not take back must not close the browser for good.
            _tabs[key] = await Tab.open(stored.model_copy(update={"cookies": [], "local": {}}))
            _tabs[key].notes.append(
                "The browser had to be restarted, and lost its cookies and all else but the address."
            )
    tab = _tabs[key] = _tabs.pop(key)
    if kind == "navigate":
        tab.update_state(denied=context.denied)
    await tab.begin_call(guard_for(context))
    return tab


async def _is_usable(tab: Tab) -> bool:
    return not tab.page.is_closed() and await tab.chromium.is_alive()


async def _act(tab: Tab, context: CallContext, kind: ActionKind, action: Action) -> ToolResult:
    """Runs an action, first loading the saved URL if the tab was reopened. Errors other than a crash become results."""
    try:
        if kind in ("read", "input"):
            is_restoring = tab.page.url == "about:blank" and len(tab.chromium.context.pages) == 1
            if is_restoring:
                await tab.navigate(tab.state.url)
            await tab.network.settle()
            if is_restoring and kind == "input" and tab.state.has_input:
                raise ToolError("Not run, since the form is empty again. Fill it in once more.")
        outcome = await _unless_window_closes(tab, action)
    except ToolError as error:
        return ToolResult.error(str(error))
    except Error as error:
        if "crash" in error.message:
            raise
        return ToolResult.error(failures.describe(error, tab))
    return outcome if isinstance(outcome, ToolResult) else ToolResult(text=outcome)


async def _unless_window_closes(tab: Tab, action: Action) -> str | ToolResult:
    """Runs an action, allowing for its window closing.

    Playwright fails an action that closes its own window, as the last step of a sign-in often does.
    """
    page = tab.page
    try:
        return await action(tab)
    except Error:
        if not page.is_closed():
            raise
        if tab.is_acting:
            return CLOSED_ON_INPUT
        raise ToolError("Not done: the window closed first.") from None


def _with_page_notes(tab: Tab, result: ToolResult) -> ToolResult:
    """Puts the tab's notes and the page's title and URL before a result's text, and sets its `seen` and `links`."""
    url = tab.page.url
    problems = tab.chromium.proxy.problems.items()
    refused = (
        str(each) for host, each in problems if isinstance(each, RefusedError) or host == tab.network.failed_host
    )
    notes = [*tab.notes, *(f"A request was not sent. {each}" for each in refused if each not in result.text)]
    location = (
        f"Page: {tab.title or 'untitled'}, at {shorten(url, 1000)} " if links.host_of(url) else "No site is shown"
    )
    tab.notes = []
    text = shorten(result.text, MAX_TEXT)
    known_links = (
        () if tab.state.scripted is not None else without_reflected([url, *result.links], tab.state.typed, url)
    )
    return result.model_copy(
        update={
            "text": well_formed(
                "".join(f"[{note}]\n" for note in [*list(dict.fromkeys(notes))[:MAX_NOTES], location]) + text
            ),
            "seen": {PAGE: (tab.frame_url or url)[:2000]},
            "links": known_links,
        }
    )


def with_links(text: str, *more: str) -> ToolResult:
    """Returns a result for text that was read from the page, with the links in it and those in `more`."""
    text = shorten(text, MAX_TEXT)
    return ToolResult(text=text or "[Empty]", links=(*more[: links.MAX_FOUND], *links.find(text)))
