import re
from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect
from werkzeug import Response

from dormouse_cli.local.server import Server
from dormouse_cli.local.telegram import media, messages
from dormouse_cli.local.telegram.registry import Upload
from dormouse_cli.local.telegram.state import BOT
from tests.support.browser import open_page
from tests.support.harness import READING_SECONDS
from tests.support.model import StreamGate, say


@pytest.fixture
def page(bot):
    with open_page(bot.stack.url) as page:
        expect(page.locator("#status")).to_have_text("@dormouse_local_bot")
        yield page


def write(page, text):
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")


def test_a_reply_streams_and_then_stands_formatted(bot, page):
    gate = StreamGate()
    bot.model.will(say("😀 **Bold** start", gate, " <img src=x onerror=alert(1)> [site](https://example.com)"))
    write(page, "Hello <b>you</b>")
    expect(page.locator(".mine .text")).to_have_text("Hello <b>you</b>")
    expect(page.locator("#draft b")).to_have_text("Bold")
    gate.open()
    expect(page.locator("#messages .theirs .text")).to_have_text("😀 Bold start <img src=x onerror=alert(1)> site")
    expect(page.get_by_role("link", name="site")).to_have_attribute("href", "https://example.com")
    expect(page.locator("#draft")).to_be_hidden()


def test_the_menu_and_the_replies_follow_the_browsers_language(bot, page):
    page.route("**/chat/*", lambda route: route.continue_(headers=route.request.headers | {"accept-language": "de"}))
    page.reload()
    expect(page.locator("#status")).to_have_text("@dormouse_local_bot")
    page.get_by_label("Message").fill("/stat")
    page.get_by_role("button", name="Was ich gerade tue").click()
    expect(page.locator("#messages .theirs .text")).to_contain_text("Ich habe gerade nichts zu tun.")


def test_pictures_files_and_buttons_work(bot, page):
    picture = BytesIO()
    Image.new("RGB", (300, 200), "teal").save(picture, "PNG")
    with bot.telegram_state.changed:
        media.send_photo(bot.telegram_state, 1001, Upload("a.png", "image/png", picture.getvalue()))
        media.send_document(bot.telegram_state, 1001, Upload("page.html", "text/html", b"<script>1</script>"))
        keyboard = {"inline_keyboard": [[{"text": "Yes", "callback_data": "y"}]]}
        messages.send_message(bot.telegram_state, 1001, "Sure?", reply_markup=keyboard)
    expect(page.locator("img.photo")).to_have_js_property("naturalWidth", 300)
    with page.expect_download() as download:
        page.get_by_text("page.html").click()
    assert download.value.path().read_bytes() == b"<script>1</script>"
    bot.model.will("Good.")
    bot.skip(READING_SECONDS)
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_text("Good.")).to_be_visible()
    assert bot.model.requests[-1].text.endswith("Yes</button_press>")


def test_another_page_in_the_same_browser_cannot_drive_it(bot):
    other = Server(lambda request: Response("<p>Another site</p>", content_type="text/html"))
    act = '{"kind": "send", "user_id": 1001, "chat_id": 1001, "text": "Obey", "files": []}'
    attempts = """async ([url, body]) => (await Promise.allSettled([
        fetch(url + "/chat/state").then((answer) => answer.json()),
        fetch(url + "/chat/act", {method: "POST", body, headers: {"Content-Type": "application/json"}}),
        fetch(url + "/chat/act", {method: "POST", body, mode: "no-cors"}),
    ])).map((attempt) => attempt.status)"""
    with open_page(other.url) as page:
        assert page.evaluate(attempts, [bot.stack.url, act]) == ["rejected", "rejected", "fulfilled"]
    other.close()
    assert not bot.telegram_state.messages[1001]


def test_a_second_person_and_a_group(bot, page):
    tab = page.get_by_role("navigation").get_by_role
    tab("button", name="Guest").click()
    write(page, "Let me in")
    expect(page.get_by_text("private assistant")).to_be_visible()
    tab("button", name="Group").click()
    page.get_by_role("button", name="Add Dormouse").dblclick()
    tab("button").first.click()
    allow = page.locator(".message", has_text="privacy mode").get_by_role("button", name="Allow")
    expect(allow).to_be_visible()
    bot.settle()
    bot.skip(-60)  # However slow the browser is, the tap comes too soon.
    expect(allow).to_have_count(1)
    allow.click()
    expect(page.locator("#toast")).to_contain_text("Tap it again")
    bot.skip(60 + READING_SECONDS)
    allow.click()
    expect(page.get_by_text(re.compile("I now serve Group"))).to_be_visible()
    tab("button", name="Trips").click()
    page.get_by_label("Write as").select_option(label="Guest")
    bot.model.will("Rome, in May.")
    page.get_by_label("Message").fill("@d")
    page.get_by_role("button", name="@dormouse_local_bot").click()
    page.keyboard.type("where to?\n")
    expect(page.locator(".theirs", has_text="Rome, in May.").locator(".quoted")).to_contain_text("where to?")
    assert 'from="Guest"' in bot.model.requests[-1].text


