"""What the dashboard's sections show."""

import re
import threading

import pytest
from playwright.sync_api import expect

from dormouse.money.budget import today
from tests.browser import readme_pictures
from tests.safety.test_approvals import ASK_TIME
from tests.support import household
from tests.support.browser import open_page
from tests.support.dashboard import Api, link, spend
from tests.support.dashboard_page import PHONE, button, card, open_section, signed_in_page, tap
from tests.support.model import StreamGate, say, use
from tests.support.samples import allowed_group

MARKUP = '<img src=x onerror="document.title=1"></script><b>' + "w" * 200


@pytest.fixture
def page(bot):
    bot.skip_to_morning()
    with signed_in_page(bot, timezone_id="Asia/Tokyo", locale="en-GB") as page:
        yield page


def test_every_section_works_on_a_phone_and_shows_text_as_text(bot, page):
    readme_pictures.hold_sample_conversation(bot)
    bot.tool("reminder_set", text=MARKUP, in_seconds=9000)
    bot.chat(MARKUP, use("memory_write", path="odd.md", content=MARKUP), "Noted.")
    bot.tool("list_add", list="Odd", items=[MARKUP[:200]])
    policy = page.reload().headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    for section in ("Turns", "Memory", "Reminders", "Lists", "Tools"):
        open_section(page, section)
        expect(page.locator("main")).to_contain_text("</script><b>www")
        expect(page.locator("main img")).to_have_count(0)
    open_section(page, "Spending")
    expect(page.locator(".day.marked > div")).to_be_visible()
    expect(page.locator(".share").first).to_contain_text("Your chat")

    open_section(page, "Reminders")
    page.get_by_role("button", name="Pause").first.click()
    expect(button(page, "Resume").first).to_be_enabled()

    open_section(page, "Approvals")
    expect(page.locator("pre")).to_have_text("memory_forget\npath: notes/cat.md")
    bot.model.will("Forgotten.")
    tap(page, "Approve")
    expect(page.locator(".outcome")).to_have_text("Approved")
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


def test_a_day_is_shown_by_chat_job_person_and_model(bot, page):
    sam, group = household.joined(bot, 77, "Sam"), allowed_group(bot)
    bot.chat("@dormouse_local_bot hello", "Hi.", by=sam, chat_id=group)
    bot.tool("reminder_set", text="Watch the fares", mode="task", in_seconds=60)
    bot.wait(61, "Nothing new.")
    earlier = today(readme_pictures.ZONE).replace(day=1 if today(readme_pictures.ZONE).day > 1 else 2)
    spend(bot, earlier, "chat:1001:0", 3_000_000, input=10, cache_read=90)
    for number in range(10):
        spend(
            bot,
            today(readme_pictures.ZONE),
            f"event:source{number}",
            20_000 + number,
            person=1001,
            model="claude-opus-5",
        )
    open_section(page, "Spending")
    expect(card(page, "By chat").locator(".share").first).to_have_text(
        "Your chat$3.0090% of the input came from the cache"
    )
    expect(card(page, "By model")).to_contain_text("Not recorded$3.00")
    page.get_by_label("Day", exact=True).select_option(label="Today")
    expect(card(page, "By chat").locator(".share")).to_contain_text(["Family"])
    expect(card(page, "By chat").locator(".share")).to_have_count(1)
    expect(card(page, "By person").locator(".share")).to_contain_text(["You", "Sam"])
    expect(card(page, "By model").locator(".share")).to_contain_text(["claude-opus-5$0.20", "claude-sonnet-5-6"])
    expect(page.locator(".figures").get_by_text("came from the cache")).to_be_visible()
    task = page.get_by_text("Task 1: Watch the fares")
    expect(task).to_be_hidden()
    page.get_by_text("3 others").click()
    expect(task).to_be_visible()


def test_a_turn_shows_what_became_of_its_request_and_what_a_stop_cost(bot, page):
    bot.configure("permissions", rules=[ASK_TIME])
    bot.chat("First", use("time_now"))
    bot.skip(86_500)
    bot.sweep()
    bot.chat("Second", use("time_now"))
    bot.model.will("Noon.", say("Once upon", gate := StreamGate(), " a time"))
    bot.press("Approve")
    bot.owner.say("Third")
    gate.wait()
    bot.chat("/stop")
    page.goto(link(bot))
    tap(page, "Sign in")
    open_section(page, "Turns")
    stopped, ran, second, first = (page.locator(".turn").nth(n) for n in range(4))
    expect(page.locator(".turn")).to_have_count(4)
    expect(page.locator(".tag.running")).to_have_count(0)
    expect(first.locator("summary").first).to_contain_text("expired")
    expect(second.locator("summary").first).to_contain_text("approved")
    expect(second.locator(".moment.tool")).to_contain_text("Europe/Berlin")
    expect(ran.locator("summary").first).to_contain_text("Approved: Look up the time")
    expect(stopped.locator(".moment.model")).to_contain_text("stopped")
    expect(stopped.locator("summary").first).not_to_have_text(re.compile(r"\$0\.00$"))


