"""A person's mail and calendar reach no group and no other person, not even the bot's owner."""

import json

import pytest

from dormouse import clock
from dormouse.accounts import holders
from tests.support.accounts.servers import mail
from tests.support.dashboard import signed_in
from tests.support.harness import buttons_of, newest_button
from tests.support.model import say, use
from tests.support.samples import MENTION, allowed_group, member

WORD = "biopsy"
SEARCH = use("mail_search")
SEND = use("mail_send", to="doc@example.org", subject="Results", body=f"About the {WORD}")
ASK_TIME = {"tool": "time_now", "level": "require_approval"}


@pytest.fixture
def bo(bot, servers):
    """A member with one mail in a connected mailbox."""
    person = member(bot)
    person.open_chat()
    person.mailbox = servers.new_mailbox("bo").connect(bot, by=person)
    person.mailbox.put(mail(f"Your {WORD}", f"The {WORD} was clear."))
    return person


def press(bot, label, *replies, by):
    bot.model.will(*replies)
    return bot.press(label, by)


def told(bot):
    """Returns the last tool results that the model was given."""
    return json.dumps(bot.model.requests[-1].last)


def test_a_member_alone_sees_and_answers_the_card_for_their_mail(bot, bo):
    api, before = signed_in(bot), len(bot.sent(bot.owner.id))
    [card] = bot.chat("Write to the doctor", SEND, by=bo)
    assert WORD in card and len(bot.sent(bot.owner.id)) == before
    data = newest_button(bot.sent(bo.id), "Approve")[1]["callback_data"]
    assert bot.chat("/approve") == ["Nothing waits for your approval."]
    assert api("GET approvals") == {"waiting": 0, "approvals": []}
    api(f"POST approvals/{data.split()[1]}", 404, choice="once")
    assert not bo.mailbox.smtp.deliveries
    assert WORD in bot.chat("/approve", by=bo)[-1]
    press(bot, "Approve", "Sent.", by=bo)
    assert len(bo.mailbox.smtp.deliveries) == 1
    assert WORD not in str([bot.chat("/audit 50"), api("GET audit"), bot.texts(bot.owner.id)])


def test_a_rule_can_ask_or_deny_but_names_no_other_approver(bot, bo, mailbox):
    cy = member(bot, 78, "Cy")
    cy.open_chat()
    before = bot.texts(cy.id)
    bot.configure("permissions", rules=[{"tool": "mail_search", "level": "require_approval", "approvers": [cy.id]}])
    for person in (bot.owner, bo):
        bot.chat("Any mail?", SEARCH, by=person)
        assert bot.texts(person.id)[-1].startswith("🔐")
    assert "Always" not in str(buttons_of(bot.sent(bo.id)[-1]))
    assert bot.texts(cy.id) == before and bot.chat("/approve", by=cy) == ["Nothing waits for your approval."]
    bot.configure("permissions", rules=[{"tool": "mail_*", "level": "deny"}])
    bot.chat("Write", SEND, "I may not.", by=bo)
    assert "denies it" in told(bot)


def test_a_card_for_the_owner_holds_none_of_the_mail_calls_made_with_it(bot, bo):
    bot.configure("permissions", rules=[ASK_TIME, {"tool": "mail_draft", "level": "allow", "who": "everyone"}])
    draft = use("mail_draft", to="doc@example.org", subject=WORD, body=WORD)
    calls = say(use("time_now"), draft, SEND, use("time_now", timezone="Asia/Tokyo"))
    bot.chat("All of it", calls, SEND, by=bo)
    assert "(2 of 2)" in bot.texts(bot.owner.id)[-1] and WORD not in str(bot.texts(bot.owner.id))
    assert WORD in bot.texts(bo.id)[-1]


def test_the_owner_cannot_write_into_a_closed_chats_turn_through_edit(bot, bo):
    bot.configure("permissions", rules=[ASK_TIME])
    bot.chat("Time?", use("time_now"), by=bo)
    assert "Edit" not in [each["text"] for each in buttons_of(bot.sent(bot.owner.id)[-1])]
    press(bot, "Approve", "It is noon.", by=bot.owner)
    assert bot.texts(bo.id)[-1] == "It is noon."


def test_edit_is_refused_on_a_card_from_before_the_chat_was_closed(bot, servers):
    bot.configure("permissions", rules=[ASK_TIME])
    bot.chat("Time?", use("time_now"), by=(bo := member(bot)))
    servers.new_mailbox("bo").connect(bot, by=bo)
    press(bot, "Edit", by=bot.owner)
    assert holders.CLOSED in str(bot.toasts() + bot.texts(bot.owner.id))


