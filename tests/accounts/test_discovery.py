"""An address leads to its servers: by the table, autoconfig, the MX, and SRV records."""

import threading

import pytest
from werkzeug import Response

from dormouse.accounts import providers
from dormouse.accounts.errors import AccountError
from dormouse.accounts.record import Server
from dormouse.accounts.requests import FindServers
from dormouse_accounts import discovery
from dormouse_accounts.discovery import look_ups
from tests.support.accounts.internet import Internet

OWN = "https://autoconfig.lovelace.test/mail/config-v1.1.xml"
WELL_KNOWN = "https://lovelace.test/.well-known/autoconfig/mail/config-v1.1.xml"
DATABASE = "https://autoconfig.thunderbird.net/v1.1/"
IMAP, SMTP = Server(host="in.host.test", port=993), Server(host="out.host.test", port=465)


@pytest.fixture(scope="module")
def stand_in():
    yield (internet := Internet())
    internet.close()


@pytest.fixture(autouse=True)
def internet(stand_in, monkeypatch):
    stand_in.reset()
    stand_in.install(monkeypatch)
    return stand_in


def find(address="ada@lovelace.test", **given):
    return discovery.account_for(FindServers(user_id=1, address=address, **given))


def servers_of(account):
    return [f"{each.authority}{' starttls' if each.starttls else ''}" for each in (account.imap, account.smtp)]


def server(kind, host, port, security="SSL", user="%EMAILADDRESS%", login="password-cleartext"):
    tag = "outgoingServer" if kind == "smtp" else "incomingServer"
    return (
        f'<{tag} type="{kind}"><hostname>{host}</hostname><port>{port}</port><socketType>{security}</socketType>'
        f"<username>{user}</username><authentication>{login}</authentication></{tag}>"
    )


def config(*servers, at="host.test"):
    listed = "".join(servers or (server("imap", f"in.{at}", 993), server("smtp", f"out.{at}", 465)))
    return f'<clientConfig version="1.1"><emailProvider id="x">{listed}</emailProvider></clientConfig>'


def assert_nothing_is_found():
    with pytest.raises(AccountError, match=r"no mail servers for lovelace\.test"):
        find()


@pytest.mark.parametrize(
    ("address", "key", "user", "imap", "smtp"),
    [
        ("a@googlemail.com", "gmail", "a@googlemail.com", "imap.gmail.com:993", "smtp.gmail.com:465"),
        ("a@me.com", "icloud", "a", "imap.mail.me.com:993", "smtp.mail.me.com:587 starttls"),
        ("a@Hotmail.DE", "outlook", "a@hotmail.de", "outlook.office365.com:993", "smtp-mail.outlook.com:587 starttls"),
        ("a@yahoo.co.uk", "yahoo", "a@yahoo.co.uk", "imap.mail.yahoo.com:993", "smtp.mail.yahoo.com:465"),
        ("a@gmx.at", "gmx", "a@gmx.at", "imap.gmx.net:993", "mail.gmx.net:465"),
        ("a@gmx.com", "gmx.com", "a@gmx.com", "imap.gmx.com:993", "mail.gmx.com:465"),
        ("a@web.de", "web.de", "a", "imap.web.de:993", "smtp.web.de:587 starttls"),
        ("a@zohomail.eu", "zoho.eu", "a@zohomail.eu", "imap.zoho.eu:993", "smtp.zoho.eu:465"),
        ("a@ya.ru", "yandex", "a@ya.ru", "imap.yandex.com:993", "smtp.yandex.com:465"),
    ],
)
def test_a_provider_of_the_table_needs_no_look_up(internet, address, key, user, imap, smtp):
    account = find(address)
    assert (account.provider, account.user, servers_of(account)) == (key, user, [imap, smtp])
    assert internet.asked == []


