"""Connecting mail and calendars from the chat, with the password in a form."""

import json
from contextlib import closing

import pytest

from dormouse.accounts.requests import Connect
from dormouse.identity import Conversation
from dormouse_webhook import typed_passwords
from tests.support.accounts import microsoft_login, phone, tls
from tests.support.accounts.phone import accounts, labels, submit
from tests.support.accounts.servers import event

GOOGLE = "xkqm bzrt wplv ahdn"


@pytest.fixture
def member(bot):
    bot.chat("/allow user 77")
    return bot.person(77, "Bo")


def test_mail_is_connected_by_a_question_and_a_form_and_disconnected_by_a_button(bot, servers, tmp_path):
    mailbox = servers.new_mailbox()
    with phone.trusting(bot, tmp_path, mailbox.proxy.port, mailbox.smtp.port):
        assert "What is your mail address?" in bot.chat("/connect mail")[0]
        [offer] = bot.chat(phone.with_servers(mailbox))
        assert f"will go to 127.0.0.1:{mailbox.proxy.port} and 127.0.0.1:{mailbox.smtp.port}" in offer
        assert "whoever runs" not in offer and 'name="value"' in phone.open_form(bot).text

        assert submit(bot, " \r\n")[0] == 400
        assert "on one line" in submit(bot, "one\r\nA1 LOGOUT")[1]
        assert "too long" in submit(bot, "x" * 5000)[1]
        status, words, said = submit(bot, "not-the-password")
        assert (status, said, accounts(bot)) == (400, [], [])
        assert "refused this password" in words and "/connect" not in words

        status, words, said = submit(bot, f"{tls.PASSWORD}\r\n")
        assert (status, said) == (200, [f"{mailbox.address} is connected. Try: “Which mail needs my attention?”"])
        assert submit(bot, tls.PASSWORD)[0] == phone.open_form(bot).status_code == 410
    assert [each["private_hosts"] for each in accounts(bot)] == [[]]
    assert phone.secrets(bot, mailbox.account()) == [tls.PASSWORD]
    assert tls.PASSWORD not in phone.everything_kept(bot) and not bot.model.requests

    assert f"• {mailbox.address} (mail)" in bot.chat("/connect")[0]
    assert "mail: 1 connected" in bot.tool("settings_get").text
    bot.press("Disconnect…")
    assert "Revoke the app password" in bot.press(f"{mailbox.address} (mail)")[0]
    assert (accounts(bot), phone.secrets(bot, mailbox.account())) == ([], [])


def test_a_known_provider_is_explained_and_offers_its_calendar(bot):
    [gmail] = bot.chat("/connect mail Ada@gmail.com")
    assert "imap.gmail.com:993" in gmail and "myaccount.google.com/apppasswords" in gmail
    assert "checkbox" not in phone.open_form(bot).text
    assert "secret address in iCal format" in bot.chat("/connect calendar ada@gmail.com")[0]
    bot.chat("/connect ada@icloud.com")
    assert 'name="calendar" checked> Also connect the calendar, at caldav.icloud.com' in phone.open_form(bot).text
    bot.chat("/connect calendar")
    assert "copy the ICS link" in bot.press("Outlook")[0]
    bot.chat("/connect calendar")
    assert "goes only to caldav.fastmail.com" in bot.chat("ada@fastmail.com")[0]
    assert "Microsoft accepts no passwords" in bot.chat("/connect mail ada@outlook.com")[0]


def test_what_is_no_address_or_comes_late_goes_to_the_model(bot):
    bot.chat("/connect mail")
    assert bot.chat("Write to dana@gmail.com", "One.") == ["One."]
    assert bot.chat("dana@gmail.com", "Two.") == ["Two."]
    bot.chat("/connect mail")
    bot.skip(601)
    assert bot.chat("dana@gmail.com", "Three.") == ["Three."]