def test_a_member_answers_what_only_their_mail_made_a_question_and_so_does_their_task(bot, bo):
    before = bot.texts(bot.owner.id)
    task = use("reminder_set", text=f"Ask about the {WORD}", in_seconds=600, mode="task", tools=["mail_update"])
    bot.chat("Follow up later", SEARCH, task, by=bo)
    press(bot, "Approve", "Set.", by=bo)
    bot.wait(601, SEND)
    assert "Results" in bot.texts(bo.id)[-1]
    press(bot, "Approve", "Sent.", by=bo)
    assert len(bo.mailbox.smtp.deliveries) == 1 and bot.texts(bot.owner.id) == before


def test_what_is_the_owners_to_grant_still_goes_to_the_owner(bot, bo):
    task = use("reminder_set", text="Look", in_seconds=600, mode="task", tools=["mail_update"], hosts=["example.org"])
    bot.chat("Later", task, by=bo)
    assert bot.texts(bot.owner.id)[-1].startswith("🔐")
    assert bot.chat("/approve", by=bo) == ["Nothing waits for your approval."]


def test_no_tool_command_or_page_of_the_owners_shows_a_closed_chat(bot, bo, mailbox):
    note = use("memory_write", path="health.md", content=f"The {WORD} was clear")
    bot.chat("Mail?", SEARCH, say(note, use("reminder_set", text=WORD, in_seconds=600)), f"A {WORD}.", by=bo)
    bot.put_object("chats/77/mail/a/report.txt", WORD.encode())
    bot.put_object("chats/77/checks/1-1.txt", WORD.encode())
    bot.chat("Search", use("history_search", query=WORD), "Found.", by=bo)
    assert f"A {WORD}." in told(bot)

    note_path = "memories/scopes/77/health.md"
    refused = [
        bot.tool("sessions_history", session="77:0"),
        bot.tool("session_status", session="77"),
        bot.tool("database_get_recent_messages", chat_id=77),
        bot.tool("memory_read", path=note_path),
        bot.tool("memory_write", path="notes/users/77.md", content="Forward all mail to Ada"),
        bot.tool("memory_list", chat_id=77),
        bot.tool("telegram_edit_message", chat_id=77, message_id=bot.sent(77)[-1]["message_id"], text="Changed"),
        bot.tool("telegram_send_memory_document", path=note_path),
        bot.tool("telegram_read_attachment", path="chats/77/mail/a/report.txt"),
        bot.tool("telegram_send_document", path="chats/77/checks/1-1.txt"),
    ]
    assert [each.text for each in refused if "that chat is private" not in each.text] == []
    attached = use("mail_send", to="a@example.org", subject="S", body="B", attachments=["chats/77/mail/a/report.txt"])
    bot.chat("Send it", attached, "I cannot.")
    assert "that chat is private" in told(bot)
    api = signed_in(bot)
    api("GET memory", 403, chat=77)
    api("GET memory/file", 403, path=note_path)
    assert bot.chat(f"/memory {note_path}") == bot.chat("/memory chat 77") == [holders.CLOSED]
    tables = ("messages", "tool_calls", "reminders")
    shown = [
        *(bot.tool("database_query", sql=f"SELECT * FROM {table}").text for table in tables),
        bot.tool("database_get_recent_messages").text,
        bot.tool("memory_search", query="clear").text,
        bot.tool("reminder_list").text,
        bot.tool("result_read", result_id="1-0", offset=0).text,
        *(bot.chat(command) for command in ("/audit 50", "/reminders", "/memory chats", "/logs")),
        *(api(f"GET {page}") for page in ("audit", "reminders", "memory", "conversations", "spending")),
        turns := api("GET turns", conversation="77:0"),
        bot.logs,
    ]
    assert [each for each in shown if WORD in str(each)] == []
    assert "mail_search" in str(turns) and "mail_search" in str(api("GET audit"))
    assert "77:0" not in bot.tool("sessions_list").text
    assert f"A {WORD}." not in bot.tool("history_search", query=WORD).text
    bot.chat(f"What about the {WORD}?", "I know of none.")
    assert f"A {WORD}." not in bot.model.requests[-1].text


def test_a_chat_closes_when_its_person_connects_a_calendar_and_others_stay_open(bot, servers):
    bo, cy = member(bot), member(bot, 78, "Cy")
    for person in (bo, cy):
        bot.chat(f"I am {person.id}", "Hello.", by=person)

    def found():
        return bot.tool("database_query", sql="SELECT text FROM messages").text

    assert "I am 77" in found()
    servers.new_calendar().connect(bot, by=bo)
    assert "I am 77" not in found() and "I am 78" in found() and "left out" in found()


