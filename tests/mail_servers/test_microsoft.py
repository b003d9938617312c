"""A Microsoft mailbox is connected by a code, and then reached with XOAUTH2 on Dovecot and aiosmtpd."""

import itertools
import json
from contextlib import closing
from functools import cache
from types import SimpleNamespace

import pytest
from werkzeug import Response

from dormouse import clock, log
from dormouse.accounts import imap, store
from dormouse.accounts.errors import AccountError
from dormouse.accounts.record import Server
from dormouse.accounts.requests import Connect
from dormouse.identity import Conversation
from dormouse.runtime import aws
from dormouse_accounts import discovery, handler, microsoft_sign_in
from dormouse_cli.connection import LOCAL_STACK, local_client
from tests.support.accounts import microsoft_login, tls
from tests.support.accounts.microsoft_login import MicrosoftLogin
from tests.support.accounts.oauth_servers import OAuthDovecot, OAuthSmtp
from tests.support.accounts.servers import Servers
from tests.support.model import use

MAIL = {"to": "dana@example.org", "subject": "Lunch", "body": "At noon."}
PENDING = "authorization_pending"


@pytest.fixture(scope="module")
def stand_ins():
    with closing(MicrosoftLogin()) as login, Servers(lambda: OAuthDovecot(login)) as servers:
        servers.smtp = servers.enter_context(closing(OAuthSmtp(login)))
        yield login, servers


@pytest.fixture
def login(stand_ins):
    stand_ins[0].reset()
    return stand_ins[0]


@pytest.fixture
def outlook(bot, stand_ins, login, monkeypatch):
    """A mailbox that is not yet connected. Its `sign_in` runs here, under the real role and with no real wait."""
    servers = stand_ins[1]
    servers.reset()
    servers.smtp.is_switched_off = False
    box = servers.new_mailbox()
    login.user, box.told = box.address, []
    account = box.account(login="microsoft", smtp=Server(host=tls.HOST, port=servers.smtp.port, starttls=True))
    box.sign_in = lambda: microsoft_sign_in.sign_in(bot.owner.id, account, lambda *told: box.told.append(told))
    box.secret_name = store.secret_name(bot.owner.id, account)
    for name, value in bot.stack.functions.by_name[f"{LOCAL_STACK}_accounts"].environment.items():
        if name.startswith(("DORMOUSE_", "TELEGRAM_")):
            monkeypatch.setenv(name, value)
    monkeypatch.setenv("DORMOUSE_MICROSOFT_LOGIN_URL", login.url)
    monkeypatch.setenv("DORMOUSE_MICROSOFT_CLIENT_ID", microsoft_login.CLIENT_ID)
    monkeypatch.setattr(aws, "client", cache(lambda service: local_client(service, bot.stack.url, "AccountsFunction")))
    monkeypatch.setattr(microsoft_sign_in, "time", SimpleNamespace(sleep=bot.skip))
    return box


@pytest.fixture
def connected(bot, outlook, login):
    with bot.setting("ToolMailSendFunction", DORMOUSE_MICROSOFT_LOGIN_URL=login.url):
        outlook.sign_in()
        yield outlook


def assert_fails(bot, outlook, words):
    with pytest.raises(AccountError, match=words) as failure:
        outlook.sign_in()
    assert "Trace ID" not in str(failure.value) and store.read(bot.owner.id).mail == ()


def send(bot):
    """Sends a mail, and returns the tool's result."""
    bot.chat("Write to Dana", use("mail_send", **MAIL))
    bot.model.will(lambda ask: json.dumps(ask.last))
    return bot.press("Approve")[-1]


def test_the_code_is_shown_and_the_refresh_token_is_stored(bot, outlook, login):
    login.polls = [PENDING, "slow_down", Response("Busy", 503), PENDING]
    account = outlook.sign_in()
    [(text, button)] = outlook.told
    assert microsoft_login.USER_CODE in text and outlook.address in text and button.url == microsoft_login.PAGE
    assert [(later - sooner) // 5 for sooner, later in itertools.pairwise(login.polled_at)] == [1, 2, 2, 2]
    assert store.read(bot.owner.id).mail == (account,) and account.client_id == microsoft_login.CLIENT_ID
    assert [bot.stack.secret(outlook.secret_name)] == list(login.refresh_tokens)
    assert {log.scrub(token) for token in (*login.refresh_tokens, *login.access_tokens)} == {"[secret]"}


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("expired_token", "code has expired"),
        ("authorization_declined", "was declined"),
        ("invalid_grant", "an administrator may have to allow it.*AADSTS"),
        ("invalid_client", "public client flows"),
    ],
)
def test_a_failed_sign_in_names_its_cause(bot, outlook, login, error, words):
    login.polls = [PENDING, error]
    assert_fails(bot, outlook, words)