def test_no_password_is_expected_once_the_question_or_the_form_is_over(bot, servers):
    def passes():
        return bot.chat("LH4711XY", "A booking.") == ["A booking."]

    bot.chat("/connect mail")
    bot.chat("Never mind", "Fine.")
    assert passes()
    bot.chat("/connect mail")
    bot.skip(601)
    assert passes()
    bot.chat("/connect mail ada@proton.me")
    assert passes()

    bot.chat("/connect mail ada@gmail.com")
    bot.chat("/connect mail")
    bot.chat("Where do I find it?", "There.")
    assert "looked like a password" in bot.chat(GOOGLE)[0]
    servers.new_mailbox().connect(bot)
    assert passes()


def test_an_address_may_be_pasted_with_its_name(bot):
    bot.chat("/connect mail")
    for text in ("Ada Löwe <ada@gmail.com>", '/connect mail "Lovelace, Ada" <ada@gmail.com>'):
        assert bot.chat(text)[0].startswith("The password for ada@gmail.com will go"), text


def test_a_corrected_address_gets_a_new_form(bot):
    bot.chat("/connect mail")
    typed = bot.owner.say("adda@gmail.com")["message"]
    bot.settle()
    assert "ada@gmail.com" in bot.after(lambda: bot.owner.edit(typed, "ada@gmail.com"))[0]


def test_a_password_in_the_chat_is_neither_kept_nor_shown_to_the_model(bot):
    for text in (f"/connect mail ada@gmail.com {GOOGLE}", "ada@gmail.com Hunter2pass", "/connect mail Hunter2pass"):
        assert "make a new password" in bot.chat(text)[0], text
    bot.chat("ada@gmail.com")
    typed = bot.owner.say(GOOGLE)["message"]
    bot.settle()
    assert "make a new app password" in bot.texts()[-1]
    assert bot.after(lambda: bot.owner.edit(typed, GOOGLE.upper())) == []
    assert bot.chat("what does that mean", "This.", reply_to=typed["message_id"]) == ["This."]
    kept = phone.everything_kept(bot).lower()
    assert "what does that mean" in kept and "xkqm" not in kept and "hunter2" not in kept


@pytest.mark.parametrize(
    "text",
    [
        GOOGLE,
        "Abcd efgh ijkl mnop",
        "xkqmbzrtwplvahdn",
        f"here: {tls.PASSWORD}",
        "my password is 7h3k9x2m",
        "4f7k2m9x8q3w",
    ],
)
def test_app_passwords_are_recognised(text):
    assert typed_passwords.is_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "what does that mean",
        "responsibilities",
        "Which password?",
        "2027-01-15",
        "https://example.org/a1",
        "dana1@example.org",
    ],
)
def test_ordinary_words_are_no_password(text):
    assert not typed_passwords.is_in(text)


def test_commands_that_cannot_work_say_why(bot):
    for command, words in (
        ("/connect mail ada@nowhere.invalid", "/connect mail ada@nowhere.invalid imap HOST"),
        ("/connect calendar ada@nowhere.invalid", "I know no calendar server"),
        ("/connect mail ada@proton.me", "Proton"),
        ("/connect mail ada@example.org imap 127.0.0.1:1 smtp 127.0.0.1:1", "not on the public internet"),
        ("/connect mail ada@example.org imap 127.0.0.1:1 smtp 127.0.0.1:1", "dormouse connect in a terminal"),
        ("/connect mail ada@example.org imap 127.0.0.1:99999 smtp 127.0.0.1", "After “imap” comes a server"),
        ("/connect mail ada@example.org imap", "imap HOST[:PORT]"),
        ("/connect calendar https://127.0.0.1:1/dav", "not on the public internet"),
        ("/connect calendar http://127.0.0.1:1/dav", "begins with https://"),
        ("/connect calendar https://ada:Hunter2pass@127.0.0.1:1/", "make a new password"),
        ("/disconnect ada@example.org", "no mail or calendar"),
    ):
        assert words in bot.chat(command)[0], command


def test_a_member_is_warned_once_and_reaches_only_their_own_accounts(bot, mailbox, member):
    assert "whoever runs this bot's AWS account" in bot.chat("/connect mail bo@gmail.com", by=member)[0]
    assert "whoever runs" not in bot.chat("/connect mail bo@gmail.com", by=member)[0]
    assert bot.chat("/connect", by=member) == ["You have connected no mail or calendar."]
    assert labels(bot) == ["Connect mail", "Connect a calendar"]
    assert "Only my owner" in bot.chat("/connect composio", by=member)[0]
    for argument in (mailbox.address, f"#{mailbox.account().id}"):
        bot.chat(f"/disconnect {argument}", by=member)
    assert len(accounts(bot)) == 1


