"""Logins to real servers: TLS of either kind, certificates, the address guard, and servers that are down."""

import socket
from contextlib import closing

import pytest
import trustme

from dormouse.accounts import imap, sockets
from dormouse.accounts.errors import AccountError
from dormouse.accounts.record import Server
from tests.support.accounts import tls
from tests.support.accounts.imap_proxy import ImapProxy
from tests.support.accounts.servers import mail, save
from tests.support.accounts.smtp_server import SmtpServer


def at(port):
    return Server(host=tls.HOST, port=port)


def test_a_port_that_expects_starttls_is_found_out(bot, servers):
    with closing(SmtpServer(starttls=True)) as smtp:
        account = servers.new_mailbox().account(imap=at(servers.imap.starttls_port), smtp=at(smtp.port))
        saved = save(bot, account).account
    assert saved.imap.starttls and saved.smtp.starttls


def test_a_wrong_password_is_named_as_the_cause(bot, servers):
    problem = save(bot, servers.new_mailbox().account(), "wröng pässword").problem
    assert "refused this password" in problem and "Authentication failed" in problem


@pytest.mark.parametrize("authorities", ["", trustme.CA().cert_pem.bytes().decode()], ids=["usual", "another"])
def test_no_password_goes_to_a_server_whose_certificate_is_not_trusted(bot, servers, authorities):
    mailbox, calendar = servers.new_mailbox(), servers.new_calendar()
    servers.caldav.requests.clear()
    assert "cannot be trusted" in save(bot, mailbox.account(ca_certificates=authorities)).problem
    assert save(bot, calendar.account(ca_certificates=authorities)).is_certificate_refused
    assert mailbox.proxy.commands == [] and servers.caldav.requests == []


def test_a_certificate_for_another_name_is_not_trusted(servers, monkeypatch):
    monkeypatch.setattr(sockets, "resolve", lambda host: [tls.HOST])
    account = servers.new_mailbox().account(imap=Server(host="imap.example.org", port=servers.imap.port))
    with pytest.raises(AccountError, match=r"cannot be trusted.*mismatch"), imap.session(account, tls.PASSWORD):
        pass


def test_a_private_server_is_refused_unless_the_owner_named_it_at_a_terminal(bot, servers):
    mailbox = servers.new_mailbox()
    for account in (mailbox.account(private_hosts=()), servers.new_calendar().account(private_hosts=())):
        assert "not on the public internet" in save(bot, account).problem
    assert mailbox.proxy.commands == []


@pytest.mark.parametrize("field", ["imap", "smtp"])
def test_a_server_that_is_down_is_not_taken_for_a_wrong_password(bot, servers, field):
    response = save(bot, servers.new_mailbox().account(**{field: at(tls.free_port())}))
    assert "does not accept a connection" in response.problem and not response.is_login_refused


def test_a_server_that_is_too_busy_is_not_taken_for_a_wrong_password(bot, servers):
    mailbox = servers.new_mailbox()
    mailbox.proxy.on_command = lambda line: ImapProxy.Answer(b"NO [UNAVAILABLE] Busy") if b" LOGIN" in line else line
    response = save(bot, mailbox.account())
    assert "takes no logins just now" in response.problem and not response.is_login_refused


def test_a_server_that_stays_silent_is_given_up(servers):
    with socket.create_server((tls.HOST, 0)) as silent:
        account = servers.new_mailbox().account(imap=at(silent.getsockname()[1]))
        with pytest.raises(AccountError, match="did not answer in time"), imap.session(account, tls.PASSWORD, 0.1):
            pass


def test_a_session_carries_literals_both_ways(servers):
    mailbox = servers.new_mailbox()
    with imap.session(mailbox.account(), tls.PASSWORD) as client:
        client.append("INBOX", mail("Montréal").as_bytes())
        client.select_folder("INBOX")
        [uid] = client.search(["SUBJECT", "Montréal"], "UTF-8")
        assert b"How are you?" in client.fetch(uid, "BODY.PEEK[]")[uid][b"BODY[]"]
    assert [each["Subject"] for each in mailbox.messages()] == ["Montréal"]
