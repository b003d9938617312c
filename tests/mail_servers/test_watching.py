"""A task whose check is `mail_search` calls the model only for new mail."""

import re
from datetime import UTC, datetime, timedelta

from dormouse_agent.checks import new_mail
from tests.reminders.test_checks import change_shown
from tests.reminders.test_reminders import set_, stored
from tests.reminders.test_tasks import next_run
from tests.support.accounts.listings import refuse, subjects
from tests.support.accounts.servers import mail

LAST_WEEK = datetime.now(UTC) - timedelta(7)


def watch(bot, **arguments):
    bot.skip_to_morning()
    check = {"tool": "mail_search", "arguments": arguments}
    set_(bot, "Tell me of new mail", mode="task", cron_expr="0 * * * *", check=check)


def test_only_new_matching_mail_calls_the_model(bot, mailbox):
    mailbox.put(mail("Old"))
    watch(bot, sender="dana")
    mailbox.put(mail("Other", sender="bo@example.org"))
    mailbox.put(mail("Re: Old"), folder="Gesendet")
    assert next_run(bot) == [] and not bot.model.requests

    mailbox.put(mail("New"), mail("482913 is your verification code"))
    assert next_run(bot, "Dana wrote.") == ["Dana wrote."]
    shown = change_shown(bot)
    assert shown.startswith("New mails: 2.") and f"\n{mailbox.ids()[2]} | " in shown and "482913" not in shown
    bot.tool("mail_update", ids=mailbox.ids(), action="archive")
    assert next_run(bot) == [] and len(bot.model.requests) == 1


def test_mail_that_is_read_moved_or_brought_back_is_not_new(bot, mailbox):
    mailbox.put(*(mail(f"Old {number}") for number in range(25)), received=LAST_WEEK)
    mailbox.put(mail("Filed long ago"), folder="Ablage", received=LAST_WEEK)
    mailbox.put(mail("Just trashed"), folder="Papierkorb")
    mailbox.put(mail("Just read"), flags=["\\Seen"])
    watch(bot, unread=True)
    ids = mailbox.ids()
    bot.tool("mail_update", ids=ids[-1:], action="mark_unread")
    bot.tool("mail_update", ids=ids[5:15], action="mark_read")
    bot.tool("mail_update", ids=ids[15:25], action="trash")
    bot.tool("mail_update", ids=[*mailbox.ids("archive"), mailbox.ids("trash")[0]], action="move", folder="inbox")
    assert next_run(bot) == [] and not bot.model.requests


def test_mail_that_appears_with_an_old_time_of_arrival_is_new_once(bot, mailbox):
    mailbox.put(mail("Old"), received=LAST_WEEK)
    watch(bot)
    bot.tool("mail_update", ids=mailbox.ids(), action="archive")
    mailbox.put(mail("Late", Date=LAST_WEEK), received=LAST_WEEK)
    assert next_run(bot, "Late.") == ["Late."] and subjects(change_shown(bot)) == ["Late"]
    assert next_run(bot) == [] and len(bot.model.requests) == 1


def test_an_outage_is_a_failed_check_and_more_than_a_page_after_it_is_all_reported(bot, servers, mailbox):
    servers.new_mailbox("work").connect(bot).put(mail("Old at work"))
    mailbox.put(mail("Old"))
    watch(bot)
    refuse(mailbox, b"LOGIN", b"NO [UNAVAILABLE] Later")
    mailbox.put(*(mail(f"New {number}") for number in range(30)))
    assert next_run(bot) == [] and stored(bot, 1)["checked"]["failures"] == 1
    refuse(mailbox, b"nothing")
    assert next_run(bot, "Thirty.") == ["Thirty."]
    assert subjects(change_shown(bot)) == [f"New {number}" for number in range(29, -1, -1)]


def test_a_full_list_of_new_mail_says_that_there_may_be_more():
    old, new = "[Mail watch since 100. Known: ]", "[Mail watch since 200. Known: ]\n150 a one\n140 b advert"
    assert new_mail.difference(old, new, lambda line: "advert" in line).splitlines()[1:] == ["one"]
    assert re.match("New mails: 2, and perhaps more", new_mail.difference(old, new + new_mail.IS_CUT, lambda _: False))
