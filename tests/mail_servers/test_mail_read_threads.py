"""`mail_read` on a real server: threads, large and odd mails, and providers' quirks."""

import random
import re
from datetime import UTC, datetime, timedelta

from dormouse.accounts import imap
from dormouse_tools.mail import ids, threads
from dormouse_tools.mail.mailbox import Mailbox
from tests.support.accounts import tls
from tests.support.accounts.imap_proxy import ImapProxy
from tests.support.accounts.servers import event, mail

START = datetime(2026, 12, 1, 9, tzinfo=UTC)


def reply(number, body=None, *, with_references=True, **more):
    """Returns the mail with this place in a thread, counted from 0."""
    headers = {"Message_ID": f"<t{number}@example.org>", "Date": START + timedelta(hours=number)}
    if number:
        headers["In_Reply_To"] = f"<t{number - 1}@example.org>"
    if number and with_references:
        headers["References"] = " ".join(f"<t{each}@example.org>" for each in range(number))
    return mail("Re: Tea" if number else "Tea", body or f"Text {number}.", **headers | more)


def read(bot, id_, **more):
    result = bot.tool("mail_read", id=id_, **more)
    assert not result.is_error, result.text
    return result.text


def numbers(text):
    return [int(each) for each in re.findall(r"│ Text (\d+)\.", text)]


def test_a_thread_comes_from_three_folders_once_in_order_and_stays_unread(bot, mailbox):
    bot.tool("settings_set", timezone="Asia/Tokyo")
    mailbox.put(reply(3), reply(2, Reply_To="list@example.org"), mail("Tea", "Unrelated"))
    mailbox.put(reply(1), folder="Gesendet")
    mailbox.put(reply(0), reply(2), folder="Ablage")
    text = read(bot, asked := mailbox.ids()[1])
    assert numbers(text) == [0, 1, 2, 3] and "Unrelated" not in text
    assert f"=== Mail 3 of 4, id {asked}, in INBOX, the one you asked for ===" in text
    assert f"id {mailbox.ids('sent')[0]}, in Gesendet" in text and "Reply-To: list@example.org" in text
    assert "Date: Tue 2026-12-01 18:00 Asia/Tokyo" in text
    assert all(not each.flags for each in mailbox.messages())
    assert not re.search(r"(?m)^SELECT|BODY\[|RFC822(?!\.SIZE)", "\n".join(mailbox.proxy.commands))


def test_a_chain_without_references_is_followed_both_ways(bot, mailbox):
    mailbox.put(*(reply(number, with_references=False) for number in (0, 2, 4)))
    mailbox.put(*(reply(number, with_references=False) for number in (1, 3)), folder="Gesendet")
    assert numbers(read(bot, mailbox.ids()[1])) == [0, 1, 2, 3, 4]


def test_a_long_thread_never_loses_the_mail_that_was_asked_for(bot, mailbox):
    mailbox.put(*(reply(number, f"Text {number}.\n{'word ' * 1000}\nEnd {number}.") for number in range(30)))
    text = read(bot, mailbox.ids()[7])
    assert len(numbers(text)) == threads.MAX_SHOWN and {0, 7, 29} <= set(numbers(text)) and len(text) < 40_000
    assert re.findall(r"End (\d+)", text) == ["7"] and "10 more mails" in text


def test_gmail_is_asked_for_its_own_thread(bot, mailbox):
    mailbox.put(mail("Tea", "Text 0.", Date=START), mail("Re: Tea", "Text 1.", Date=START + timedelta(hours=1)))
    mailbox.proxy.change_capabilities(adding=["X-GM-EXT-1"])
    with_capability = mailbox.proxy.on_response
    mailbox.proxy.on_response = lambda line: with_capability(line).replace(b"FETCH (", b"FETCH (X-GM-THRID 77 ")
    mailbox.proxy.on_command = lambda line: (
        line.replace(b"X-GM-THRID 77", b"SUBJECT Tea").replace(b"X-GM-THRID", b"UID").replace(b" X-GM-LABELS", b"")
    )
    assert numbers(read(bot, mailbox.ids()[1])) == [0, 1]


def test_a_server_that_searches_no_headers_still_gives_the_mail(bot, mailbox):
    mailbox.put(reply(0), reply(1))
    mailbox.proxy.on_command = lambda line: ImapProxy.Answer(b"NO not here") if b"SEARCH" in line else line
    text = read(bot, mailbox.ids()[1])
    assert numbers(text) == [1] and "may have more mails" in text


def test_an_id_means_the_same_mail_after_a_deletion_or_says_that_it_is_gone(bot, mailbox):
    mailbox.put(mail(body="Text 0."), mail(body="Text 1."))
    first, second = mailbox.ids()
    with mailbox.client() as client:
        client.select_folder("INBOX")
        client.delete_messages([1])
        client.expunge()
    assert numbers(read(bot, second)) == [1]
    assert "was moved or deleted" in bot.tool("mail_read", id=first).text


def test_a_30_mb_mail_shows_its_text_and_names_what_is_too_large(bot, mailbox):
    large = reply(0)
    large.add_attachment(bytes(23_000_000), "video", "mp4", filename="film.mp4")
    large.add_attachment(random.randbytes(900_000), "application", "pdf", filename="plan.pdf")
    mailbox.put(large, reply(1))
    assert "plan.pdf (application/pdf, 900," in (text := read(bot, mailbox.ids()[1])) and "was not fetched" in text
    assert mailbox.proxy.bytes_from_server < 50_000
    text = read(bot, mailbox.ids()[0])
    assert numbers(text) == [0, 1] and "film.mp4 (video/mp4, 21.9 MB) is too large" in text
    assert "/plan.pdf (application/pdf, 900,000 bytes)" in text and mailbox.proxy.bytes_from_server < 1_400_000


