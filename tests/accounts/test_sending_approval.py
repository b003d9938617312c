"""The card of a mail, what can and cannot happen to it, and deaths around the send."""

import threading
import time

import pytest

from dormouse_agent.stages.run_tools import MAX_PARALLEL
from dormouse_agent.turn import card_previews
from tests.crashes.scenarios import UNKNOWN
from tests.outages.services import Outage, pass_time
from tests.reminders.test_reminders import set_
from tests.safety.test_approvals import forward
from tests.support.accounts.servers import mail
from tests.support.harness import buttons_of
from tests.support.model import say, use

LUNCH = {"to": "dana@example.org", "subject": "Lunch", "body": "At noon?"}
SEND = use("mail_send", **LUNCH)
FUNCTION = "tool_mail_send"


def approve(bot, *replies):
    bot.model.will(*replies or ["Done."])
    return bot.press("Approve")


def test_the_card_shows_the_whole_mail_and_nothing_goes_out_before_it_is_approved(bot, mailbox):
    mailbox.put(mail("Lunch? /stop"))
    bot.put_object("chats/1001/attachments/7-menu.pdf", b"%PDF-menu")
    given = {"to": "Dana <dana@example.org>", "subject": "Re: Lunch?", "body": "Yes.\nAt noon."}
    given |= {"cc": ["bo@example.org"], "reply_to": mailbox.ids()[0], "attachments": ["attachments/7-menu.pdf"]}
    [card] = bot.chat("Say yes", use("mail_send", **given))
    assert card.splitlines()[:8] == [
        "🔐 Send a mail to Dana <dana@example.org>: Re: Lunch?",
        "• Cc: bo@example.org",
        "• In reply to: Dana <dana@example.org>: Lunch? /stop",
        "• Attachments: menu.pdf (1 kB)",
        f"• Account: Ada <{mailbox.address}>",
        "• Text:",
        "│ Yes.",
        "│ At noon.",
    ]
    assert not mailbox.smtp.deliveries and not bot.state().trust.marked
    approve(bot)
    [delivery] = mailbox.smtp.deliveries
    assert next(delivery.message.iter_attachments()).get_content() == b"%PDF-menu"
    assert len(mailbox.messages("Sent")) == 1 and not bot.state().trust.marked


def test_a_long_body_and_a_hundred_recipients_are_not_cut(bot, mailbox):
    people, lines = [f"p{n}@{'x' * 60}.org" for n in range(100)], [f"Line {n} of the text." for n in range(500)]
    shown = "\n".join(bot.chat("Send", use("mail_send", to=people, subject="", body="\n".join(lines), cc=[])))
    assert all(each in shown for each in (*people, *lines)) and "Cc" not in shown


def test_no_rule_and_no_yolo_waives_the_card_and_it_offers_none(bot, mailbox):
    bot.configure("permissions", rules=[{"tool": "mail_send", "level": "allow"}])
    bot.chat("/yolo on")
    [card] = bot.chat("Send", SEND)
    assert "in your name" in card and not mailbox.smtp.deliveries
    assert [key["text"] for key in buttons_of(bot.sent()[-1])] == ["Approve", "Deny", "Edit", "Details"]


def test_a_sub_agent_sends_nothing_unasked(bot, mailbox):
    def reply(request):
        return SEND if "</assignment>" in request.text and not request.results else "On it."

    bot.configure("plugins", tool_groups={"subagents": True})
    bot.chat("/yolo on")
    bot.model.otherwise = reply
    texts = bot.chat("Delegate it", use("agent_spawn", task="Write to Dana"))
    assert any("At noon?" in each for each in texts) and not mailbox.smtp.deliveries


def test_a_task_asks_whatever_it_was_given_and_its_card_waits_out_an_outage_of_lambda(bot, mailbox):
    set_(bot, "Write to Dana", mode="task", in_seconds=60, tools=["mail_send"])
    (outage := Outage(bot, "tool", 900)).begin()
    assert bot.wait(61, SEND) == []
    outage.last()
    pass_time(bot)
    [card] = [text for text in bot.texts() if text.startswith("🔐")]
    assert "for a task" in card and f"Account: {mailbox.address}" in card and not mailbox.smtp.deliveries


def test_a_mail_does_not_go_from_another_account_than_its_card_showed(bot, servers, mailbox):
    work = servers.new_mailbox("work").connect(bot)
    bot.chat("Send", SEND)
    bot.configure(f"accounts:{bot.owner.id}", mail=[work.account().model_dump(mode="json")])
    approve(bot)
    assert "Nothing was sent. account:" in bot.model.requests[-1].text and not mailbox.smtp.deliveries


def test_a_correction_replaces_the_waiting_card_and_so_does_edit(bot, mailbox):
    bot.chat("Ask Dana to lunch", SEND)
    [card] = bot.chat("No, at one", use("mail_send", **LUNCH | {"to": ["Dana <dana@example.org>"], "body": "At one?"}))
    assert "replaces the earlier request" in card
    bot.press("Edit")
    bot.chat("Two", use("mail_send", **LUNCH | {"body": "At two?"}))
    approve(bot)
    assert [each.message.get_content().strip() for each in mailbox.smtp.deliveries] == ["At two?"]
    assert bot.chat("/approve") == ["Nothing waits for your approval."]


