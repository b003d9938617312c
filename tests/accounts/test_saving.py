"""An account is stored only once its logins work."""

import json

from tests.support.accounts import tls
from tests.support.accounts.servers import event, save


def stored(bot):
    found = [json.loads(item["body"]) for item in bot.items("config") if item["id"] == f"accounts:{bot.owner.id}"]
    return [account["name"] for each in found for account in (*each["mail"], *each["calendars"])]


def test_a_mailbox_a_calendar_and_a_link_are_stored_without_their_secrets(bot, mailbox, calendar):
    calendar.connect_link(bot, event("DTSTART:20270101T100000Z"), name="holidays")
    assert stored(bot) == [mailbox.address, calendar.user, "holidays"]
    everything = json.dumps([bot.items("config"), bot.logs], default=str)
    assert tls.PASSWORD not in everything and "/links/" not in everything


def test_connecting_again_keeps_the_accounts_place(bot, servers, mailbox):
    second = servers.new_mailbox().connect(bot)
    mailbox.connect(bot)
    assert stored(bot) == [mailbox.address, second.address]


def test_a_wrong_password_stores_nothing(bot, servers):
    for account in (servers.new_mailbox().account(), servers.new_calendar().account()):
        response = save(bot, account, "not-the-password")
        assert (
            response.is_login_refused
            and "refused this password" in response.problem
            and "/connect" not in response.problem
        )
    assert stored(bot) == []


def test_the_eleventh_account_is_refused(bot, servers, calendar):
    for number in range(9):
        calendar.connect_link(bot, event("DTSTART:20270101T100000Z"), name=f"feed{number}")
    assert "10 accounts already" in save(bot, servers.new_mailbox().account()).problem