def test_the_wait_ends_before_the_function_does(bot, outlook, login):
    login.polls, began = [PENDING] * 200, clock.now()
    assert_fails(bot, outlook, "code has expired")
    function = bot.stack.template.properties("AccountsFunction")
    assert 590 < clock.now() - began < function["Timeout"] - 60
    assert function["EventInvokeConfig"]["MaximumRetryAttempts"] == 0


def test_a_newer_sign_in_ends_the_wait(bot, outlook, login):
    login.polls = [lambda: store.note_sign_in(bot.owner.id, "newer")]
    assert_fails(bot, outlook, "no longer in use")


def test_a_person_who_loses_access_during_the_wait_is_not_connected(bot, outlook, login):
    bot.chat("/allow user 77")
    login.polls = [lambda: bot.chat("/deny user 77") and None]
    with pytest.raises(AccountError, match="no longer in use"):
        microsoft_sign_in.sign_in(77, outlook.account(login="microsoft"), lambda *_: None)
    assert store.read(77).mail == () and len(login.polled_at) == 1


def test_connect_signs_in_and_confirms_in_the_chat(bot, outlook, login, monkeypatch):
    smtp = Server(host=tls.HOST, port=outlook.smtp.port, starttls=True)
    account = outlook.account(login="microsoft", provider="outlook", smtp=smtp)
    monkeypatch.setattr(discovery, "account_for", lambda _: account)
    to = Conversation(chat_id=bot.owner.id)
    request = Connect(user_id=bot.owner.id, command_id="1", to=to, wanted="mail", address=outlook.address)
    code, done = bot.after(lambda: handler.handler(request.model_dump(), None))
    assert microsoft_login.USER_CODE in code and done.startswith(f"{outlook.address} is connected.")
    assert "copy the ICS link" in bot.press("Connect the calendar")[0]
    with bot.setting("ToolMailSendFunction", DORMOUSE_MICROSOFT_LOGIN_URL=login.url):
        assert not bot.tool("mail_draft", **MAIL).is_error


def test_no_code_is_shown_without_an_app_or_without_microsoft(bot, outlook, login, monkeypatch):
    monkeypatch.setenv("DORMOUSE_MICROSOFT_CLIENT_ID", "")
    assert_fails(bot, outlook, "MicrosoftClientId")
    monkeypatch.setenv("DORMOUSE_MICROSOFT_CLIENT_ID", microsoft_login.CLIENT_ID.replace("a", "f"))
    assert_fails(bot, outlook, "app registration.*AADSTS700016")
    login.is_down = True
    assert_fails(bot, outlook, "Try again later")
    assert outlook.told == []


def test_signing_in_as_somebody_else_connects_nothing(bot, outlook, login):
    login.user = "other@example.org"
    assert_fails(bot, outlook, "exactly that address")


def test_a_mailbox_whose_imap_is_off_is_not_connected(bot, outlook):
    refusal = outlook.proxy.Answer(b"BAD User is authenticated but not connected.")
    outlook.proxy.on_command = lambda line: refusal if b" LIST " in line else line
    assert_fails(bot, outlook, "IMAP is switched on")


def test_a_token_may_be_longer_than_a_standard_parameter(bot, outlook, login):
    login.refresh_token_length = 8193
    assert_fails(bot, outlook, "that I can store")
    login.refresh_token_length = 6000
    outlook.sign_in()
    assert len(bot.stack.secret(outlook.secret_name)) == 6000


def test_a_mail_is_sent_and_the_access_token_is_kept_until_it_expires(bot, connected, login):
    send(bot)
    assert len(connected.smtp.deliveries) == 1 and not bot.tool("mail_draft", **MAIL).is_error
    assert login.refreshes == 1
    bot.skip(microsoft_login.ACCESS_SECONDS)
    assert not bot.tool("mail_draft", **MAIL).is_error
    assert login.refreshes == 2 and bot.stack.secret(connected.secret_name) == list(login.refresh_tokens)[-1]
    everything = json.dumps([bot.logs, bot.items("config"), bot.items("journal")])
    assert not [token for token in (*login.refresh_tokens, *login.access_tokens) if token in everything]


def test_smtp_that_is_switched_off_leaves_reading_and_is_explained(bot, connected, login):
    connected.smtp.is_switched_off = True
    account = connected.sign_in()
    assert "not send" in connected.told[-1][0] and "5.7.139" in connected.told[-1][0]
    with imap.session(account, list(login.access_tokens)[-1]) as client:
        assert client.select_folder("INBOX")[b"EXISTS"] == 0
    assert "switched off sending" in send(bot) and connected.smtp.deliveries == []


def test_a_revoked_sign_in_says_so_and_a_new_one_works_at_once(bot, connected, login):
    assert not bot.tool("mail_draft", **MAIL).is_error
    login.refresh_tokens.clear()
    login.access_tokens.clear()
    connected.sign_in()
    assert not bot.tool("mail_draft", **MAIL).is_error
    login.refresh_tokens.clear()
    login.access_tokens.clear()
    assert "/connect mail" in bot.tool("mail_draft", **MAIL).text
    assert "expired or was revoked" in bot.tool("mail_draft", **MAIL).text
