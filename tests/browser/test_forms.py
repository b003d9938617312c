"""The forms behind one-time links, on a phone."""

import re
import threading

from playwright.sync_api import expect
from werkzeug import Response

from dormouse_cli.local.server import Server
from tests.reminders.test_events import deliver
from tests.support.accounts import phone, tls
from tests.support.browser import open_page
from tests.support.dashboard_page import PHONE, tap, tap_twice
from tests.support.harness import newest_button


def submit_twice(bot, page):
    """Submits a form again while the first submission is at work, so that the browser shows only the second answer."""
    is_at_work, has_second = threading.Event(), threading.Event()

    def is_claim(call):
        return call.operation == "PutItem" and "ticket:submission:" in str(call.body)

    def hold_first(call, serve):
        answer = serve(call)
        (has_second if is_at_work.is_set() else is_at_work).set()
        has_second.wait(30)
        return answer

    bot.on_aws(is_claim, hold_first, times=2)
    tap_twice(page.get_by_role("button"), lambda: is_at_work.wait(30))
    assert has_second.wait(30)


def test_a_form_opened_from_another_site_can_be_sent_twice(bot):
    bot.chat("/secret set FORGE_TOKEN api.forge.example")
    url = phone.form_url(bot)
    telegram = Server(lambda request: Response(f'<a href="{url}">Open</a>', mimetype="text/html"))
    with open_page(telegram.url, **PHONE) as page:
        page.get_by_role("link").click()
        page.get_by_label("Value").fill("a-made-up-value")
        submit_twice(bot, page)
        expect(page.get_by_role("heading")).to_have_text("Saved")
    telegram.close()
    assert "FORGE_TOKEN, for api.forge.example" in bot.chat("/secret")[0]


def test_a_double_tap_and_a_reload_show_the_generated_secret(bot):
    bot.chat("/events add github Tell me of new issues")
    with open_page(newest_button(bot.sent(), "Get its secret")[1]["url"], **PHONE) as page:
        submit_twice(bot, page)
        expect(page.locator("code")).to_have_text(re.compile("[0-9a-f]{64}"))
        secret = page.locator("code").inner_text()
        page.reload()
        expect(page.locator("code")).to_have_text(secret)
    assert deliver(bot, "github", secret, {"zen": "Hi"}, X_GitHub_Event="ping") == (200, "pong")


def test_a_double_tap_tries_a_password_once(bot, servers):
    with open_page(phone.plant_form(bot, servers.new_mailbox().account()), **PHONE) as page:
        page.get_by_label("Password").fill("not the password")
        tap(page, "Connect")
        expect(page.get_by_role("alert")).to_contain_text("refused this password")
        page.get_by_label("Password").fill(tls.PASSWORD)
        submit_twice(bot, page)
        expect(page.get_by_role("heading")).to_have_text("Saved")
    assert len(bot.invocations("accounts")) == 2
