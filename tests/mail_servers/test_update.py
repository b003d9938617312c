"""`mail_update` moves and marks exactly the mails that it is given, and loses none."""

import re

import pytest

from tests.support.accounts.listings import like_gmail, refuse, search, subjects
from tests.support.accounts.servers import mail
from tests.support.model import use


def update(bot, ids, action, **more):
    return bot.tool("mail_update", ids=ids, action=action, **more)


def held(mailbox, folder="INBOX"):
    return [each["Subject"] for each in mailbox.messages(folder)]


def test_marks_are_set_and_cleared_in_any_spelling(bot, mailbox):
    mailbox.put(mail())
    for action, flags in [
        ("mark read", {"\\Seen"}),
        ("Flag", {"\\Seen", "\\Flagged"}),
        ("mark_as_unread", {"\\Flagged"}),
        ("unflag", set()),
        ("read", {"\\Seen"}),
        ("mark_read", {"\\Seen"}),
    ]:
        assert not update(bot, mailbox.ids(), action).is_error
        assert mailbox.messages()[0].flags == flags


@pytest.mark.parametrize("without", [(), ("MOVE",), ("MOVE", "UIDPLUS")])
def test_trashing_one_mail_spares_another_that_is_flagged_deleted(bot, mailbox, without):
    mailbox.put(mail("Other"), flags=["\\Deleted"])
    mailbox.put(mail("Junk"))
    mailbox.proxy.change_capabilities(without=without)
    ids = mailbox.ids()[1:]
    text = update(bot, ids, "trash").text
    assert held(mailbox) == (["Other", "Junk"] if "UIDPLUS" in without else ["Other"])
    assert ("the originals stay" in text) == ("UIDPLUS" in without)
    assert subjects(search(bot)) == []
    assert update(bot, ids, "trash").text.startswith("Not found")
    assert update(bot, mailbox.ids("trash"), "delete").text.startswith("Already in Papierkorb")
    assert held(mailbox, "Papierkorb") == ["Junk"]
    assert not {"EXPUNGE", "CLOSE"} & set(mailbox.proxy.commands)


def test_a_move_that_broke_off_after_its_copy_makes_no_second(bot, mailbox):
    mailbox.put(mail("Once"))
    mailbox.proxy.change_capabilities(without=["MOVE"])
    refuse(mailbox, b"STORE")
    assert update(bot, mailbox.ids(), "archive").is_error
    refuse(mailbox, b"nothing")
    text = update(bot, mailbox.ids(), "archive").text
    assert (held(mailbox), held(mailbox, "Ablage")) == ([], ["Once"]) and mailbox.ids("archive")[0] in text


def test_each_mail_of_several_folders_and_accounts_gets_its_outcome(bot, servers, mailbox):
    work, down = servers.new_mailbox("work").connect(bot), servers.new_mailbox("down").connect(bot)
    for each in (mailbox, work, down):
        each.put(mail("A"))
    mailbox.put(mail("B"), folder="Werbung")
    refuse(down, b"LOGIN")
    gone = mailbox.ids()[0] + "0"
    text = update(bot, [*down.ids(), *mailbox.ids(), gone, *mailbox.ids("junk"), *work.ids()], "archive").text
    starts = ["Not confirmed", "Moved from INBOX to Ablage (2)", "Not found", "Moved from Werbung to Ablage (1)"]
    assert all(line.startswith(start) for line, start in zip(text.splitlines(), starts, strict=True))
    update(bot, re.findall(r"now ([\w-]+)", text), "move", folder="inbox")
    assert (held(mailbox), held(work), held(down)) == (["A", "B"], ["A"], ["A"])


@pytest.mark.parametrize("action", ["archive", "trash"])
def test_a_missing_archive_or_trash_is_created(bot, mailbox, action):
    mailbox.put(mail("A"))
    mailbox.proxy.on_response = lambda line: b"" if re.match(rb"\* LIST .*(Ablage|Papierkorb)", line) else line
    assert not update(bot, mailbox.ids(), action).is_error
    assert held(mailbox, action.title()) == ["A"]


def test_what_the_server_refuses_or_only_pretends_is_no_success(bot, mailbox):
    mailbox.put(mail("A"))
    for command, answer, action, words in [
        (b"MOVE", b"NO [OVERQUOTA] Full", "archive", "OVERQUOTA"),
        (b"MOVE", b"OK Done", "archive", "Not moved"),
        (b"STORE", b"OK Done", "flag", "Not changed"),
        (b"SELECT", b"OK [READ-ONLY] Done", "flag", "read-only"),
    ]:
        refuse(mailbox, command, answer)
        result = update(bot, mailbox.ids(), action)
        assert result.is_error and words in result.text


def test_on_gmail_archiving_takes_a_mail_out_of_the_inbox(bot, mailbox):
    mailbox.put(mail("A"))
    like_gmail(mailbox)
    assert update(bot, mailbox.ids(), "archive").text.startswith("Moved from INBOX to Ablage")
    in_all_mail = mailbox.ids("Ablage")
    assert update(bot, in_all_mail, "archive").text.startswith("Now out of the inbox")
    assert any(re.search(r"STORE 1 -X-GM-LABELS\S* \(.*Inbox", each) for each in mailbox.proxy.commands)
    assert update(bot, in_all_mail, "move", folder="inbox").text.startswith("Now put in INBOX, and still in Ablage")
    assert update(bot, in_all_mail, "trash").text.startswith("Moved from Ablage to Papierkorb")


def test_archiving_twenty_mails_is_one_card_that_names_each(bot, mailbox):
    mailbox.put(*(mail(f"Offer {number}") for number in range(20)))
    archive = use("mail_update", ids=mailbox.ids(), action="archive")
    [card] = bot.chat("Tidy up", use("tool_search", query="mail search archive"), use("mail_search"), archive)
    assert "Archive 20 mails" in card and mailbox.ids()[0] not in card
    assert all(f"Dana <dana@example.org> · Offer {number} · " in card for number in range(20))
    bot.model.will("Done.")
    bot.press("Approve")
    assert (len(held(mailbox)), len(held(mailbox, "Ablage"))) == (0, 20)
    assert "Ask me to change it back." in "".join(bot.chat("/undo"))


def test_bad_arguments_change_nothing(bot, mailbox):
    mailbox.put(mail("A"))
    [id_] = mailbox.ids()
    for ids, action, more, words in [
        ([id_], "expunge", {}, "action: give archive"),
        ([id_], "move", {}, "folder: give it"),
        ([id_], "move", {"folder": "Nowhere"}, "there is no folder Nowhere"),
        ([id_, "1:*"], "trash", {}, "ids: 1:* is no mail's id"),
        ([id_] * 101, "trash", {}, "ids: it can have 100 items at most"),
    ]:
        result = update(bot, ids, action, **more)
        assert result.is_error and words in result.text
    assert held(mailbox) == ["A"]