def test_each_domain_of_the_table_leads_to_its_own_row():
    for key, provider in providers.PROVIDERS.items():
        assert {find(f"a@{domain}").provider for domain in provider.domains} <= {key}
        assert provider.caldav_url or provider.link_help


@pytest.mark.parametrize(
    "pasted",
    [
        " Ada.L+x@GMAIL.com.\n",
        "mailto:Ada.L%2Bx@gmail.com?subject=Hi",
        '"Lovelace, Ada" <Ada.L+x@gmail.com>',
        "Ada Löwe <mailto:Ada.L+x@gmail.com>",
        "\u202aAda.L+x@gmail.com\u202c",
    ],
)
def test_a_pasted_address_is_understood(pasted):
    assert (find(pasted).name, find(pasted).id) == ("Ada.L+x@gmail.com", find("ada.l+x@gmail.com").id)


@pytest.mark.parametrize(
    "text",
    [
        *("", "ada", "@gmail.com", "ada@", "a b@gmail.com", "a@gmail.com, b@gmail.com", "a@gmail..com", "a@b.test/x"),
        *("a@b.test:8443", "a\r\nb@gmail.com", "mailto:a%0Ab@gmail.com", "a@gmail.com <b@gmail.com>", "a@\ud800.test"),
        *("a" * 65 + "@gmail.com", "a" * 60 + "@" + "b." * 100 + "test", pytest.param("<" * 10**6, id="long")),
    ],
)
def test_what_is_not_one_address_is_refused_without_a_look_up(internet, text):
    with pytest.raises(AccountError, match="mail address"):
        discovery.account_for(FindServers.model_construct(user_id=1, address=text))
    assert internet.asked == []


def test_a_user_name_is_one_line():
    with pytest.raises(AccountError, match="one line"):
        find("a@gmail.com", user="a\r\nb")


@pytest.mark.parametrize("domain", ["example.org", "a.invalid", "localhost", "nas", "127.0.0.1"])
def test_a_name_that_cannot_be_public_is_not_looked_up(internet, domain):
    with pytest.raises(AccountError, match="no mail servers"):
        find(f"a@{domain}")
    assert (discovery.calendar_url(f"a@{domain}"), internet.asked) == ("", [])


def test_an_international_domain_is_looked_up_and_stored_in_ascii(internet):
    internet.page(DATABASE + "xn--bcher-kva.test", config())
    assert find("ada@Bücher.test").name == "ada@xn--bcher-kva.test"


def test_proton_is_refused_with_the_reason(internet):
    internet.record("lovelace.test", "MX", "10 mail.protonmail.ch.")
    for address in ("a@proton.me", "a@lovelace.test"):
        with pytest.raises(AccountError, match="Bridge"):
            find(address)
    assert find("a@proton.me", imap=IMAP, smtp=SMTP).imap == IMAP


@pytest.mark.parametrize(
    ("address", "given", "key", "hosts"),
    [
        ("a@lovelace.test", {"imap": IMAP, "smtp": SMTP}, "", "in.host.test out.host.test"),
        ("a@hotmail.com", {"imap": IMAP, "smtp": SMTP}, "", "in.host.test out.host.test"),
        (
            "a@lovelace.test",
            {"imap": Server(host="imap.gmail.com", port=993)},
            "gmail",
            "imap.gmail.com smtp.gmail.com",
        ),
        ("a@lovelace.test", {"smtp": Server(host="smtp.web.de", port=587)}, "web.de", "imap.web.de smtp.web.de"),
        ("a@gmx.de", {"smtp": SMTP}, "gmx", "imap.gmx.net out.host.test"),
        ("a@gmx.de", {"imap": IMAP}, "", "in.host.test mail.gmx.net"),
    ],
)
def test_named_servers_need_no_look_up(internet, address, given, key, hosts):
    account = find(address, **given)
    assert (account.provider, f"{account.imap.host} {account.smtp.host}") == (key, hosts)
    assert (account.login, account.user, internet.asked) == ("password", address, [])


