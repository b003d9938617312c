"""Searching and updating mail, on a server that cannot sort and flags no folder."""

import re

from tests.support.accounts.calendar_calls import id_in
from tests.support.accounts.servers import event, mail
from tests.support.model import use


def test_a_mail_is_found_archived_and_found_again(bot, mailbox):
    mailbox.put(mail("Rent", "The landlord writes"), mail("Lunch"))
    rent, lunch = mailbox.ids()
    listed = bot.tool("mail_search").text
    assert listed.startswith("2 mails match.") and listed.index(lunch) < listed.index(rent)

    moved = bot.tool("mail_update", ids=[rent], action="archive").text
    [archived] = mailbox.ids("Archive")
    assert moved == f"Moved from INBOX to Archive (1): {rent} (now {archived})"
    found = bot.tool("mail_search", query="landlord").text
    assert archived in found and "Dana <dana@example.org> | Rent | unread, in Archive" in found


def test_undo_names_mails_and_events_without_their_ids(bot, mailbox, calendar):
    mailbox.put(mail())
    bot.chat("Seen it", use("mail_update", ids=mailbox.ids()[0], action="mark read"), "Done.")
    assert mailbox.messages()[0].flags == {"\\Seen"}
    assert "• Mark 1 mail as read\n" in bot.chat("/undo")[0]

    calendar.put(event("DTSTART:20270105T100000Z", "SUMMARY:Tea"))
    id_ = id_in(bot.tool("calendar_events", since="2027-01-05", until="2027-01-05").text)
    bot.chat("Drop the tea", use("calendar_delete", id=id_))
    bot.model.will("Done.")
    bot.press("Approve")
    [undone] = bot.chat("/undo")
    assert re.search("• Delete the event .?Tea", undone) and id_ not in undone


def test_a_move_to_a_missing_folder_says_that_nothing_moved(bot, mailbox):
    mailbox.put(mail())
    result = bot.tool("mail_update", ids=mailbox.ids(), action="move", folder="Receipts")
    assert result.is_error and result.text.startswith("Not moved. folder: there is no folder Receipts.")
