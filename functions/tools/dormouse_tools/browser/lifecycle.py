"""What happens around every browser tool: find or restore the tab, act, store its state and report."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal

from playwright.async_api import Error
from pydantic import Field

from dormouse.network.guard import Guard, RefusedError
from dormouse.network.reflected_links import without_echoes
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
RELEASED = "After browser_eval this is a new window, with the same cookies and storage and no history."
STUCK = "The page stopped answering, probably in a script that never ends, and was closed. Cookies are kept."
CRASHED = "Chromium crashed on this page twice, probably for lack of memory. The page was closed; cookies are kept."
CLOSED_ON_INPUT = (
    "The window closed during this call, which may have taken effect. Look at the page before you repeat it."
)

Kind = Literal["navigate", "cookies", "read", "input"]
"""The first two need no page. Input is never repeated."""
Action = Callable[[Tab], Awaitable[str | ToolResult]]
Selector = Annotated[str, Field(min_length=1, max_length=2000, description="CSS, text=…, or a snapshot's e12")]

# None is read-only, since calls side by side would land in different environments.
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
input_tool = partial(browser_tool, effect=Effect.UNSAFE, carries_data_out=True)
url_tool = partial(browser_tool, carries_data_out=True, subjects=(Subject(kind="url", argument="url"),))

_tabs: dict[str, Tab] = {}
"""By conversation, the one used last at the end."""


class _DiedError(Exception):
    pass


def guard_for(context: CallContext) -> Guard:
    assert context.handover.web
    return Guard.of(context, context.handover.web)


async def run(context: CallContext, kind: Kind, action: Action) -> ToolResult:
    assert context.handover.document
    stored = await asyncio.to_thread(saved_state.load, context.handover.document)
    if kind in ("read", "input") and not stored.url:
        raise ToolError("No page is open. Call browser_navigate first.")
    try:
        async with asyncio.timeout(SECONDS):
            with suppress(_DiedError):
                return await _attempt(context, kind, action, stored)
            await close(context)
            if kind == "input":
                raise ToolError("Chromium crashed during this call, which may have taken effect. Look at the page.")
            return await _attempt(context, kind, action, stored)
    except (TimeoutError, _DiedError) as error:
        last = _tabs[context.conversation.key].kept if context.conversation.key in _tabs else stored
        await close(context)
        await store(context, last.model_copy(update={"url": ""}))
        unsure = " The call may have taken effect." * (kind == "input")
        return ToolResult(text=(CRASHED if isinstance(error, _DiedError) else STUCK) + unsure, is_error=True)
    except asyncio.CancelledError:
        await close(context)
        raise


async def close(context: CallContext) -> None:
    if tab := _tabs.pop(context.conversation.key, None):
        await tab.chromium.stop()


async def store(context: CallContext, state: saved_state.SavedState) -> None:
    assert context.handover.document
    await asyncio.to_thread(presigned_urls.put, context.handover.document.put_url, state.model_dump_json())


async def _attempt(context: CallContext, kind: Kind, action: Action, stored: saved_state.SavedState) -> ToolResult:
    tab = await _tab(context, kind, stored)
    try:
        outcome = await _act(tab, context, kind, action)
        await tab.settle()
        outcome = await downloads.collect(tab, outcome)
    except Exception as error:
        if not await tab.chromium.is_alive() or (isinstance(error, Error) and "crash" in error.message):
            raise _DiedError from None
        raise
    if not await tab.chromium.is_alive():
        raise _DiedError
    if tab.kept != stored:
        try:
            await store(context, tab.kept)
        except ToolError:
            tab.notes.append("The browser's state could not be stored, so a restart would lose more.")
    return _report(tab, outcome)


async def _tab(context: CallContext, kind: Kind, stored: saved_state.SavedState) -> Tab:
    key = context.conversation.key
    # What the model's script has left running must end before the page can reach other sites again.
    is_released = kind == "navigate" and stored.scripted is not None
    if (tab := _tabs.get(key)) and (is_released or tab.kept.holder != stored.holder or not await _is_usable(tab)):
        await close(context)
    if key not in _tabs:
        while len(_tabs) >= MAX_TABS:
            await _tabs.pop(next(iter(_tabs))).chromium.stop()
        try:
            _tabs[key] = await Tab.open(stored.model_copy(update={"scripted": None}) if is_released else stored)
            _tabs[key].notes += [RELEASED if is_released else RESTORED] * bool(stored.url)
        except Error:  # A cookie that Chromium will not take back must not close the browser for good.
            _tabs[key] = await Tab.open(stored.model_copy(update={"cookies": [], "local": {}}))
            _tabs[key].notes.append(
                "The browser had to be restarted, and lost its cookies and all else but the address."
            )
    tab = _tabs[key] = _tabs.pop(key)
    if kind == "navigate":
        tab.keep(denied=context.denied)
    await tab.begin(guard_for(context))
    return tab


async def _is_usable(tab: Tab) -> bool:
    return not tab.page.is_closed() and await tab.chromium.is_alive()


async def _act(tab: Tab, context: CallContext, kind: Kind, action: Action) -> ToolResult:
    try:
        if kind in ("read", "input"):
            is_restoring = tab.page.url == "about:blank" and len(tab.chromium.context.pages) == 1
            if is_restoring:
                await tab.go(tab.kept.url)
            await tab.traffic.settle()
            if is_restoring and kind == "input" and tab.kept.has_input:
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
    """Run the action. Playwright fails one that closes its own window, as the last step of a sign-in often does."""
    page = tab.page
    try:
        return await action(tab)
    except Error:
        if not page.is_closed():
            raise
        if tab.is_acting:
            return CLOSED_ON_INPUT
        raise ToolError("Not done: the window closed first.") from None


def _report(tab: Tab, outcome: ToolResult) -> ToolResult:
    url = tab.page.url
    problems = tab.chromium.gate.problems.items()
    refused = (
        str(each) for host, each in problems if isinstance(each, RefusedError) or host == tab.traffic.failed_host
    )
    notes = [*tab.notes, *(f"A request was not sent. {each}" for each in refused if each not in outcome.text)]
    place = f"Page: {tab.title or 'untitled'}, at {shorten(url, 1000)} " if links.host_of(url) else "No site is shown"
    tab.notes = []
    text = shorten(outcome.text, MAX_TEXT)
    found = () if tab.kept.scripted is not None else without_echoes([url, *outcome.links], tab.kept.typed, url)
    return outcome.model_copy(
        update={
            "text": well_formed(
                "".join(f"[{note}]\n" for note in [*list(dict.fromkeys(notes))[:MAX_NOTES], place]) + text
            ),
            "seen": {PAGE: (tab.frame_url or url)[:2000]},
            "links": found,
        }
    )


def with_links(text: str, *more: str) -> ToolResult:
    """For text that was read from the page."""
    text = shorten(text, MAX_TEXT)
    return ToolResult(text=text or "[Empty]", links=(*more[: links.MAX_FOUND], *links.find(text)))
