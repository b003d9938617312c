"""Uses the dashboard and the forms in a browser, as on a phone."""

import contextlib

from playwright.sync_api import expect

from tests.support.browser import open_page
from tests.support.dashboard import link

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
DOUBLE_TAP_MS = 600


@contextlib.contextmanager
def signed_in_page(bot, **options):
    """Opens the dashboard. It fails on anything that the CSP had to stop."""
    with open_page(link(bot), **PHONE | options) as page:
        complaints = []
        page.on("console", lambda message: "Policy" in message.text and complaints.append(message.text))
        tap(page, "Sign in")
        expect(page.get_by_role("heading", name="By day")).to_be_visible()
        yield page
        assert not complaints


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def tap(page, name):
    button(page, name).click()


def middle_of(control):
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def tap_twice(control, between=lambda: None):
    """Taps a control, and then the same spot again, whatever is there by then."""
    spot = middle_of(control)
    control.page.touchscreen.tap(*spot)
    between()
    control.page.touchscreen.tap(*spot)


def open_section(page, section):
    page.get_by_role("navigation").get_by_role("link", name=section).click()
    expect(page.locator("nav [aria-current]")).to_contain_text(section)
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def card(page, heading):
    return page.locator("section.card", has=page.get_by_role("heading", name=heading, exact=True))


@contextlib.contextmanager
def held_back(page, url):
    """Holds back the next request to a URL until the block ends. Calling what it yields waits for that request."""
    routes = []
    page.route(url, lambda route: routes.append(route), times=1)

    def wait():
        while not routes:
            page.wait_for_timeout(20)

    yield wait
    wait()
    routes[0].continue_()
