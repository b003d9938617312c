"""The chat page sends pictures, many files and long texts as a Telegram app does."""

from io import BytesIO

import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests.support.browser import open_page


@pytest.fixture
def page(bot):
    """The guest's chat, where the bot turns the person away and so calls no model."""
    with open_page(f"{bot.stack.url}/#1002:0") as page:
        expect(page.locator("#status")).to_have_text("@dormouse_local_bot")
        yield page


def picture(name, image, **options):
    image.save(file := BytesIO(), kind := name.rpartition(".")[2], **options)
    return {"name": name, "mimeType": f"image/{kind}", "buffer": file.getvalue()}


def send(bot, page, files, text="", count=1):
    """Sends the files with the text, and returns the messages that this made."""
    before = page.locator(".mine").count()
    page.locator("#picker").set_input_files(files)
    page.get_by_label("Message").fill(text)
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.locator(".mine")).to_have_count(before + count)
    return [each for each in bot.telegram_state.messages[1002].values() if each["from"]["id"] == 1002][-count:]


def photo_of(bot, message):
    return Image.open(BytesIO(bot.telegram_state.file(message["photo"][-1]["file_id"])))


def test_a_picture_is_sent_as_it_looks_or_whole_as_a_file_and_can_be_enlarged(bot, page):
    drawing = Image.new("RGBA", (1600, 1200))
    drawing.paste("black", (400, 400, 800, 800))
    [sent] = send(bot, page, clear := picture("a.png", drawing))
    assert [photo_of(bot, sent).convert("L").getpixel(at) for at in ((9, 9), (600, 600))] == [255, 0]

    page.get_by_title("Enlarge").click()
    expect(page.get_by_alt_text("Enlarged picture")).to_have_js_property("naturalWidth", 1600)
    assert (
        page.get_by_alt_text("Enlarged picture").bounding_box()["height"]
        > page.locator(".photo").bounding_box()["height"]
    )
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()

    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    [sent] = send(bot, page, picture("b.jpeg", Image.new("RGB", (300, 200)), exif=exif))
    assert photo_of(bot, sent).size == (200, 300)

    page.locator("#picker").set_input_files(clear)
    page.get_by_label("Send as file").check()
    [sent] = send(bot, page, [])
    assert bot.telegram_state.file(sent["document"]["file_id"]) == clear["buffer"]


def test_many_files_go_in_albums_and_too_many_are_refused_aloud(bot, page):
    files = [{"name": f"{number}.txt", "mimeType": "text/plain", "buffer": b"text"} for number in range(101)]
    sent = send(bot, page, files[:12], count=12)
    assert [each["document"]["file_name"] for each in sent] == [each["name"] for each in files[:12]]
    assert len({each["media_group_id"] for each in sent[:10]}) == 1 < len({each["media_group_id"] for each in sent})
    page.locator("#picker").set_input_files(files)
    expect(page.locator("#toast")).to_contain_text("100 files at most")


def test_a_long_text_or_caption_is_split_and_nothing_is_lost(bot, page):
    words = [f"wörd😀{number}" for number in range(1000)]
    sent = send(bot, page, [], " ".join(words), count=3)
    assert " ".join(each["text"] for each in sent).split() == words
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"text"}
    with_file, rest = send(bot, page, file, " ".join(words[:200]), count=2)
    assert f"{with_file['caption']} {rest['text']}".split() == words[:200]

    send(bot, page, file | {"buffer": b""}, "Kept", count=0)
    expect(page.locator("#toast")).to_contain_text("a.txt is empty")
    expect(page.get_by_label("Message")).to_have_value("Kept")