def test_reminders_have_the_browsers_zone_and_their_groups_name(bot, page):
    group = allowed_group(bot)
    call = use("reminder_set", text="Bins", cron_expr="0 18 * * *", timezone="UTC")
    bot.chat("@dormouse_local_bot remind us", call, "Set.", chat_id=group)
    open_section(page, "Reminders")
    expect(page.locator("main")).to_contain_text(
        re.compile(r"Next: .* 0?3:00 GMT\+9 · repeats at 18:00 every day \(UTC\)")
    )
    expect(page.locator("main")).to_contain_text("in Family")
    open_section(page, "Turns")
    expect(page.get_by_label("Conversation")).to_contain_text("Family")


def test_the_profile_lists_people_connections_and_skills_are_there(bot, mailbox, page):
    household.joined(bot, 77, "Sam")
    bot.tool("settings_set", timezone="Lisbon", quiet_hours="22:00-07:00")
    bot.tool("list_add", list="Shopping", items=["milk", "oat milk"])
    bot.tool("skill_write", name="soup", content="---\nname: soup\ndescription: Makes soup.\n---\nBoil water.")

    open_section(page, "Profile")
    expect(card(page, "Your settings")).to_contain_text("Europe/Lisbon")
    page.get_by_label("Content").fill("Allergic to walnuts.")
    tap(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    bot.chat("Hello", "Hi.")
    assert "Allergic to walnuts." in str(bot.model.requests[-1])

    open_section(page, "Lists")
    page.get_by_role("checkbox", name="milk", exact=True).click()
    expect(page.get_by_role("checkbox", checked=True)).to_have_text("milk")
    page.get_by_label("New item").fill("eggs")
    tap(page, "Add")
    expect(page.get_by_role("checkbox")).to_have_count(3)
    assert household.boxes(bot, 1001)[:3] == ["✅ milk", "⬜ oat milk", "⬜ eggs"]
    tap(page, "Clear ticked")
    expect(page.get_by_role("checkbox")).to_have_text(["oat milk", "eggs"])

    open_section(page, "People")
    expect(card(page, "People")).to_contain_text("Samuser 77$0.00 of $1.00 today")
    open_section(page, "Connections")
    expect(page.locator("main")).to_contain_text(mailbox.address)
    open_section(page, "Skills")
    card(page, "Your skills").get_by_role("link", name="soup").click()
    expect(page.locator("pre")).to_contain_text("Boil water.")


def test_a_running_call_outlasts_another_tool_a_reload_and_a_lost_connection(bot, page):
    may_end = threading.Event()
    bot.on_aws(
        lambda call: call.target.endswith("_tool_calculate"), lambda call, serve: may_end.wait(60) and serve(call)
    )
    open_section(page, "Tools")
    page.get_by_label("Tool", exact=True).select_option("calculate")
    page.get_by_label("expression").fill("6*7")
    page.route("**/api/tools/execute", lambda route: (route.fetch(), route.abort()), times=1)  # Its answer is lost.
    tap(page, "Run")
    expect(page.locator(".result")).to_have_text("calculaterunning")
    page.get_by_label("Tool", exact=True).select_option("history_search")
    expect(page.locator(".result")).to_have_text("calculaterunning")
    page.route("**/api/tools/calls/*", lambda route: route.abort(), times=1)
    page.reload()
    expect(page.locator(".result")).to_have_text("calculaterunning")
    may_end.set()
    expect(page.locator(".result pre")).to_have_text("42")

    page.get_by_label("Tool", exact=True).select_option("reminder_cancel")
    page.get_by_label("reminder_id").fill("1.5")
    tap(page, "Run")
    expect(page.locator(".result pre")).to_contain_text("reminder_id: give a whole number.")


def test_an_expired_page_fits_a_phone(bot):
    url = bot.tool("canvas", action="publish", name="plan", html="<p>Hello</p>").text.split()[-1]
    bot.skip(8 * 86_400)
    with open_page(url, **PHONE) as page:
        expect(page.locator("p")).to_contain_text("has expired")
        assert page.evaluate("innerWidth") == PHONE["viewport"]["width"]
