"""A conversation's live browser: its current page, and what has happened there during this call."""

import asyncio
import json
import re
import time
import uuid
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from playwright.async_api import Dialog, Download, Error, Locator, Page, Response

from dormouse import clock
from dormouse.network.guard import Guard
from dormouse.policy import links
from dormouse.sdk import ToolError
from dormouse.text import shorten, well_formed
from dormouse_chromium.engine import Chromium
from dormouse_tools.browser.network_activity import NetworkActivity
from dormouse_tools.browser.saved_state import MAX_STORAGE, MAX_TYPED, MAX_VALUE, SavedState

ACTION_SECONDS = 10
LOAD_SECONDS = 30
ANSWER_SECONDS = 5
IDLE_SECONDS = 60
"""The idle time after which connections are closed, since one may die unseen while the function is frozen."""
MAX_PAGES = 5
REFERENCE = re.compile(r"\[?(?:@|ref=)?((?:f\d+)?e\d+)\]?")
TRACK_INPUT = """addEventListener("input", event => {
    (window[Symbol.for("edited")] ??= new Set()).add(event.composedPath()[0]);
}, true)"""
READ_PAGE_STATE = f"""() => {{
    const read = name => {{
        try {{
            let room = {MAX_STORAGE};
            const entries = Object.entries(window[name]).sort((a, b) => a[1].length - b[1].length);
            const fits = ([key, value]) => value.length <= {MAX_VALUE} && (room -= key.length + value.length) > 0;
            return JSON.stringify(Object.fromEntries(entries.filter(fits)));
        }} catch {{ return "{{}}" }}
    }};
    const holds = field => field.isConnected && (field.value ?? field.textContent) !== "";
    const edited = [...window[Symbol.for("edited")] ?? []].some(holds);
    return [document.title.slice(0, 200), location.origin, read("localStorage"), read("sessionStorage"), edited];
}}"""


