"""`dormouse connect` and `dormouse doctor accounts`, against real servers."""

import ssl

import pytest

from dormouse.accounts.record import Server
from tests.operations.conftest import cli  # noqa: F401
from tests.support.accounts import tls
from tests.support.accounts.imap_proxy import ImapProxy
from tests.support.accounts.servers import event, mail

KEY = tls.CERTIFICATE.private_key_pem.bytes()
CA_FILES = {
    "pem": tls.CA_PEM.encode(),
    "windows": ("\ufeff" + tls.CA_PEM.replace("\n", "\r\n")).encode(),
    "utf-16": tls.CA_PEM.encode("utf-16"),
    "der": ssl.PEM_cert_to_DER_cert(tls.CA_PEM),
    "with a key and a comment": "# Zertifikat für zu Hause\n".encode() + KEY + tls.CA_PEM.encode() + b"The end\n",
}


@pytest.fixture
def ca_file(tmp_path):
    (path := tmp_path / "ca.pem").write_text(tls.CA_PEM)
    return path


@pytest.fixture
def run(request):
    return request.getfixturevalue("cli")


def mail_command(mailbox, *more):
    imap, smtp = (f"{tls.HOST}:{each.port}" for each in (mailbox.proxy, mailbox.smtp))
    return "connect", "mail", mailbox.address, "--imap", imap, "--smtp", smtp, *more


@pytest.mark.parametrize("kind", CA_FILES)
def test_the_owner_connects_a_private_mail_server(bot, servers, run, ca_file, kind):
    mailbox = servers.new_mailbox()
    mailbox.put(mail("The boiler"))
    ca_file.write_bytes(CA_FILES[kind])
    shown = run(*mail_command(mailbox, "--ca-file", ca_file, "--password-stdin"), typed=tls.PASSWORD + "\r\n")
    assert shown.startswith(f"Connected {mailbox.address}, at 127.0.0.1:")
    assert "The boiler" in bot.tool("mail_search").text
    assert "PRIVATE KEY" not in str(bot.items("config"))


def test_the_user_name_may_differ_from_the_address(bot, servers, run, ca_file):
    mailbox = servers.new_mailbox()
    mailbox.put(mail("The boiler"))
    command = mail_command(mailbox, "--ca-file", ca_file, "--password-stdin", "--user", mailbox.address)
    run(*command[:2], "other@example.org", *command[3:], typed=tls.PASSWORD)
    assert "The boiler" in bot.tool("mail_search", account="other@example.org").text


def test_bad_input_is_named_and_saves_nothing(bot, servers, run, ca_file, tmp_path):
    command, good = mail_command(servers.new_mailbox()), ("--ca-file", ca_file, "--password-stdin")
    (tmp_path / "key").write_bytes(KEY)
    (tmp_path / "bundle").write_text(tls.CA_PEM * 50)
    for more, typed, status, words in [
        (good, "wrong-password", 1, "refused this password"),
        (good, "", 1, "on one line"),
        (good, "two\nlines", 1, "on one line"),
        (good[:2], tls.PASSWORD, 2, "Give --password-stdin"),
        (good[2:], tls.PASSWORD, 1, "cannot be trusted"),
        (good[2:], tls.PASSWORD, 1, "give that certificate with --ca-file"),
        (("--ca-file", tmp_path / "key"), "", 2, "holds no certificate"),
        (("--ca-file", tmp_path / "bundle"), "", 2, "over 20,000 bytes"),
        (("--imap", "127.0.0.1:imaps"), "", 2, "HOST:PORT"),
        ((*good, "--smtp", f"{tls.HOST}:{tls.free_port()}"), tls.PASSWORD, 1, "does not accept a connection"),
    ]:
        shown = run(*command, *more, typed=typed, status=status)
        assert words in shown and "/connect" not in shown
    assert "No mail or calendar is connected" in run("doctor", "accounts")


def test_a_microsoft_address_is_sent_to_the_chat(run):
    assert "/connect mail ada@outlook.com" in run("connect", "mail", "ada@outlook.com", "--password-stdin", status=1)


def test_the_owner_connects_a_caldav_server_and_a_link(bot, servers, run, ca_file):
    calendar = servers.new_calendar()
    calendar.put(event("SUMMARY:Dentist", "DTSTART:20270301T100000Z"))
    servers.caldav.links["s3cret.ics"] = event("SUMMARY:Carnival", "DTSTART:20270301T120000Z")
    start = ("connect", "calendar", "--ca-file", ca_file)
    assert "give --user" in run(*start, servers.caldav.url, status=1)
    assert "with --ca-file" in run("connect", "calendar", servers.caldav.url, status=1)
    assert "needs --user" in run(*start, servers.caldav.url, "--password-stdin", status=2)
    assert "https://" in run(*start, servers.caldav.url.replace("https", "http"), status=2)
    run(*start, servers.caldav.url, "--user", calendar.user, "--password-stdin", typed=tls.PASSWORD)
    assert "read-only" in run(*start, servers.caldav.url.replace("https", "webcal") + "links/s3cret.ics")
    listed = bot.tool("calendar_events", since="2027-03-01", until="2027-03-01").text
    assert "Dentist" in listed and "Carnival" in listed and "s3cret" not in listed + str(bot.items("config"))


def test_the_doctor_logs_in_to_every_account(bot, servers, run, mailbox, calendar):
    calendar.connect_link(bot, event("DTSTART:20270301T120000Z"))
    assert run("doctor", "accounts").count("✓") == 3
    mailbox.proxy.on_command = lambda line: ImapProxy.Answer(b"NO Revoked") if b" LOGIN" in line else line
    del servers.caldav.links["feed"]
    shown = run("doctor", "accounts", status=1)
    assert f"refused the login for {mailbox.address}" in shown and "no calendar at that link" in shown
    assert shown.count("✓") == 1


def test_the_doctor_tries_sending_too_and_keeps_a_members_address_to_them(bot, servers, run):
    member, mailbox = bot.person(77, "Bob"), servers.new_mailbox("bob")
    bot.chat("/allow 77")
    mailbox.connect(bot, by=member)
    [item] = [each for each in bot.items("config") if each["id"] == "accounts:77"]
    down = Server(host=tls.HOST, port=tls.free_port())
    bot.configure(item["id"], mail=[mailbox.account(smtp=down).model_dump()])
    shown = run("doctor", "accounts", status=1)
    assert "User 77's mail does not work" in shown and mailbox.address not in shown