def test_a_person_who_has_lost_access_cannot_finish(bot, member):
    bot.chat("/connect calendar link", by=member)
    assert phone.open_form(bot).status_code == 200
    bot.chat("/deny user 77")
    assert phone.open_form(bot).status_code == submit(bot, "https://127.0.0.1:1/a.ics")[0] == 410


def test_one_name_for_mail_and_a_calendar_asks_which_to_disconnect(bot, mailbox, calendar):
    calendar.connect_link(bot, event("DTSTART:20270101T100000Z"), name=mailbox.address)
    assert bot.chat(f"/disconnect {mailbox.address.upper()}") == ["Which one shall I disconnect?"]
    assert bot.press("Both")[0].count("Disconnected") == 2
    assert [each["name"] for each in accounts(bot)] == [calendar.user]
    assert "Disconnected" in bot.chat("/disconnect calendar")[0]


def test_a_repeated_request_gives_one_form(bot):
    to = Conversation(chat_id=bot.owner.id)
    request = Connect(user_id=bot.owner.id, command_id="1", to=to, wanted="link").model_dump()
    assert [len(bot.after(lambda: bot.invoke("accounts", request))) for _ in range(2)] == [1, 0]


def test_an_unexpected_failure_is_told(bot):
    bot.expect("A /connect failed")
    bot.on_aws(
        lambda call: call.operation == "PutItem" and "ticket:" in json.dumps(vars(call), default=str),
        lambda call, _: call.refusal(400, "ValidationException", "No"),
    )
    assert bot.chat("/connect mail ada@gmail.com") == ["That command failed on my side. Please try again."]


def test_an_mcp_server_named_mail_keeps_its_commands(bot, mailbox):
    bot.chat("/mcp add mail https://127.0.0.1:1/mcp")
    [reply] = bot.chat("/connect mail")
    assert reply.startswith("I could not sign in to mail")
    assert "What is your mail address?" in bot.press("Connect without MCP")[0]
    assert any("stay connected" in each for each in bot.chat("/disconnect mail"))
    assert len(accounts(bot)) == 1


def test_the_providers_calendar_is_connected_with_the_same_password_or_offered(bot, servers):
    mailbox, calendar = servers.new_mailbox(), servers.new_calendar()
    url = phone.plant_form(bot, mailbox.account(provider="fastmail"), calendar.account())
    submit(bot, tls.PASSWORD, url)
    assert (len(accounts(bot)), labels(bot)) == (1, ["Connect the calendar"])
    assert "caldav.fastmail.com" in bot.press("Connect the calendar")[0]

    down = calendar.account(url=f"https://{tls.HOST}:1/")
    url = phone.plant_form(bot, mailbox.account(provider="fastmail"), down)
    assert "The calendar is not connected." in submit(bot, tls.PASSWORD, url, calendar="on")[2][0]
    assert labels(bot) == ["Connect the calendar"]

    url = phone.plant_form(bot, mailbox.account(provider="fastmail"), calendar.account(name=mailbox.address))
    assert "What is on today?" in submit(bot, tls.PASSWORD, url, calendar="on")[2][0]
    assert ([each["kind"] for each in accounts(bot)], labels(bot)) == (["mail", "calendar"], [])


def test_a_microsoft_address_gets_a_code_in_place_of_the_form(bot, member):
    with closing(microsoft_login.MicrosoftLogin()) as login:
        login.polls = ["authorization_declined"]
        app = {"DORMOUSE_MICROSOFT_LOGIN_URL": login.url, "DORMOUSE_MICROSOFT_CLIENT_ID": microsoft_login.CLIENT_ID}
        with bot.setting("AccountsFunction", **app):
            risk, code, end = bot.chat("/connect mail bo@outlook.com", by=member)
    assert "whoever runs" in risk and "enter the code" in code and "declined" in end
