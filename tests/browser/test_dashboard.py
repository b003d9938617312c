import pytest
from playwright.sync_api import expect
from werkzeug import Response

from dormouse_cli.local.server import Server
from tests.browser import readme_pictures
from tests.support.browser import open_page
from tests.support.dashboard import Api, link
from tests.support.harness import newest_button
from tests.support.model import use

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
MARKUP = '<img src=x onerror="document.title=1"></script><b>' + "w" * 200


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_section(page, section):
    page.get_by_role("navigation").get_by_role("link", name=section).click()
    expect(page.locator("nav [aria-current]")).to_contain_text(section)
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


@pytest.fixture
def page(bot):
    """Fails on anything that the CSP had to stop."""
    with open_page(link(bot), **PHONE) as page:
        complaints = []
        page.on("console", lambda message: "Policy" in message.text and complaints.append(message.text))
        policy = page.reload().headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        tap(page, "Sign in")
        expect(page.get_by_role("heading", name="By day")).to_be_visible()
        yield page
        assert not complaints


def test_every_section_works_on_a_phone_and_shows_text_as_text(bot, page):
    readme_pictures.hold_sample_conversation(bot)
    bot.tool("reminder_set", text=MARKUP, in_seconds=9000)
    bot.chat(MARKUP, use("memory_write", path="odd.md", content=MARKUP), "Noted.")
    for section in ("Turns", "Memory", "Reminders", "Tools"):
        open_section(page, section)
        expect(page.locator("main")).to_contain_text("</script><b>www")
        expect(page.locator("main img")).to_have_count(0)
    open_section(page, "Spending")
    expect(page.locator(".day.today > div")).to_be_visible()
    expect(page.locator(".share").first).to_contain_text("Your chat")

    open_section(page, "Reminders")
    page.get_by_role("button", name="Pause").first.click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()

    open_section(page, "Approvals")
    expect(page.locator("pre")).to_have_text("memory_forget\npath: notes/cat.md")
    bot.model.will("Forgotten.")
    tap(page, "Approve")
    expect(page.locator("main")).to_have_text("Nothing waits for your approval.")
    bot.settle()
    assert bot.texts()[-1] == "Forgotten."

    open_section(page, "Tools")
    page.get_by_label("Tool", exact=True).select_option("calculate")
    page.get_by_label("expression").fill("2**70")
    tap(page, "Run")
    expect(page.locator(".result pre")).to_have_text(str(2**70))

    open_section(page, "Access")
    page.get_by_label("Name").fill("cron")
    tap(page, "Create")
    script = Api(bot, page.locator("pre").first.inner_text())
    assert script("GET metrics/tools")["calculate"]["calls"] == 2
    tap(page, "Revoke")
    expect(page.get_by_role("button", name="Revoke")).to_have_count(0)
    script("GET metrics/tools", 401)
    tap(page, "Sign out")
    expect(page.get_by_role("heading", name="You are signed out")).to_be_visible()


def test_an_edit_is_not_lost_to_a_conflict_or_a_stray_tap(bot, page):
    bot.tool("memory_write", path="cat.md", content="Miso")
    open_section(page, "Memory")
    page.get_by_role("link", name="cat.md").click()
    page.get_by_label("Content").fill("Tom")
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("link", name="Spending").click()
    assert "Discard" in asked.value.message
    tap(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    page.get_by_text("Version 1", exact=True).click()
    tap(page, "Restore version 1")
    expect(page.get_by_label("Content")).to_have_value("Miso")

    bot.tool("memory_append", path="cat.md", content="is grey")
    page.get_by_label("Content").fill("Mine")
    tap(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("someone has written")
    expect(page.get_by_label("Content")).to_have_value("Mine")


def test_a_form_opened_from_another_site_can_be_sent(bot):
    bot.chat("/secret set FORGE_TOKEN api.forge.example")
    url = newest_button(bot.sent(), "Open the form")[1]["url"]
    telegram = Server(lambda request: Response(f'<a href="{url}">Open</a>', mimetype="text/html"))
    with open_page(telegram.url, **PHONE) as page:
        page.get_by_role("link").click()
        page.get_by_label("Value").fill("a-made-up-value")
        tap(page, "Save")
        expect(page.get_by_role("heading")).to_have_text("Saved")
    telegram.close()
    assert "FORGE_TOKEN, for api.forge.example" in bot.chat("/secret")[0]
