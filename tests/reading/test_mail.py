"""Mails, mailboxes and pages that were saved as one file."""

import base64
from email.message import EmailMessage

import pytest

from dormouse.reading import file_types, reader
from dormouse.reading.mail import mail
from dormouse.tools.wire import ToolError

HEADERS = "From: Ada <ada@a.example>\nDate: Tue, 3 Mar 2026 09:00:00 -0500\nSubject: Tea\n"
RUSSIAN = "Завтра встреча в десять часов, не опаздывайте."
SEPARATOR = b"From ada@a.example Tue Mar  3 09:00:00 2026\n"


def raw(body, kind="text/plain; charset=utf-8", encoding="base64"):
    content = base64.encodebytes(body) if encoding == "base64" else body
    return f"{HEADERS}Content-Type: {kind}\nContent-Transfer-Encoding: {encoding}\n\n".encode() + content


def message(text="Hello", **attachments):
    built = EmailMessage()
    built["Subject"] = "Tea"
    built.set_content(text)
    for name, content in attachments.items():
        built.add_attachment(content, "application", "pdf", filename=f"{name}.pdf")
    return built


def body_of(data):
    return mail.text_of(data).partition("\n\n")[2]


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.decode().encode("utf-8-sig"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: b"\n" + data,
        lambda data: SEPARATOR + data,
        lambda data: b"%d      \n%s<?xml version='1.0'?><plist/>" % (len(data), data),
    ],
)
def test_a_base64_mail_however_it_was_saved(saved):
    assert reader.read(saved(raw("Grüße".encode()))).text.endswith(f"]\n{HEADERS}\nGrüße")


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("koi8-r", "koi8-r"), ("iso-8859-1", "utf-8"), ("us-ascii", "cp1251"), ("x-odd", "cp1251")],
)
def test_a_charset_that_is_right_unknown_or_overruled_by_valid_unicode(label, encoding):
    assert body_of(raw(RUSSIAN.encode(encoding), f"text/plain; charset={label}")) == RUSSIAN


def test_bytes_that_the_declared_charset_lacks_are_shown_as_unreadable():
    assert body_of(raw("Grüße".encode("cp1252"))) == "Gr\ufffd\ufffde"


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (b"SGVsbG8=\nIHRoZXJl\n", "Hello there"),
        (b"SGVsbA==byE=\n", "Hello!"),
        (b"SGVsbG8=\n-- \nSent to the list\n", "Hello\n-- \nSent to the list"),
        (b"SGVs \nbG8", "Hello"),
    ],
)
def test_base64_is_read_past_its_padding(written, text):
    assert body_of(raw(b"") + written) == text


def test_an_invitation_is_given_in_the_zone_of_whoever_asks():
    event = b"BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20260303T140000Z\nSUMMARY:Tea\nEND:VEVENT\nEND:VCALENDAR\n"
    invitation = raw(event, "text/calendar")
    for data in (invitation, (SEPARATOR + invitation) * 2):
        assert "14:00 UTC = Tue 2026-03-03 23:00 Asia/Tokyo" in reader.read(data, zone="Asia/Tokyo").text


def test_an_invitation_may_be_folded_within_a_character():
    event = b"BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Caf\xc3\r\n \xa9\nEND:VEVENT\nEND:VCALENDAR\n"
    assert "[Event] Café" in body_of(raw(event, "text/calendar; charset=utf-8"))


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (raw(b"=805 a=\nb=3D", "text/plain; charset=iso-8859-1", "Quoted-Printable "), "€5 ab="),
        (raw("会議です".encode("iso2022_jp"), "text/plain; charset=ISO-2022-JP", "7bit"), "会議です"),
        (raw("Grüße".encode("utf-16"), "text/plain; charset=utf-16"), "Grüße"),
        (raw(b"> a \n> b\nc \nd\n >5\n-- \nAda", "text/plain; format=flowed"), "> a b\nc d\n>5\n-- \nAda"),
        (raw(b"12 \n34", "text/plain; format=Flowed; delsp=yes"), "1234"),
        (raw(b"<s>20</s> 19<sup>99</sup><img src=http://a.example/ width=1>", "text/html"), "[struck: 20] 19^99"),
        (raw(b"Hello", "multipart/mixed"), "Hello"),
        (raw(b"", "text/plain"), "[The message has no text.]"),
        (raw(raw(b"Hi"), "message/rfc822"), f"[Enclosed message]\n{HEADERS}\nHi\n[End of the enclosed message]"),
    ],
)
def test_bodies(data, text):
    assert body_of(data) == text


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        (b"Re: =?utf-8?q?Gr=C3?=\n =?UTF-8?b?vMOfZQ==?= C:\\u0041", "Re: Grüße C:\\u0041"),
        ("Grüße Åsa à".encode(), "Grüße Åsa à"),
        ("Да".encode("koi8-r"), "Да"),
        (b"=?utf-8?q?a=0AFrom:_b?=", "a From: b"),
        (b"=?utf-8?b?A?=", "=?utf-8?b?A?="),
    ],
)
def test_headers(subject, text):
    data = b"Subject: %s\nContent-Type: text/plain; charset=koi8-r\n\nHi" % subject
    assert mail.text_of(data) == f"Subject: {text}\n\nHi"