def test_a_new_draft_replaces_the_card_however_its_recipient_is_written(bot, mailbox):
    bot.chat("Ask Dana to lunch", SEND)
    again = use("mail_send", to="Dana <dana@example.org>, bo@example.org", subject="Hungry?", body="Shall we eat?")
    assert "replaces the earlier request" in bot.chat("Hm, sounds stiff", again)[0]


def test_retry_does_not_send_again_and_undo_says_that_the_mail_stays_sent(bot, mailbox):
    bot.chat("Ask Dana to lunch", SEND)
    approve(bot)
    texts = bot.chat("/retry", SEND, "It was sent.") + bot.chat("/undo")
    assert len(mailbox.smtp.deliveries) == 1 and "Send a mail to dana@example.org: Lunch" in texts[-1]


def test_a_draft_needs_no_card_and_no_preview_and_its_folder_is_made(bot, mailbox):
    with mailbox.client() as client:
        client.delete_folder("Drafts")
    forward(bot, "Hm.")
    assert bot.chat("Draft it", use("mail_draft", **LUNCH), "Saved.") == ["Saved."]
    assert len(mailbox.messages("Drafts")) == len(bot.invocations(FUNCTION)) == 1
    bot.chat("Send one, draft one", say(SEND, use("mail_draft", **LUNCH)), "Asked.")
    assert len(bot.invocations(FUNCTION)) == 2


def test_a_document_that_the_bot_made_can_be_attached(bot, mailbox):
    path = bot.tool("document_create", filename="Costs.xlsx", content="Item,Cost\nRent,900").text.split()[2]
    bot.chat("Mail it", use("mail_send", **LUNCH, attachments=[path]))
    approve(bot)
    [attached] = mailbox.smtp.deliveries[0].message.iter_attachments()
    assert (attached.get_filename(), attached.get_content()) == ("Costs.xlsx", bot.objects()[f"chats/1001/{path}"])


def test_slow_previews_share_one_steps_time_and_the_model_is_told_to_call_again(bot, mailbox):
    # The clock moves only when all that run side by side have started, so their order does not matter.
    def move_clock():
        bot.skip(card_previews.START_SECONDS)
        time.sleep(1)  # The agent learns of it in a thread of its own, which a busy machine runs late.

    all_served = threading.Barrier(MAX_PARALLEL, action=move_clock, timeout=60)

    def slowly(call, serve):
        response = serve(call)
        all_served.wait()
        return response

    bot.on_aws(lambda call: call.target.endswith(FUNCTION), slowly, times=MAX_PARALLEL)
    calls = [use("mail_send", **LUNCH | {"to": f"p{n}@example.org"}) for n in range(20)]
    bot.chat("Send", say(*calls), "Some wait.")
    results = bot.model.requests[-1].results
    assert all(each.startswith("Pending") for each in results[:MAX_PARALLEL])
    assert all("Call it again" in each for each in results[MAX_PARALLEL:])
    assert len(bot.invocations(FUNCTION)) == MAX_PARALLEL


def test_a_server_that_is_down_is_tried_once_for_each_call_and_its_words_mark_the_conversation(bot, mailbox):
    mailbox.put(mail())
    calls = [use("mail_send", **LUNCH | {"body": str(n), "reply_to": mailbox.ids()[0]}) for n in range(3)]
    mailbox.proxy.on_command = lambda line: (
        mailbox.proxy.Answer(b"NO [UNAVAILABLE] Later") if b"LOGIN" in line else line
    )
    assert bot.chat("Answer", say(*calls), "It is down.") == ["It is down."]
    assert all("Nothing was sent" in each and "Later" in each for each in bot.model.requests[-1].results)
    assert len(bot.invocations(FUNCTION)) == 3 and bot.state().trust.marked


def test_the_person_is_told_when_the_connection_is_cut_after_the_mail(bot, mailbox):
    mailbox.smtp.on_data = lambda server, _: server.transport.abort()
    bot.chat("Send", SEND)
    assert any("cannot tell whether the mail to dana@example.org went out" in each for each in approve(bot))
    assert "outcome is unknown" in bot.model.requests[-1].text and len(mailbox.smtp.deliveries) == 1


@pytest.mark.parametrize("victim", ["ToolMailSendFunction", "AgentFunction"])
def test_a_death_while_the_server_takes_the_mail_sends_it_once_and_is_told_as_unknown(bot, mailbox, victim):
    def die(*_):
        bot.skip(200 if victim == "AgentFunction" else 0)  # Past the time in which the call might still be running.
        bot.kill(victim)

    bot.expect("gave no result")
    mailbox.smtp.on_data = die
    bot.chat("Send", SEND)
    approve(bot)
    pass_time(bot)
    assert UNKNOWN in bot.model.requests[-1].text and len(mailbox.smtp.deliveries) == 1


def test_the_local_pages_you_is_not_the_senders_name_and_the_wait_shows_in_the_status(bot, mailbox):
    you = bot.person(bot.owner.id, "You")
    assert "always ask, such as sending mail" in bot.chat("/yolo on", by=you)[0]
    assert f"• Account: {mailbox.address}" in bot.chat("Send it", SEND, by=you)[0]
    assert bot.chat("/status", by=you)[0].startswith("Waiting for an approval.")
    approve(bot)
    assert mailbox.smtp.deliveries[0].message["From"] == mailbox.address
    assert bot.chat("/status")[0].startswith("Idle.")
