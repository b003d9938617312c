"""One tap on the dashboard has one effect, however quickly or slowly a second follows it."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import open_page
from tests.support.dashboard import link, signed_in
from tests.support.dashboard_page import DOUBLE_TAP_MS, PHONE, button, open_section, signed_in_page, tap_twice
from tests.support.harness import buttons_of
from tests.support.model import use


@pytest.fixture
def page(bot):
    with signed_in_page(bot) as page:
        yield page


def tap_again_once(control, is_done):
    """Taps twice, the second time when the page has changed and would take a tap as meant. Nothing may have moved."""
    rows = control.page.locator("main button")
    places = "buttons => buttons.map(each => each.getBoundingClientRect().top + scrollY)"
    before = rows.evaluate_all(places)

    def wait():
        expect(is_done).to_be_visible()
        control.page.wait_for_timeout(DOUBLE_TAP_MS)

    tap_twice(control, wait)
    assert rows.evaluate_all(places) == before


@pytest.mark.parametrize("is_quick", [True, False])
def test_approving_one_request_never_approves_the_next(bot, page, is_quick):
    for name in ("cat", "will"):
        bot.tool("memory_write", path=f"{name}.md", content="Text")
        bot.chat(f"Forget the {name}", use("memory_forget", path=f"{name}.md"))
        bot.skip(5)
    bot.chat("/approve")
    open_section(page, "Approvals")
    bot.model.will("Forgotten.")
    if is_quick:
        tap_twice(button(page, "Approve").first)
    else:
        tap_again_once(button(page, "Approve").first, page.get_by_text("Approved", exact=True))
    expect(page.locator("nav b")).to_have_text("1")
    bot.settle()
    assert "will.md" in bot.tool("memory_list").text and "cat.md" not in bot.tool("memory_list").text
    with_buttons = [each["text"] for each in bot.sent() if any(key["text"] == "Approve" for key in buttons_of(each))]
    assert ["will.md" in text for text in with_buttons] == [True, True]

    bot.model.will("Kept.")
    bot.press("Deny")
    button(page, "Approve").click()
    expect(page.locator(".outcome").last).to_have_text("That was already denied by Ada.")


def test_revoke_pause_and_cancel_leave_the_rows_where_they_are(bot, page):
    api = signed_in(bot)
    for name in ("first", "second"):
        api("POST tokens", 201, name=name)
        bot.tool("reminder_set", text=name, cron_expr="0 9 * * *")
    open_section(page, "Access")
    tap_again_once(button(page, "Revoke").nth(1), page.get_by_text("Revoked", exact=True))
    assert [each["name"] for each in api("GET tokens")["tokens"]] == ["Browser", "Browser", "second"]

    def statuses():
        return sorted(each["status"] for each in api("GET reminders")["reminders"])

    open_section(page, "Reminders")
    tap_again_once(button(page, "Pause").first, page.locator(".tag.paused"))
    assert statuses() == ["active", "paused"]
    page.on("dialog", lambda dialog: dialog.accept())
    tap_again_once(button(page, "Cancel").first, page.get_by_text("Cancelled", exact=True))
    assert statuses() == ["active"]


def test_a_double_tap_signs_in_once_and_makes_one_token(bot):
    with open_page(link(bot), **PHONE) as page:
        tap_twice(button(page, "Sign in"))
        expect(page.get_by_role("heading", name="By day")).to_be_visible()
        expect(page.get_by_role("status", include_hidden=True)).to_be_empty()
        open_section(page, "Access")
        page.get_by_label("Name").fill("cron")
        tap_twice(button(page, "Create"))
        expect(button(page, "Revoke")).to_have_count(1)
        expect(page.locator(".secret")).to_have_count(1)
        page.get_by_label("Name").fill(" ")
        button(page, "Create").click()
        expect(page.get_by_role("status")).to_have_text("name: it cannot be empty.")
        expect(page.locator(".secret")).to_contain_text("dormouse_")