def test_microsofts_token_goes_to_no_other_server():
    for given in ({"imap": IMAP}, {"smtp": SMTP}):
        with pytest.raises(AccountError, match="Microsoft's servers for both"):
            find("a@outlook.com", **given)


def test_the_sources_count_in_their_order_and_none_learns_the_address(internet):
    internet.record("_imaps._tcp.lovelace.test", "SRV", "0 1 993 in.srv.test.")
    internet.record("_submissions._tcp.lovelace.test", "SRV", "0 1 465 out.srv.test.")
    assert find().imap.host == "in.srv.test"
    internet.record("lovelace.test", "MX", "10 mx1.eu.hoster.co.test.")
    for number, url in enumerate((DATABASE + "hoster.co.test", DATABASE + "lovelace.test", WELL_KNOWN, OWN)):
        internet.page(url, config(at=f"source{number}.test"))
        assert find().imap.host == f"in.source{number}.test"
    assert not [each for each in internet.asked if "ada" in each]


def test_autoconfig_skips_what_cannot_be_used_and_fills_in_placeholders(internet):
    servers = (
        server("pop3", "pop.host.test", 995),
        server("imap", "plain.host.test", 143, "plain"),
        server("imap", "oauth.host.test", 993, login="OAuth2"),
        server("imap", "bad host", 993),
        server("imap", "port.host.test", 99999),
        server("imap", "mail.%EMAILDOMAIN%", 143, "STARTTLS", "%EMAILLOCALPART%"),
        server("smtp", "blocked.host.test", 25, "STARTTLS"),
        server("smtp", "Out.Host.Test", 465, user="%EMAILLOCALPART%+%EMAILDOMAIN%"),
    )
    internet.page(OWN, "\n<?xml version='1.0'?>" + config(*servers))
    account = find()
    assert servers_of(account) == ["mail.lovelace.test:143 starttls", "out.host.test:465"]
    assert (account.provider, account.user, account.smtp_user) == ("", "ada", "ada+lovelace.test")


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<html><p>Welcome",
        config(server("imap", "in.host.test", 993)),
        '<!DOCTYPE c [<!ENTITY e "host.test">]>' + config(),
        config() + " " * look_ups.MAX_BYTES,
    ],
    ids=["empty", "a web page", "no SMTP", "entities", "too large"],
)
def test_a_bad_autoconfig_file_leaves_the_next_source(internet, body):
    internet.page(OWN, body)
    internet.page(WELL_KNOWN, config(at="next.test"))
    assert find().imap.host == "in.next.test"


def test_a_redirect_is_followed_only_with_tls_and_a_good_certificate(internet):
    for host in ("config.host.test", "uncertified.test"):
        internet.page(f"https://{host}/c", config())
    for target in ("http://config.host.test/c", "https://uncertified.test/c", "https://[", OWN):
        internet.page(OWN, status=302, Location=target)
        assert_nothing_is_found()
    assert {port for _, port in internet.dialled} == {443}
    internet.page(OWN, status=302, Location="https://config.host.test/c")
    assert find().imap == IMAP


def test_a_site_at_a_private_address_is_not_asked(internet):
    internet.page(OWN, config())
    internet.addresses["autoconfig.lovelace.test"] = "127.0.0.1"
    assert_nothing_is_found()
    assert OWN not in internet.asked


def test_the_sources_are_asked_side_by_side(internet):
    both = threading.Barrier(2, timeout=look_ups.SECONDS)
    internet.page(OWN, lambda _: (both.wait(), Response("", 404))[1])
    internet.page(WELL_KNOWN, lambda _: (both.wait(), Response(config()))[1])
    assert find().imap == IMAP


def test_a_site_that_never_answers_is_given_up(internet, monkeypatch):
    monkeypatch.setattr(look_ups, "SECONDS", 0.3)
    done = threading.Event()
    internet.page(OWN, lambda _: (done.wait(), Response(config()))[1])
    internet.record("lovelace.test", "MX", "1 smtp.google.com.")
    try:
        assert find().provider == "gmail"
    finally:
        done.set()