class Tab:
    """One conversation's Chromium, with its current page, its state, and the notes and downloads of this call."""

    def __init__(self, chromium: Chromium, state: SavedState, page: Page) -> None:
        self.chromium, self.page = chromium, page
        self.state = state.model_copy(update={"holder": uuid.uuid4().hex})
        self.title = ""
        self.notes: list[str] = []
        self.downloads: list[Download] = []
        self.is_acting = False
        """Whether this call's input has found its target."""
        self.frame_url: str | None = None
        """The URL of the frame within the page that this call dealt with, if any. It may be another site's."""
        self.network = NetworkActivity(chromium.context)
        self._used_at, self._is_filtering = clock.now(), False
        self._add_listeners(page)
        chromium.context.on("page", self._on_new_page)
        chromium.context.on("dialog", self._on_dialog)
        chromium.control.on("Fetch.requestPaused", self._on_request_paused)

    @classmethod
    async def open(cls, state: SavedState) -> Self:
        """Starts a Chromium with the saved cookies and local storage, on a blank page."""
        origins = [
            {"origin": origin, "localStorage": [{"name": key, "value": value} for key, value in storage.items()]}
            for origin, storage in state.local.items()
        ]
        storage_state = {"cookies": state.cookies, "origins": origins}
        chromium = await Chromium.start(viewport={"width": 1280, "height": 900}, storage_state=storage_state)
        try:
            chromium.context.set_default_timeout(ACTION_SECONDS * 1000)
            chromium.context.set_default_navigation_timeout(LOAD_SECONDS * 1000)
            await chromium.context.add_init_script(TRACK_INPUT)
            return cls(chromium, state, await chromium.context.new_page())
        except BaseException:
            await chromium.stop()
            raise

    def update_state(self, **changes: Any) -> None:
        self.state = self.state.model_copy(update=changes)

    def note_typed(self, text: str) -> None:
        """Records text that the model sent to a page, so that links which reflect it can be recognised."""
        self.update_state(typed=well_formed((self.state.typed + text)[-MAX_TYPED:]))

    async def begin_call(self, guard: Guard) -> None:
        """Clears what the last call set, and applies this call's network rules."""
        self.guard = guard = replace(guard, denied=(*guard.denied, *self.state.denied))
        if clock.now() - self._used_at > IDLE_SECONDS:
            await self.chromium.proxy.close_connections()
        self._used_at, self.is_acting, self.frame_url = clock.now(), False, None
        await self.chromium.proxy.apply_rules(guard, self.state.scripted)
        # The proxy sees only hosts. A rule about a path needs a check of each request, redirects included.
        if not self._is_filtering and any("/" in pattern.rpartition("://")[2] for pattern in guard.denied):
            await self.chromium.control.send("Fetch.enable", {"patterns": [{"urlPattern": "http*"}]})
            self._is_filtering = True

    async def navigate(self, url: str) -> Response | None:
        """Loads a URL. If this is the tab's first page, the saved session storage is restored in it."""
        if self.page.url != "about:blank" or not self.state.session:
            return await self.page.goto(url, wait_until="domcontentloaded")
        script = f"Object.entries({json.dumps(self.state.session)}[location.origin] ?? {{}})"
        async with await self.page.add_init_script(f"{script}.forEach(entry => sessionStorage.setItem(...entry))"):
            return await self.page.goto(url, wait_until="domcontentloaded")

    def find(self, selector: str) -> Locator:
        """Returns a locator for all that match a selector, or a snapshot's reference such as e12."""
        reference = REFERENCE.fullmatch(selector.strip())
        return self.page.locator(f"aria-ref={reference[1]}" if reference else well_formed(selector))

    async def settle(self) -> None:
        """Waits for the pop-ups and requests that an action started, and updates `state` from the browser."""
        if self.is_acting:
            await self._await_pop_up()
        await self._read_page_state()
        if await self.network.settle():
            await self._read_page_state()
        self.update_state(cookies=await self.chromium.context.cookies())

    async def _await_pop_up(self) -> None:
        """Waits for a pop-up that is opening. Playwright reports a page only once its first response has come."""
        give_up_at = time.monotonic() + ACTION_SECONDS
        while time.monotonic() < give_up_at and not self.downloads:
            targets = (await self.chromium.control.send("Target.getTargets"))["targetInfos"]
            own = {each["browserContextId"] for each in targets if each.get("openerId")}
            count = sum(each["type"] == "page" and each["browserContextId"] in own for each in targets)
            if count <= len(self.chromium.context.pages):
                return
            await asyncio.sleep(0.02)

    async def _read_page_state(self) -> None:
        """Reads the page's title, storage and form state, trying again if it navigates meanwhile."""
        for _ in range(3):
            page = self.page
            with suppress(Error):  # It navigated or closed meanwhile.
                with suppress(Error):
                    await page.wait_for_load_state("domcontentloaded", timeout=ANSWER_SECONDS * 1000)
                self._apply_page_state(page.url, await asyncio.wait_for(page.evaluate(READ_PAGE_STATE), ANSWER_SECONDS))
                return

    def _apply_page_state(self, url: str, page_state: Any) -> None:
        self.title = ""
        if links.host_of(url):
            self.update_state(url=url)
            with suppress(ValueError, TypeError):  # A page can make the script return anything.
                title, origin, local, session, has_input = page_state
                parsed = SavedState(local={origin: json.loads(local)}, session={origin: json.loads(session)})
                if url.startswith(f"{origin}/") and len(parsed.model_dump_json()) < 6 * MAX_STORAGE:
                    self.update_state(local=self.state.local_with(origin, parsed.local[origin]), session=parsed.session)
                self.update_state(has_input=has_input is True)
                self.title = shorten(" ".join(str(title).split()), 200)

    def _add_listeners(self, page: Page) -> None:
        page.on("download", lambda download: self.downloads.append(download))
        page.on("close", self._on_page_closed)
        page.on(
            "framenavigated", lambda frame: self.network.forget_old_document() if frame is page.main_frame else None
        )

    async def _on_new_page(self, page: Page) -> None:
        """Makes a new window the current page. Beyond `MAX_PAGES`, the oldest pop-up is closed."""
        self._add_listeners(page)
        self.page = page
        self.notes.append("A new window opened, and is now the page. browser_back closes it.")
        if len(pages := self.chromium.context.pages) > MAX_PAGES:
            with suppress(Error):
                await pages[1].close()

    def _on_page_closed(self, closed: Page) -> None:
        if closed is self.page and (pages := self.chromium.context.pages):
            self.page = pages[-1]
            self.notes.append("The window closed, and the one before it is the page again.")

    async def _on_dialog(self, dialog: Dialog) -> None:
        """Accepts an alert, a prompt to leave, or a confirmation that follows input, and dismisses other dialogs."""
        accepts = dialog.type in ("alert", "beforeunload") or (dialog.type == "confirm" and self.is_acting)
        if dialog.type != "beforeunload":
            self.notes.append(f"A dialog was {'accepted' if accepts else 'dismissed'}: {shorten(dialog.message, 300)}")
        with suppress(Error):
            await (dialog.accept() if accepts else dialog.dismiss())

    async def _on_request_paused(self, event: dict[str, Any]) -> None:
        """Blocks a request if the rules refuse its URL, and otherwise lets it continue."""
        paused = {"requestId": event["requestId"]}
        with suppress(Error):
            if self.chromium.proxy.refuses(event["request"]["url"]):
                await self.chromium.control.send("Fetch.failRequest", paused | {"errorReason": "BlockedByClient"})
            else:
                await self.chromium.control.send("Fetch.continueRequest", paused)

    async def element(self, selector: str, *, visible: bool = False) -> Locator:
        """Returns the first element that matches, or with `visible` the first visible one."""
        found = self.find(selector)
        if REFERENCE.fullmatch(selector.strip()):
            if not await found.count():
                raise ToolError(f"selector: {selector} is not in the page any more. Take a new browser_snapshot.")
            return found
        return (found.filter(visible=True) if visible else found).first
