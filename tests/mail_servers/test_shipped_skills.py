"""The morning brief and inbox triage, with a model that follows their steps."""

from datetime import timedelta

from dormouse import clock
from tests.support.accounts.meetings import meeting, next_hour
from tests.support.accounts.servers import mail
from tests.support.model import say, use

BRIEF = "Write my morning brief with the skill morning-brief."


def gather():
    since = f"{clock.utc_now() - timedelta(days=3):%Y-%m-%d}"
    return say(
        use("calendar_events", since="today", until="today"), use("mail_search", since=since), use("reminder_list")
    )


def results(request):
    return "\n".join(request.results)


def loaded(request):
    return {tool["name"] for tool in request["tools"] if not tool.get("defer_loading")}


def test_the_brief_gathers_events_mail_and_reminders_with_no_approval_in_a_chat_and_as_a_task(bot, mailbox, calendar):
    calendar.put(meeting("Review", next_hour(bot)))
    mailbox.put(mail("The lease"), received=clock.utc_now())
    bot.tool("reminder_set", text="Call Mum", in_seconds=20_000)
    bot.chat("Every day", use("reminder_set", text=BRIEF, mode="task", cron_expr="30 * * * *"), say())
    [in_task] = bot.wait(1600, gather(), results)
    first = bot.model.requests[-2]
    assert "# Morning brief" in first.text
    assert loaded(first) >= {"calendar_events", "mail_search", "mail_read", "reminder_list"}
    [in_chat] = bot.chat("What needs my attention?", use("skill_read", name="morning-brief"), gather(), results)
    assert all(words in text for text in (in_task, in_chat) for words in ("Review", "The lease", "Call Mum"))


def test_triage_archives_with_one_card_in_a_chat_and_as_a_task(bot, mailbox):
    mailbox.put(mail("The lease"), *(mail(f"Offer {number}") for number in range(4)))
    lease, *offers = mailbox.ids()
    draft = use("mail_draft", to=["dana@example.org"], subject="Re: The lease", body="Yes.", reply_to=lease)
    steps = use("skill_read", name="inbox-triage"), use("mail_search"), use("mail_read", id=lease), draft
    [card] = bot.chat("Clear up my inbox", *steps, use("mail_update", ids=offers[:2], action="archive"))
    assert "Offer 1" in card
    bot.model.will("Done.")
    bot.press("Approve")
    bot.tool(
        "reminder_set", text="Go through my inbox with the skill inbox-triage, and archive.", mode="task", in_seconds=60
    )
    [card] = bot.wait(70, use("mail_search"), use("mail_update", ids=offers[2:], action="archive"))
    assert "# Inbox triage" in bot.model.requests[-1].text
    assert loaded(bot.model.requests[-1]) >= {"mail_search", "mail_read", "mail_update"}
    bot.model.will("Done.")
    bot.press("Approve")
    assert (mailbox.ids(), len(mailbox.ids("Drafts")), mailbox.smtp.deliveries) == ([lease], 1, [])


def test_each_skill_is_listed_only_with_an_account_that_it_can_use_and_an_owners_own_always(bot, servers):
    def index():
        bot.chat("Hello", "Hello.")
        return bot.model.requests[-1]["system"][0]["text"].partition("# Skills")[2]

    servers.new_calendar().connect(bot)
    assert ("morning-brief" in index(), "inbox-triage" in index()) == (True, False)
    written = bot.tool(
        "skill_write", name="inbox-triage", content="---\nname: inbox-triage\ndescription: My way.\n---\nSo."
    )
    assert "- inbox-triage: My way." in index(), written.text