def test_one_damaged_letter_does_not_overrule_the_charset():
    assert body_of(raw(RUSSIAN.encode() + b"\xd1")) == f"{RUSSIAN}\ufffd"


def test_neither_form_of_a_message_hides_the_other():
    built = message("Your program cannot show HTML, so please open this message in a browser.")
    built.add_alternative("<p>Code 1234", "html")
    assert body_of(bytes(built)).startswith("Code 1234\n\n[The message's plain form says:]\nYour program")
    built = message("Now 20 15")
    built.add_alternative("Now <s>20</s> 15", "html")
    built.add_alternative("BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Dentist\nEND:VEVENT\nEND:VCALENDAR", "calendar")
    text, _, invitation = body_of(bytes(built)).partition("\n\n[Calendar entry]\n")
    assert text == "Now [struck: 20] 15"
    assert "Dentist" in invitation


def test_attachments_are_listed_and_opened_also_those_of_a_forwarded_message():
    built = message(Rechnung_März=b"first", same=b"second")
    built.add_attachment(message("Inside", same=b"third"))
    text = mail.text_of(data := bytes(built))
    assert 'Attachment: member="Rechnung_März.pdf" (application/pdf, 5 bytes)' in text
    assert '[Enclosed message]\nSubject: Tea\nAttachment: same.pdf, member="3" (application/pdf, 5 bytes)\n\nIn' in text
    assert [mail.member(data, name) for name in ("Rechnung_März.pdf", "2", "3")] == [b"first", b"second", b"third"]
    with pytest.raises(ToolError, match="there is no"):
        mail.member(data, "other.pdf")
    assert "may be cut short" in mail.text_of(data[:-60])


def test_a_mailbox():
    first = raw(b"Hi\n\nFrom here on\nNote: a\n>From Ada\n\n", encoding="7bit")
    data = SEPARATOR + first + SEPARATOR + bytes(message(bill=b"42"))
    assert "Messages: 2" in (text := reader.read(data).text)
    assert "From here on\nNote: a\nFrom Ada\n\n[Message 2]" in text
    assert 'member="2 > bill.pdf"' in (second := reader.read(data, "2").text)
    assert "Ada" not in second
    assert mail.member(mail.member(data, "2"), "bill.pdf") == b"42"
    with pytest.raises(ToolError, match="number of a message"):
        mail.member(data, "bill.pdf")


def test_a_page_that_was_saved_as_one_file():
    built = EmailMessage()
    built.set_content("<a class=a href=b>20</a>", "html", headers=["Content-Location: http://a.example/"])
    built.add_related(".a{text-decoration:line-through}", "css")
    assert reader.read(bytes(built)).text.endswith("[[struck: 20]](http://a.example/b)")


def test_what_cannot_be_read_is_said():
    assert "encrypted" in body_of(raw(b"0", "application/pkcs7-mime; smime-type=enveloped-data"))
    assert mail.text_of(b"Content-Type: message/rfc822\n\n" * 2000) == mail.TOO_DEEP
    assert mail.text_of(raw(b"Hi", "text/plain; name*=a; name*0=b")) == mail.DAMAGED


def test_the_source_has_every_header():
    assert "Received: from a.example" in reader.read(b"Received: from a.example\n" + raw(b"Hi"), "source").text


@pytest.mark.parametrize(
    "text",
    [
        "From here on we meet at 9:30\nPlace: home",
        "From: Ada\nTo: Sam\nSubject: Tea\n\nMIME-Version: 1.0 is a header",
        "Subject: Stock\nReceived: from Sam, 3 boxes\n",
        "HTTP/1.1 200 OK\nMIME-Version: 1.0\n",
    ],
)
def test_a_text_that_only_starts_like_a_mail_is_text(text):
    assert file_types.reader_of(text.encode()) is None