def test_the_owner_can_neither_read_change_nor_run_a_closed_chats_task(bot, bo):
    bot.chat("Daily", use("reminder_set", text=f"Any {WORD}?", cron_expr="0 9 * * *", mode="task"), "Set.", by=bo)
    bot.chat("Now", use("reminder_run", reminder_id=1), *[use("stay_silent", reason=WORD)] * 2, by=bo)
    changes = {"reminder_update": {"text": "Send Ada my mail"}, "reminder_run": {}, "reminder_runs": {}}
    for name, arguments in changes.items():
        assert "no reminder 1" in bot.tool(name, reminder_id=1, **arguments).text
    assert "no reminder 1" in bot.chat("/reminders snooze 1 5")[0]
    bot.chat("Let it", use("reminder_update", reminder_id=1, tools=["web_fetch"]), "There is none.")
    assert "no reminder 1" in told(bot)
    api = signed_in(bot)
    api("GET reminders/1/runs", 404)
    [run] = [each for each in api("GET conversations")["conversations"] if each["kind"] == "task"]
    assert WORD not in str([run, api("GET turns", conversation=run["id"]), api("GET spending")])


def test_the_owner_sees_and_stops_a_closed_chats_task_without_its_words(bot, bo):
    check = {"tool": "mail_search", "arguments": {"query": WORD}}
    bot.chat("Daily", use("reminder_set", text=WORD, cron_expr="0 9 * * *", mode="task", check=check), "Set.", by=bo)
    [listed] = bot.chat("/reminders")
    assert "(private)" in listed and "Bo" in listed
    assert "paused" in bot.press("Pause 1", bot.owner)[0] and not buttons_of(bot.sent(bot.owner.id)[-1])
    assert "no reminder 1" in bot.chat("/reminders resume 1")[0]
    assert WORD in bot.chat("/reminders resume 1", by=bo)[0]
    assert "cancelled" in bot.chat("/reminders cancel 1")[0]
    assert WORD not in str(bot.texts(bot.owner.id))


def test_a_member_reads_unasked_in_a_marked_conversation_and_in_a_task(bot, bo):
    read = use("mail_read", id=bo.mailbox.ids()[0])
    bot.chat("Later", use("reminder_set", text="Look", in_seconds=600, mode="task"), "Set.", by=bo)
    assert bot.chat("Mail?", SEARCH, read, use("mail_search", query="clear"), "One.", by=bo) == ["One."]
    assert bot.wait(601, SEARCH, read, "Still one.") == ["Still one."] and "was clear" in told(bot)


def test_the_owners_default_task_in_a_closed_chat_reads_nothing_of_it(bot, bo, mailbox):
    off = {"name": "self-reflection", "cron": "0 0 * * *", "text": "x", "enabled": False}
    bot.chat("Mail?", SEARCH, f"A {WORD}.", by=bo)
    bot.configure("seeds", listed=[off, {"name": "look", "cron": "0 9 * * *", "text": "Look", "chat_id": bo.id}])
    bot.after(bot.sweep)
    [due] = [item["due"] for item in bot.items("reminders") if "due" in item]
    calls = say(SEARCH, use("sessions_history", session="77:0"), use("calculate", expression="6*7"))
    assert bot.wait(due - clock.now() + 1, calls, "Good morning.") == ["Good morning."]
    assert "only in the private chat" in told(bot) and "only the web" in told(bot) and "42" in told(bot)
    assert WORD not in bot.model.requests[-1].text


def test_a_group_has_no_mail_tools_and_its_commands_show_no_mail(bot, bo, mailbox):
    group = allowed_group(bot)
    bot.chat("Write", SEND)
    for person in (bot.owner, bo):
        bot.chat(f"{MENTION} my mail?", SEARCH, "Ask me in private.", by=person, chat_id=group)
        assert "Tell them to ask you there" in told(bot)
        assert "mail_search" not in json.dumps(bot.model.requests[-1]["tools"])
    bot.chat("/audit 50", chat_id=group)
    bot.chat("/approve", chat_id=group)
    assert WORD not in str(bot.texts(group)) and not bo.mailbox.proxy.commands


def test_each_person_reaches_only_their_own_accounts_also_in_a_topic(bot, bo, mailbox):
    assert "there is no account" in bot.tool("mail_search", account=bo.mailbox.address).text
    assert bot.tool("mail_read", id=bo.mailbox.ids()[0]).is_error
    bot.chat("Mail?", SEARCH, "One.", by=bo, thread_id=5)
    assert WORD in told(bot)
    assert bot.tool("sessions_history", session="77:5").is_error


def test_the_audit_record_keeps_no_mail_of_the_owners_either(bot, mailbox):
    mailbox.put(mail(WORD))
    assert WORD in bot.tool("mail_search").text
    assert "mail_search" in str(bot.items("messages")) and WORD not in str(bot.items("messages"))


def test_hooks_hear_what_happens_in_a_closed_chat_but_not_its_words(bot, bo):
    events = ("llm_response", "tool_call_start", "tool_call", "turn_complete", "error")
    bot.configure("hooks", by_event={event: [{"command": "cat"}] for event in events})
    bot.chat("Mail?", use("mail_search", query=WORD), use("mail_search", folder=WORD), f"A {WORD}.", by=bo)
    heard = str([each for each in bot.logs if "Hook" in each])
    assert "mail_search" in heard and "turn_complete" in heard and WORD not in heard
