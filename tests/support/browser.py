"""Opens pages in the Chromium or Chrome on this machine's PATH."""

import contextlib
import shutil

from playwright.sync_api import expect, sync_playwright

NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
ONLY_LOOPBACK = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic"]

PATH = next(filter(None, map(shutil.which, NAMES)), None)


@contextlib.contextmanager
def open_page(url, flags=(), **options):
    """Opens a page in a browser that reaches only 127.0.0.1. An error in the page's scripts fails the test."""
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=PATH, args=[*ONLY_LOOPBACK, *flags])
        page, errors = browser.new_context(**options).new_page(), []
        page.on("pageerror", errors.append)
        page.goto(url)
        yield page
        browser.close()
    assert not errors
