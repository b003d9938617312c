"""What mail_send and mail_draft hand to real servers, and what they say when those refuse or fail."""

import email.header
from contextlib import closing

import pytest

from dormouse.accounts.record import Server
from dormouse.identity import Caller, Conversation, Role
from dormouse.tools.wire import CallContext, Invocation, ToolResult
from tests.support.accounts import tls
from tests.support.accounts.imap_proxy import ImapProxy
from tests.support.accounts.servers import mail
from tests.support.accounts.smtp_server import SmtpServer
from tests.support.model import say, use

LUNCH = {"to": "dana@example.org", "subject": "Lunch", "body": "At noon?"}


def send(bot, **changes):
    return bot.tool("mail_send", **LUNCH | changes)


def run_with_id(bot, tool, call_id):
    """Invokes the function as the agent does, so that a test can repeat one call."""
    caller = Caller(user_id=bot.owner.id, name="Ada", role=Role.OWNER)
    context = CallContext(call_id=call_id, conversation=Conversation(chat_id=bot.owner.id), caller=caller)
    event = Invocation(tool=tool, arguments=LUNCH, context=context, start_by=2**40, overflow_url="")
    return ToolResult.model_validate_json(bot.invoke("tool_mail_send", event.model_dump()).payload)


def refusing(mailbox, command):
    answer = ImapProxy.Answer(b"NO [OVERQUOTA] Full")
    mailbox.proxy.on_command = lambda line: answer if line.split()[1].upper() == command else line


def test_a_mail_arrives_as_given_and_has_exactly_one_copy_in_sent(bot, mailbox):
    bot.put_object("chats/1001/attachments/7-Bericht_März.pdf", data := bytes(range(256)))
    bot.put_object("chats/1001/exports/1/costs.csv", b"a,b\n=1+1,2\n")
    body = "Grüße\n.\n..two\nFrom here \n" + "long " * 400 + "\n"
    result = send(
        bot,
        to='"Müller, Jörg" <joerg@straße.example>; bo@example.org',
        cc=["BO@example.org", "李雷 <li@example.org>"],
        subject="Größe " * 30 + "✓",
        body=body,
        attachments=["attachments/7-Bericht_März.pdf", "exports/1/costs.csv"],
    )
    [delivery], [copy] = mailbox.smtp.deliveries, mailbox.messages("Gesendet")
    message = delivery.message
    assert delivery.recipients == ["joerg@xn--strae-oqa.example", "bo@example.org", "li@example.org"]
    assert delivery.data.isascii() and delivery.sender == message["From"].addresses[0].addr_spec == mailbox.address
    names = [each.display_name for header in ("To", "Cc") for each in message[header].addresses]
    assert names == ["Müller, Jörg", "", "李雷"] and message["Subject"] == "Größe " * 30 + "✓"
    assert message.get_body().get_content().replace("\r\n", "\n") == body
    report, costs = message.iter_attachments()
    assert (report.get_filename(), report.get_content_type()) == ("Bericht_März.pdf", "application/pdf")
    assert report.get_content() == data and "'=1+1" in costs.get_content() and "apostrophe" in result.text
    assert copy["Message-ID"] == message["Message-ID"] and copy.flags == {"\\Seen"}
    assert not result.outside and message["Message-ID"] in result.text


def test_a_reply_has_in_reply_to_and_references_and_goes_from_the_account_that_got_the_mail(bot, servers, mailbox):
    work = servers.new_mailbox("work").connect(bot)
    work.put(mail(Message_ID="<c@example.org>", References="<a@example.org> <b@example.org>"))
    assert not send(bot, reply_to=work.ids()[0]).is_error
    [delivery] = work.smtp.deliveries
    assert delivery.sender == work.address and delivery.message["In-Reply-To"] == "<c@example.org>"
    assert delivery.message["References"].split() == ["<a@example.org>", "<b@example.org>", "<c@example.org>"]
    assert work.messages()[0].flags == {"\\Answered"} and not mailbox.messages("Gesendet")


def test_header_values_stay_text(bot, mailbox):
    word = "=?utf-8?q?x=0D=0ABcc:_eve?="
    mailbox.put(f"Message-ID: bare@example.org\r\nReferences: <{word}>\r\n Bcc: eve@example.org\r\n\r\nHi".encode())
    send(bot, to=f"{word} <dana@example.org>", subject=f"{word}\r\nBcc: eve@example.org", reply_to=mailbox.ids()[0])
    [delivery] = mailbox.smtp.deliveries
    message = delivery.message
    assert delivery.recipients == ["dana@example.org"] and "Bcc" not in message
    assert message["Subject"] == f"{word} Bcc: eve@example.org"
    assert email.header.decode_header(dict(message.raw_items())["To"])[0][0].decode() == word
    assert message["References"] == message["In-Reply-To"] == "<bare@example.org>"