def test_30_mb_of_text_shows_its_beginning_and_says_so(bot, mailbox):
    mailbox.put(
        b"Subject: Log\r\n\r\nText 0.\r\n" + b"a line of the log, sixty characters long or thereabouts...\r\n" * 500_000
    )
    text = read(bot, mailbox.ids()[0])
    assert numbers(text) == [0] and "Its text is too large (28.6 MB)" in text
    assert mailbox.proxy.bytes_from_server < 2_100_000


def test_attachments_get_safe_distinct_names_and_attached_mails_are_masked(bot, mailbox):
    inner, outer = mail("Sign in", "Your login code is 771204."), mail(body="See these.")
    outer.add_attachment(bytes(inner), "application", "octet-stream", filename="saved.eml")
    inner.add_attachment(b"inner", "application", "pdf", filename="a.pdf")
    outer.add_attachment(inner)
    outer.add_attachment(mail("Plain", "Only words."))
    for name in ("a.pdf", "../../x.txt", "..", "Счёт за декабрь и ещё очень длинное имя файла.txt"):
        outer.add_attachment(b"outer", "application", "pdf", filename=name)
    mailbox.put(outer)
    text = read(bot, id_ := mailbox.ids()[0])
    names = ["a.pdf", "a-2.pdf", "x.txt", "unnamed.pdf", "Счёт_за_декабрь_и_ещё_очень_длинное_имя_файла.txt"]
    assert re.findall(rf"Attachment: mail/{id_}/(\S+)", text) == names
    assert len([key for key in bot.objects() if "/mail/" in key]) == len(names)
    assert text.count("Your login code is [code hidden") == 2 and "771204" not in text and "│ Only words." in text
    assert "inner" in bot.tool("telegram_read_attachment", path=f"mail/{id_}/a.pdf").text


def test_a_text_file_that_is_attached_inline_is_a_file_too(bot, mailbox):
    message = mail()
    message.add_attachment("Buy tea", filename="notes.txt", disposition="inline")
    mailbox.put(message)
    [path] = re.findall(r"Attachment: (\S+)", read(bot, mailbox.ids()[0]))
    assert "Buy tea" in bot.tool("telegram_read_attachment", path=path).text


def test_when_time_is_short_only_the_mails_neighbours_and_the_newest_are_searched(mailbox, monkeypatch):
    monkeypatch.setattr(threads, "SLICE", 5)
    monkeypatch.setattr(threads, "FAR_SECONDS", 0)
    places = {4: 0, 5: 1, 12: 2, 19: 3}
    mailbox.put(*(reply(places[place]) if place in places else mail() for place in range(20)))
    with imap.session(mailbox.account(), tls.PASSWORD) as client:
        thread = threads.around(Mailbox(mailbox.account(), client), ids.parse(mailbox.ids()[4]))
    assert [each.id.uid for each in thread.members] == [5, 6, 20] and not thread.is_complete


def test_a_mail_that_is_only_a_file(bot, mailbox):
    mailbox.put(b'Subject: Scan\r\nContent-Type: application/pdf; name="=?utf-8?q?M=C3=A4rz.pdf?="\r\n\r\n%PDF')
    text = read(bot, mailbox.ids()[0])
    assert "Subject: Scan" in text and "/März.pdf (application/pdf, 4 bytes)" in text


def test_an_unknown_charset_and_a_broken_invitation_leave_the_rest_readable(bot, mailbox):
    mailbox.put(b"Subject: Hi\r\nContent-Type: text/plain; charset=x-nonsense\r\n\r\n" + "Grüße aus Köln".encode())
    for calendar in (event("DTSTART:whenever", "SUMMARY:Tea"), "no calendar at all", event("DTSTART:20270105T100000Z")):
        message = mail(body="Please come.")
        message.add_attachment(calendar, subtype="calendar", filename="invite.ics")
        mailbox.put(message)
    charset, *invitations = (read(bot, each) for each in mailbox.ids())
    assert "│ Grüße aus Köln" in charset and all("Please come." in each for each in invitations)
    assert ["invitation in this mail is damaged" in each for each in invitations] == [True, True, False]


def test_a_drafts_links_are_not_vouched_for(bot, mailbox):
    for folder in ("INBOX", "Entwürfe"):
        mailbox.put(mail(body="See https://example.com/page"), folder=folder)
    assert "https://example.com/page" in bot.tool("mail_read", id=mailbox.ids()[0]).links
    draft = bot.tool("mail_read", id=mailbox.ids("drafts")[0])
    assert "a draft, not sent" in draft.text and not draft.links


def test_a_large_folder_is_searched_only_as_far_back_as_the_thread_goes(mailbox, monkeypatch):
    monkeypatch.setattr(threads, "SLICE", 2)
    mailbox.put(*(mail() for _ in range(20)), received=START - timedelta(days=30))
    mailbox.put(reply(0), mail(), mail(), mail(), reply(1), received=START)
    asked = ids.parse(mailbox.ids()[-1])
    with imap.session(mailbox.account(), tls.PASSWORD) as client:
        thread = threads.around(Mailbox(mailbox.account(), client), asked)
    assert [each.id.uid for each in thread.members] == [21, 25] and thread.is_complete
    assert sum("HEADER Message-ID" in each for each in mailbox.proxy.commands) == 3
