"""Passwords as people choose them for their own servers."""

from contextlib import closing

import pytest

from dormouse.accounts.record import Server
from tests.support.accounts import tls
from tests.support.accounts.servers import event, mail, save
from tests.support.accounts.smtp_server import SmtpServer


def test_a_wrong_password_that_is_a_word_garbles_no_message(bot, servers):
    assert "refused this password" in save(bot, servers.new_mailbox().account(), "password").problem


def test_a_password_that_is_a_word_garbles_no_result(bot, servers, monkeypatch):
    monkeypatch.setattr(tls, "PASSWORD", "password")
    calendar = servers.new_calendar()
    calendar.put(event("DTSTART:20270105T100000Z", "SUMMARY:Review the password policy"))
    assert save(bot, calendar.account(), "password").account
    assert "Review the password policy" in bot.tool("calendar_events", since="2027-01-04", until="2027-01-06").text


def test_an_app_password_is_blanked_in_a_mail(bot, mailbox):
    mailbox.put(mail(f"Note to self {tls.PASSWORD}"))
    assert "Note to self [secret]" in bot.tool("mail_search").text


@pytest.mark.parametrize("password", ["swordfish", "abc12"])
def test_a_server_that_repeats_the_password_is_not_quoted(bot, servers, password):
    mailbox = servers.new_mailbox()
    refusal = mailbox.proxy.Answer(f"NO {password} is wrong".encode())
    mailbox.proxy.on_command = lambda line: refusal if b" LOGIN " in line else line
    problem = save(bot, mailbox.account(), password).problem
    assert "refused this password" in problem and password not in problem


def test_a_password_that_only_smtp_refuses_names_that_server(bot, servers, monkeypatch):
    mailbox, password = servers.new_mailbox(), tls.PASSWORD
    monkeypatch.setattr(tls, "PASSWORD", "another")
    with closing(SmtpServer()) as smtp:
        problem = save(bot, mailbox.account(smtp=Server(host=tls.HOST, port=smtp.port)), password).problem
    assert f"opens the mailbox, but {tls.HOST}:{smtp.port} refused" in problem
