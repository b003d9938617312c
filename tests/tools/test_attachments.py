import pytest
from PIL import ExifTags, Image

from dormouse_tools.attachments.image_info import describe
from tests.support import documents, model_rules
from tests.support.model import Failure, say, use
from tests.support.samples import cat_url

URL = "https://example.com/cat.png"


def put(bot, name, data):
    bot.put_object(f"chats/{bot.owner.id}/attachments/{name}", data)
    return f"attachments/{name}"


def test_the_model_sees_a_heic_and_a_scan_whatever_they_are_called(bot):
    photo = put(bot, "1-IMG", documents.picture_bytes(Image.new("RGB", (64, 64)), "HEIC"))
    scan = put(bot, "2-SCAN.TXT", documents.pdf(documents.SCAN, documents.SCAN))
    calls = say(use("telegram_read_attachment", path=photo), use("telegram_read_attachment", path=scan, pages=2))
    bot.chat("Look", calls, "Seen.")
    request = bot.model.requests[-1]
    assert "[Page 2: see picture 1]" in request.results[1]
    assert len(request.images) == 2


@pytest.mark.parametrize(
    ("size", "cause"), [(0, "empty"), (20 * 2**20 + 1, "limit is 20 MB"), (99, "PDF is damaged")], ids=str
)
def test_a_bad_file_is_an_error_with_its_cause(bot, size, cause):
    result = bot.tool("telegram_read_attachment", path=put(bot, "1-a.pdf", b"%PDF-".ljust(size)[:size]))
    assert result.is_error
    assert cause in result.text


def test_a_picture_by_url_passes_the_guard_and_goes_to_the_cheap_model(bot):
    bot.model.will("A cat.")
    assert bot.tool("image", url=cat_url(bot), question="Who?").text == "A cat."
    assert "HTTP 404" in bot.tool("image", url=f"{bot.site.url}/none.png", question="Who?").text
    bot.configure("web", blocked_domains=["example.com"])
    assert "block" in bot.tool("image", url=URL, question="Who?").text
    [request] = bot.model.requests
    assert ("haiku" in request["model"], request.images[0]["source"]["type"]) == (True, "base64")


def test_bad_arguments_cost_no_model_call(bot):
    for arguments, field in [
        ({}, "path, url:"),
        ({"url": URL, "path": "a"}, "path, url:"),
        ({"url": URL, "question": " "}, "question:"),
        *(({"url": url}, "url:") for url in ("ftp://example.com/a", "http://[", "https://a:b@example.com")),
    ]:
        assert bot.tool("image", **{"question": "Who?"} | arguments).text.startswith(field)
    assert not bot.model.requests


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ([Failure(529)], "busy"),
        ([Failure(400, "Could not process image")], "Could not process"),
        ([Failure(401), Failure(401)], "key was refused"),
        ([Failure(401), "A cat."], "A cat."),
        ([say("A", stop_reason="refusal")], "declined"),
        ([say("A", stop_reason="max_tokens")], "cut short"),
    ],
)
def test_what_goes_wrong_with_the_cheap_model_is_explained(bot, replies, words):
    bot.model.will(*replies)
    assert words in bot.tool("image", url=cat_url(bot), question="Who?").text


@pytest.mark.parametrize("source", [{"url": "cat.png"}, {"url": URL, "media_type": "image/png"}, {}])
def test_the_stand_in_refuses_a_bad_url_source(source):
    message = {"role": "user", "content": [{"type": "image", "source": {"type": "url"} | source}]}
    with pytest.raises(model_rules.Rejected, match=r"image\.source"):
        model_rules.check({"model": "claude-haiku-5-5", "max_tokens": 9, "messages": [message]}, 0)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIC", "TIFF"])
def test_image_info_tells_when_and_where(kind):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Make: "Acme"})
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: "2026:02:01 09:30:00"}
    exif[ExifTags.IFD.GPSInfo] = {1: "S", 2: (33.0, 30.0, 0.0), 3: "E", 4: (151.0, 15.0, 0.0)}
    lines = describe(documents.picture_bytes(Image.new("RGB", (128, 64)), kind, exif=exif.tobytes())).splitlines()
    assert lines[1] == "Size: 64 x 128 pixels"
    assert lines[3:] == ["Taken: 2026-02-01 09:30:00", "Camera: Acme", "Place: -33.50000, 151.25000"]