def test_what_cannot_work_is_refused_before_any_card(bot, mailbox):
    mailbox.put(mail())
    bot.put_object("chats/77/attachments/1-theirs.txt", b"x")
    bot.put_object("chats/1001/attachments/1-a.txt.bak", b"x")
    wrong = [
        ({"to": "Dana"}, "to: Dana is no mail address"),
        ({"to": []}, "at least one"),
        ({"cc": "a@example.org\r\nRCPT TO:<eve@example.org>"}, "control character"),
        ({"to": [f"p{n}@example.org" for n in range(101)]}, "100 recipients"),
        ({"reply_to": "dana@example.org"}, "not for an address"),
        ({"attachments": ["attachments/1-a.txt"]}, "has no file"),
        ({"attachments": ["chats/77/attachments/1-theirs.txt"]}, "attachments:"),
        ({"account": "other@example.org"}, "there is no account"),
        ({"body": "x" * 50_001}, "body"),
        ({"reply_to": mailbox.ids()[0] + "9"}, "moved or deleted"),
    ]
    assert bot.chat("Send", say(*(use("mail_send", **LUNCH | each) for each, _ in wrong)), "No.") == ["No."]
    for result, (_, words) in zip(bot.model.requests[-1].results, wrong, strict=True):
        assert words in result


def test_the_servers_size_and_lack_of_smtputf8_are_found_before_any_card(bot, servers):
    bot.put_object("chats/1001/attachments/1-a.bin", bytes(90_000))
    calls = [use("mail_send", **LUNCH | each) for each in ({"attachments": "attachments/1-a.bin"}, {"to": "jö@a.org"})]
    with closing(SmtpServer(max_bytes=100_000, smtputf8=False)) as smtp:
        servers.new_mailbox().connect(bot, smtp=Server(host=tls.HOST, port=smtp.port))
        assert bot.chat("Send", say(*calls), "No.") == ["No."]
    too_large, not_ascii = bot.model.requests[-1].results
    assert "takes 100 kB at most" in too_large and "only addresses with ASCII" in not_ascii


def test_an_international_address_is_sent_to_where_the_server_has_smtputf8(bot, mailbox):
    refusing(mailbox, b"APPEND")
    result = send(bot, to="jörg@example.org")
    assert mailbox.smtp.deliveries[0].recipients == ["jörg@example.org"]
    # A failure to save the copy is no failure to send.
    assert not result.is_error and "It went out" in result.text and "Full" in result.text


def test_nobody_gets_a_mail_of_which_one_recipient_is_refused(bot, mailbox):
    mailbox.smtp.unknown_recipients.add("typo@example.org")
    result = send(bot, cc="typo@example.org")
    assert result.text.startswith("Nothing was sent.") and "typo@example.org (“550 5.1.1 No such user”)" in result.text
    assert not mailbox.smtp.deliveries and not mailbox.messages("Gesendet")


@pytest.mark.parametrize("answer", ["451 4.7.1 Greylisted", "554 5.7.1 Spam"])
def test_a_refusal_is_quoted(bot, mailbox, answer):
    mailbox.smtp.on_data = lambda *_: answer
    result = send(bot)
    assert result.text.startswith("Nothing was sent.") and answer in result.text and not mailbox.messages("Gesendet")


def test_a_server_that_is_down_means_that_nothing_was_sent(bot, servers):
    with closing(SmtpServer()) as smtp:
        servers.new_mailbox().connect(bot, smtp=Server(host=tls.HOST, port=smtp.port))
    assert send(bot).text.startswith(f"Nothing was sent. {tls.HOST}:{smtp.port} does not accept a connection")


def test_no_second_copy_is_saved_where_the_provider_saves_one(bot, mailbox):
    mailbox.smtp.on_data = lambda _, delivery: mailbox.put(delivery.data, folder="Gesendet")
    send(bot)
    assert len(mailbox.messages("Gesendet")) == 1
    mailbox.smtp.on_data = None
    mailbox.proxy.change_capabilities(adding=["X-GM-EXT-1"])
    send(bot)
    assert len(mailbox.smtp.deliveries) == 2 and not any("APPEND" in each for each in mailbox.proxy.commands)


def test_gmail_gets_a_copy_of_what_another_relay_sent(bot, servers):
    mailbox = servers.new_mailbox().connect(bot, provider="gmail")
    mailbox.proxy.change_capabilities(adding=["X-GM-EXT-1"])
    send(bot)
    assert len(mailbox.messages("Gesendet")) == 1


def test_a_copy_that_the_provider_saves_a_moment_later_is_waited_for(bot, mailbox):
    def save_after_the_first_look(line):
        if mailbox.smtp.deliveries and b"SEARCH" in line and looks.append(line) is None and len(looks) == 2:
            mailbox.put(mailbox.smtp.deliveries[0].data, folder="Gesendet")
        return line

    looks, mailbox.proxy.on_command = [], save_after_the_first_look
    send(bot)
    assert len(mailbox.messages("Gesendet")) == 1 and not any("APPEND" in each for each in mailbox.proxy.commands)


def test_one_call_that_runs_twice_sends_one_mail_and_saves_one_draft(bot, mailbox):
    assert "already" in [run_with_id(bot, "mail_send", "a") for _ in range(2)][1].text
    first, again, other = (run_with_id(bot, "mail_draft", each).text for each in "bbc")
    assert first == again != other and mailbox.ids("Entwürfe")[0] in first
    assert [each.flags for each in mailbox.messages("Entwürfe")] == [{"\\Draft", "\\Seen"}] * 2
    assert len(mailbox.smtp.deliveries) == 1
