"""Searching and updating mail, on a server that cannot sort and flags no folder."""

from tests.support.accounts.servers import mail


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