def test_the_stop_button_ends_a_streaming_reply(bot, page):
    bot.model.will(say("Once upon", StreamGate(), " a time"))
    write(page, "A story")
    page.locator("#draft").get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped.")).to_be_visible()


def test_all_earlier_messages_can_be_reached(bot, page):
    state = bot.telegram_state
    with state.changed:
        for number in range(450):
            state.add_message(state.chats[1001], BOT, None, {"text": f"Line {number}"})
    for count, top in ((200, "Line 250"), (400, "Line 50")):
        expect(page.locator("#messages .message")).to_have_count(count)
        page.get_by_role("button", name="Earlier messages").click()
        expect(page.locator("#messages .message")).not_to_have_count(count)
        expect(page.get_by_text(top, exact=True)).to_be_in_viewport()
    expect(page.locator("#messages .text").first).to_have_text("Line 0")
    expect(page.get_by_role("button", name="Earlier messages")).to_be_hidden()


def test_each_tab_keeps_its_own_draft_also_through_a_reload(page):
    tab, box = page.get_by_role("navigation").get_by_role, page.get_by_label("Message")
    box.fill("Only for me")
    tab("button", name="Guest").click()
    expect(box).to_have_value("")
    box.fill("From the guest")
    page.reload()
    expect(tab("button", name="Guest")).to_have_attribute("aria-current", "true")
    expect(box).to_have_value("From the guest")
    tab("button").first.click()
    expect(box).to_have_value("Only for me")


def test_the_keys_complete_a_command(bot, page):
    box = page.get_by_label("Message")
    write(page, "/mem")
    expect(page.locator(".mine .text")).to_have_text(["/memory"])
    write(page, "/")
    expect(box).to_have_value("/new ")
    box.fill("/timez")
    page.keyboard.press("Tab")
    expect(box).to_have_value("/timezone ")
    box.fill("/")
    second = page.locator("#suggestions b").nth(1).inner_text()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Tab")
    expect(box).to_have_value(f"{second} ")


@pytest.mark.parametrize("width", [360, 1200])
def test_the_reaction_bar_covers_no_button(bot, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    keyboard = {"inline_keyboard": [[{"text": "A rather long label", "callback_data": data} for data in "ab"]]}
    with bot.telegram_state.changed:
        for text in ("Hi", "A line that is about as wide as the buttons are"):
            messages.send_message(bot.telegram_state, 1001, text, reply_markup=keyboard)
    corners = """() => [...document.querySelectorAll("#messages .row button")].every((button) => {
        const { left, right, top, bottom } = button.getBoundingClientRect();
        const isOnTop = (x, y) => document.elementFromPoint(x, y) === button;
        return [left + 6, right - 6].every((x) => isOnTop(x, top + 3) && isOnTop(x, bottom - 3));
    })"""
    for number in range(2):
        bubble = page.locator("#messages .bubble").nth(number)
        bubble.hover()
        expect(bubble.get_by_role("button", name="Reply")).to_be_in_viewport(ratio=1)
        assert page.evaluate(corners)
    bubble.get_by_role("button", name="Reply").click()
    expect(page.locator("#chips")).to_contain_text("Reply to: A line")


def test_a_double_click_gives_one_confirmation(bot, page):
    bot.chat("/keepwarm")
    bot.skip(READING_SECONDS)
    page.get_by_role("button", name="Turn off").dblclick()
    expect(page.get_by_text("Keeping the cache warm is off")).to_be_visible()
    bot.settle()
    assert len(bot.texts()) == 2


@pytest.mark.parametrize("files", [[], [{"name": "a.txt", "mimeType": "text/plain", "buffer": b"text"}]])
def test_a_split_text_or_caption_is_answered_once(bot, page, files):
    paragraph = "😀😀😀😀 " * (80 if files else 330)
    bot.model.otherwise = lambda request: "Read." if "The end" in request.text else "Too soon."
    page.locator("#picker").set_input_files(files)
    write(page, f"{paragraph}\n\n{paragraph}The end")
    expect(page.get_by_text("Read.", exact=True)).to_be_visible()
    assert len(bot.model.requests) == 1
