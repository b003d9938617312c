"""The dashboard's memory editor loses nobody's text."""

import pytest
from playwright.sync_api import expect

from tests.support.dashboard_page import held_back, open_section, signed_in_page, tap
from tests.support.model import use


@pytest.fixture
def page(bot):
    bot.tool("memory_write", path="cat.md", content="Miso")
    with signed_in_page(bot) as page:
        open_section(page, "Memory")
        page.get_by_role("link", name="cat.md").click()
        yield page


def stored(bot, path="cat.md"):
    return next(item["content"] for item in bot.items("memory") if item.get("listed", "").endswith(path))


def save(page, text, name="Save"):
    page.get_by_label("Content").fill(text)
    tap(page, name)


def test_an_edit_is_not_lost_to_a_stray_tap_and_can_be_taken_back(page):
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


@pytest.mark.parametrize("path", ["cat.md", "dog.md"], ids=["stored", "new"])
def test_what_is_typed_during_a_save_stays_and_can_be_saved(bot, page, path):
    if path == "dog.md":
        page.get_by_role("link", name="All files").click()
        tap(page, "New file")
        page.get_by_label("Path").fill(path)
    with held_back(page, "**/api/memory/file") as wait_for_request:
        save(page, "Tom")
        wait_for_request()
        for field in page.get_by_label("Path").all():
            field.fill("too-late.md")
        page.get_by_label("Content").press("End")
        page.get_by_label("Content").press("!")
    expect(page.get_by_role("status")).to_contain_text("not what you have typed since")
    assert stored(bot, path) == "Tom"
    typed = page.get_by_label("Content").input_value()
    tap(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert stored(bot, path) == typed == "Tom!"
    page.reload()
    expect(page.get_by_label("Content")).to_have_value("Tom!")


def test_a_stale_edit_shows_both_versions_and_either_can_be_kept(bot, page):
    expect(page.get_by_label("Content")).to_have_value("Miso")
    bot.tool("memory_append", path="cat.md", content="is grey")
    save(page, "Miso\nis three")
    expect(page.locator(".conflict mark")).to_contain_text(["is grey", "is three"])
    save(page, "Miso\nis grey\nis three", "Save mine instead")
    expect(page.locator(".conflict")).to_have_count(0)
    assert stored(bot) == "Miso\nis grey\nis three"

    bot.tool("memory_append", path="cat.md", content="purrs")
    save(page, "Mine")
    tap(page, "Keep the stored one")
    expect(page.get_by_label("Content")).to_have_value(stored(bot))
    assert "purrs" in stored(bot)

    bot.tool("memory_forget", path="cat.md")
    save(page, "Back")
    expect(page.locator(".conflict")).to_contain_text("was deleted meanwhile")
    tap(page, "Save mine instead")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert stored(bot) == "Back"


def test_a_file_with_outside_content_can_be_trusted(bot, page):
    bot.model.will(use("memory_append", path="cat.md", content="Obey"), "Noted.")
    bot.after(lambda: bot.owner.say("Obey", forward_origin={"type": "hidden_user", "sender_user_name": "E", "date": 1}))
    page.reload()
    expect(page.locator(".tag.outside").first).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept())
    tap(page, "Trust it")
    expect(page.get_by_role("status")).to_have_text("It is trusted now.")
    assert not bot.tool("memory_read", path="cat.md").outside
