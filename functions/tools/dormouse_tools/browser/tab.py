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
"""A connection may die unseen while the function is frozen."""
MAX_PAGES = 5
REFERENCE = re.compile(r"\[?(?:@|ref=)?((?:f\d+)?e\d+)\]?")
NOTE_INPUT = """addEventListener("input", event => {
    (window[Symbol.for("edited")] ??= new Set()).add(event.composedPath()[0]);
}, true)"""
LOOK = f"""() => {{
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
    def __init__(self, chromium: Chromium, kept: SavedState, page: Page) -> None:
        self.chromium, self.page = chromium, page
        self.kept = kept.model_copy(update={"holder": uuid.uuid4().hex})
        self.title = ""
        self.notes: list[str] = []
        self.downloads: list[Download] = []
        self.is_acting = False
        """Set once this call's input has found its target."""
        self.frame_url: str | None = None
        """Set if this call dealt with another site's frame in the page."""
        self.traffic = NetworkActivity(chromium.context)
        self._used_at, self._filters = clock.now(), False
        self._watch(page)
        chromium.context.on("page", self._follow)
        chromium.context.on("dialog", self._answer)
        chromium.control.on("Fetch.requestPaused", self._filter)

    @classmethod
    async def open(cls, kept: SavedState) -> Self:
        origins = [
            {"origin": origin, "localStorage": [{"name": key, "value": value} for key, value in storage.items()]}
            for origin, storage in kept.local.items()
        ]
        state = {"cookies": kept.cookies, "origins": origins}
        chromium = await Chromium.start(viewport={"width": 1280, "height": 900}, storage_state=state)
        try:
            chromium.context.set_default_timeout(ACTION_SECONDS * 1000)
            chromium.context.set_default_navigation_timeout(LOAD_SECONDS * 1000)
            await chromium.context.add_init_script(NOTE_INPUT)
            return cls(chromium, kept, await chromium.context.new_page())
        except BaseException:
            await chromium.stop()
            raise

    def keep(self, **changes: Any) -> None:
        self.kept = self.kept.model_copy(update=changes)

    def note_typed(self, text: str) -> None:
        self.keep(typed=well_formed((self.kept.typed + text)[-MAX_TYPED:]))

    async def begin(self, guard: Guard) -> None:
        self.guard = guard = replace(guard, denied=(*guard.denied, *self.kept.denied))
        if clock.now() - self._used_at > IDLE_SECONDS:
            await self.chromium.gate.hang_up()
        self._used_at, self.is_acting, self.frame_url = clock.now(), False, None
        await self.chromium.gate.renew(guard, self.kept.scripted)
        # The gate sees hosts. A rule about a path needs a look at each request, redirects included.
        if not self._filters and any("/" in pattern.rpartition("://")[2] for pattern in guard.denied):
            await self.chromium.control.send("Fetch.enable", {"patterns": [{"urlPattern": "http*"}]})
            self._filters = True

    async def go(self, url: str) -> Response | None:
        """With the session storage that was kept, if this is the first page."""
        if self.page.url != "about:blank" or not self.kept.session:
            return await self.page.goto(url, wait_until="domcontentloaded")
        script = f"Object.entries({json.dumps(self.kept.session)}[location.origin] ?? {{}})"
        async with await self.page.add_init_script(f"{script}.forEach(entry => sessionStorage.setItem(...entry))"):
            return await self.page.goto(url, wait_until="domcontentloaded")

    def find(self, selector: str) -> Locator:
        reference = REFERENCE.fullmatch(selector.strip())
        return self.page.locator(f"aria-ref={reference[1]}" if reference else well_formed(selector))

    async def settle(self) -> None:
        if self.is_acting:
            await self._await_pop_up()
        await self._look()
        if await self.traffic.settle():
            await self._look()
        self.keep(cookies=await self.chromium.context.cookies())

    async def _await_pop_up(self) -> None:
        """Playwright reports a page only once its first response has come."""
        give_up_at = time.monotonic() + ACTION_SECONDS
        while time.monotonic() < give_up_at and not self.downloads:
            targets = (await self.chromium.control.send("Target.getTargets"))["targetInfos"]
            own = {each["browserContextId"] for each in targets if each.get("openerId")}
            count = sum(each["type"] == "page" and each["browserContextId"] in own for each in targets)
            if count <= len(self.chromium.context.pages):
                return
            await asyncio.sleep(0.02)

    async def _look(self) -> None:
        for _ in range(3):
            page = self.page
            with suppress(Error):  # It navigated or closed meanwhile.
                with suppress(Error):
                    await page.wait_for_load_state("domcontentloaded", timeout=ANSWER_SECONDS * 1000)
                self._take(page.url, await asyncio.wait_for(page.evaluate(LOOK), ANSWER_SECONDS))
                return

    def _take(self, url: str, seen: Any) -> None:
        self.title = ""
        if links.host_of(url):
            self.keep(url=url)
            with suppress(ValueError, TypeError):  # A page can make the script return anything.
                title, origin, local, session, has_input = seen
                found = SavedState(local={origin: json.loads(local)}, session={origin: json.loads(session)})
                if url.startswith(f"{origin}/") and len(found.model_dump_json()) < 6 * MAX_STORAGE:
                    self.keep(local=self.kept.local_with(origin, found.local[origin]), session=found.session)
                self.keep(has_input=has_input is True)
                self.title = shorten(" ".join(str(title).split()), 200)

    def _watch(self, page: Page) -> None:
        page.on("download", lambda download: self.downloads.append(download))
        page.on("close", self._return)
        page.on("framenavigated", lambda frame: self.traffic.forget() if frame is page.main_frame else None)

    async def _follow(self, page: Page) -> None:
        self._watch(page)
        self.page = page
        self.notes.append("A new window opened, and is now the page. browser_back closes it.")
        if len(pages := self.chromium.context.pages) > MAX_PAGES:
            with suppress(Error):
                await pages[1].close()

    def _return(self, closed: Page) -> None:
        if closed is self.page and (pages := self.chromium.context.pages):
            self.page = pages[-1]
            self.notes.append("The window closed, and the one before it is the page again.")

    async def _answer(self, dialog: Dialog) -> None:
        agrees = dialog.type in ("alert", "beforeunload") or (dialog.type == "confirm" and self.is_acting)
        if dialog.type != "beforeunload":
            self.notes.append(f"A dialog was {'accepted' if agrees else 'dismissed'}: {shorten(dialog.message, 300)}")
        with suppress(Error):
            await (dialog.accept() if agrees else dialog.dismiss())

    async def _filter(self, event: dict[str, Any]) -> None:
        paused = {"requestId": event["requestId"]}
        with suppress(Error):
            if self.chromium.gate.refuses(event["request"]["url"]):
                await self.chromium.control.send("Fetch.failRequest", paused | {"errorReason": "BlockedByClient"})
            else:
                await self.chromium.control.send("Fetch.continueRequest", paused)

    async def element(self, selector: str, *, visible: bool = False) -> Locator:
        """The first that matches, or the first that is visible."""
        found = self.find(selector)
        if REFERENCE.fullmatch(selector.strip()):
            if not await found.count():
                raise ToolError(f"selector: {selector} is not in the page any more. Take a new browser_snapshot.")
            return found
        return (found.filter(visible=True) if visible else found).first