@pytest.mark.parametrize(
    ("host", "key"),
    [
        ("ASPMX.L.GOOGLE.COM", "gmail"),
        ("lovelace-test.mail.protection.outlook.com", "microsoft365"),
        ("eur.olc.protection.outlook.com", "outlook"),
        ("in1-smtp.messagingengine.com", "fastmail"),
        ("mx.zoho.eu", "zohopro.eu"),
        ("mx01.mail.icloud.com", "icloud"),
        ("mxext1.mailbox.org", "mailbox.org"),
        ("mx.yandex.net", "yandex"),
    ],
)
def test_ones_own_domain_is_known_by_its_preferred_mx(internet, host, key):
    internet.record("lovelace.test", "MX", "20 backup.google.com.", f"10 {host}.")
    account, provider = find(), providers.PROVIDERS[key]
    assert (account.provider, account.imap, account.login) == (key, provider.imap, provider.login)
    assert account.user == "ada@lovelace.test"


@pytest.mark.parametrize("record", ["0 .", "10 mx.notgoogle.com.", "10 google.com.host.test."])
def test_another_mx_is_not_taken_for_a_provider(internet, record):
    internet.record("lovelace.test", "MX", record)
    assert_nothing_is_found()


def test_autoconfig_that_names_microsoft_leads_to_its_sign_in(internet):
    imap = server("imap", "outlook.office365.com", 993, login="OAuth2")
    internet.page(OWN, config(imap, server("smtp", "smtp.office365.com", 587, "STARTTLS", login="OAuth2")))
    assert (find().provider, find().login) == ("microsoft365", "microsoft")


def test_srv_goes_by_priority_and_skips_what_is_not_offered(internet):
    internet.record("_imaps._tcp.lovelace.test", "SRV", "20 0 993 late.host.test.")
    internet.record("_imap._tcp.lovelace.test", "SRV", "10 1 143 light.host.test.", "10 9 143 heavy.host.test.")
    internet.record("_submissions._tcp.lovelace.test", "SRV", "0 0 465 .")
    assert_nothing_is_found()
    internet.record("_submission._tcp.lovelace.test", "SRV", "0 0 25 blocked.host.test.", "5 0 587 out.host.test.")
    assert servers_of(find()) == ["heavy.host.test:143 starttls", "out.host.test:587 starttls"]


def test_a_calendar_is_found_by_the_table_the_well_known_address_or_srv(internet):
    assert (discovery.calendar_url("a@web.de"), internet.asked) == ("https://caldav.web.de/", [])
    internet.page("https://lovelace.test/.well-known/caldav", "A site that answers every address")
    assert discovery.calendar_url("a@lovelace.test") == ""
    internet.page("https://lovelace.test/.well-known/caldav", status=301, Location="/remote.php/dav/")
    internet.page("https://lovelace.test/remote.php/dav/", status=401)
    assert discovery.calendar_url("a@lovelace.test") == "https://lovelace.test/remote.php/dav/"
    internet.record("_caldavs._tcp.lovelace.test", "SRV", "0 0 8443 dav.lovelace.test.")
    internet.record("_caldavs._tcp.lovelace.test", "TXT", "path=/cal/")
    internet.page("https://dav.lovelace.test:8443/cal/", status=401)
    assert discovery.calendar_url("a@lovelace.test") == "https://dav.lovelace.test:8443/cal/"


def test_srv_cannot_send_the_password_to_a_calendar_in_another_domain(internet):
    internet.record("_caldavs._tcp.lovelace.test", "SRV", "0 0 443 dav.host.test.")
    internet.page("https://dav.host.test/.well-known/caldav", status=401)
    assert discovery.calendar_url("a@lovelace.test") == ""
