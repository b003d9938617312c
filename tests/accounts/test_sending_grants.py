"""Sending under the function's real role, with the servers that need only Python."""

from tests.support.accounts.servers import mail
from tests.support.model import use


def test_an_approved_reply_goes_out_with_its_attachment_and_a_draft_is_saved(bot, mailbox):
    mailbox.put(mail("Lunch?"))
    bot.put_object("chats/1001/attachments/7-menu.pdf", b"%PDF-menu")
    given = {
        "to": "Dana <dana@example.org>",
        "subject": "Re: Lunch?",
        "body": "Yes.\nAt noon.",
        "cc": ["bo@example.org"],
    }
    given |= {"reply_to": mailbox.ids()[0], "attachments": ["attachments/7-menu.pdf"]}
    [card] = bot.chat("Say yes", use("mail_send", **given))
    assert "menu.pdf (1 kB)" in card and not mailbox.smtp.deliveries
    bot.model.will("Sent.")
    assert bot.press("Approve")[-1] == "Sent."
    [delivery] = mailbox.smtp.deliveries
    assert next(delivery.message.iter_attachments()).get_content() == b"%PDF-menu"
    assert not bot.tool("mail_draft", **given).is_error
    assert (len(mailbox.messages("Sent")), len(mailbox.messages("Drafts"))) == (1, 1)
