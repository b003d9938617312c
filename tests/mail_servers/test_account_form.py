"""The form for an account's secret, against real servers."""

import pytest

from dormouse.accounts.record import Server
from tests.support.accounts import phone, tls
from tests.support.accounts.phone import accounts, submit
from tests.support.accounts.servers import event


@pytest.fixture
def caldav(bot, servers, tmp_path):
    with phone.trusting(bot, tmp_path, servers.caldav.port):
        yield servers.caldav


def feed(name=""):
    text = event("DTSTART:20270101T100000Z")
    return text.replace("VERSION:2.0", f"VERSION:2.0\r\nX-WR-CALNAME:{name}") if name else text


def test_a_server_that_is_down_is_shown_and_the_fifth_failure_closes_the_form(bot, servers):
    account = servers.new_mailbox().account(imap=Server(host=tls.HOST, port=tls.free_port()))
    url = phone.plant_form(bot, account)
    pages = [submit(bot, tls.PASSWORD, url) for _ in range(6)]
    assert [status for status, _, _ in pages] == [400, 400, 400, 400, 410, 410]
    assert "It may be down" in pages[0][1] and "last attempt" in pages[4][1]
    assert accounts(bot) == []


@pytest.mark.parametrize("password", ["xkqmbzrtwplvahdn", "xkqm bzrt wplv ahdn"])
def test_four_groups_with_spaces_work_whether_or_not_the_spaces_belong_to_it(bot, servers, monkeypatch, password):
    monkeypatch.setattr(tls, "PASSWORD", password)
    url = phone.plant_form(bot, account := servers.new_calendar().account())
    assert submit(bot, "xkqm\xa0bzrt wplv ahdn \n", url)[0] == 200
    assert phone.secrets(bot, account) == [password]


def test_the_form_asks_for_a_caldav_user_that_the_command_did_not_name(bot, servers, caldav):
    first, second = servers.new_calendar(), servers.new_calendar()
    bot.chat(f"/connect calendar {caldav.url}")
    assert "Enter the user name" in submit(bot, tls.PASSWORD)[1]
    assert "is connected" in submit(bot, tls.PASSWORD, user=first.user)[2][0]
    bot.chat(f"/connect calendar {caldav.url} user {second.user}")
    assert 'name="user"' not in phone.open_form(bot).text
    assert submit(bot, tls.PASSWORD)[0] == 200
    assert [each["name"] for each in accounts(bot)] == [first.user, second.user]


def test_links_get_distinct_names_and_are_stored_only_as_secrets(bot, caldav):
    caldav.links |= {"hidden1": feed("Müll\\, Papier"), "hidden2": feed("Müll\\, Papier"), "hidden3": feed()}
    bot.chat("/connect calendar")
    bot.press("An iCal link")
    assert "begins with https://" in submit(bot, "hidden1")[1]
    assert "no calendar at that link" in submit(bot, f"{caldav.url}links/hidden0")[1]
    for name in ("hidden1", "hidden2", "hidden3", "hidden2"):
        assert "read-only" in submit(bot, f"{caldav.url}links/{name}".replace("https", "webcal"))[2][0]
        bot.chat("/connect calendar link")
    assert [each["name"] for each in accounts(bot)] == ["Müll, Papier", "Müll, Papier 2", tls.HOST]
    assert {(each["url"], each["is_link"]) for each in accounts(bot)} == {(caldav.url, True)}
    assert "links/hidden" not in phone.everything_kept(bot)
    assert "I have deleted the link" in bot.chat("/disconnect müll, papier 2")[0]


def test_a_link_in_the_chat_is_not_kept_and_leads_to_the_form(bot, caldav):
    caldav.links["hidden.ics"] = feed("Work")
    link = f"{caldav.url}links/hidden.ics"
    for text in (f"/connect calendar {link}", link):
        assert any("I have not kept it" in each for each in bot.chat(text))
    assert "The calendar Work is connected" in submit(bot, link)[2][0]
    assert "hidden.ics" not in phone.everything_kept(bot)


def test_a_url_that_needs_no_login_becomes_a_link(bot, caldav):
    caldav.links["holidays"] = feed("Holidays")
    bot.chat(f"/connect calendar {caldav.url}links/holidays")
    assert "Holidays is connected, read-only" in submit(bot, "")[2][0]
