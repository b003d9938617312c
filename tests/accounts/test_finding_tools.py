"""What the model is shown and can find of the mail and calendar tools, with and without accounts."""

import json

import pytest

from dormouse_agent import catalogue
from dormouse_agent.loop_tools.tool_matching import matching
from tests.support.accounts.meetings import meeting
from tests.support.mcp_servers import ScriptedMcpServer, listed
from tests.support.mcp_setup import push  # noqa: F401
from tests.support.model import use
from tests.support.samples import MENTION, allowed_group

ACCOUNT_TOOLS = [name for name, spec in catalogue.load().items() if spec.account]


def found(bot, query, **place):
    bot.chat(f"{MENTION} go", use("tool_search", query=query), "Done.", **place)
    return bot.model.requests[-1].results[0]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("check my inbox", "mail_search"),
        ("any new emails?", "mail_search"),
        ("emails from Dana", "mail_search"),
        ("unread mail from the bank", "mail_search"),
        ("read an email", "mail_read"),
        ("reply to Dana", "mail_send"),
        ("email the landlord", "mail_send"),
        ("draft a reply", "mail_draft"),
        ("archive these newsletters", "mail_update"),
        ("what's on tomorrow", "calendar_events"),
        ("what is on today", "calendar_events"),
        ("my schedule for next week", "calendar_events"),
        ("when is my next meeting", "calendar_events"),
        ("am I free on Friday", "calendar_free"),
        ("find a free slot", "calendar_free"),
        ("add an event to my calendar", "calendar_create"),
        ("book an appointment", "calendar_create"),
        ("book a dentist appointment", "calendar_create"),
        ("add an appointment", "calendar_create"),
        ("schedule a meeting with Dana", "calendar_create"),
        ("move my meeting", "calendar_update"),
        ("reschedule the dentist appointment", "calendar_update"),
        ("cancel the meeting", "calendar_delete"),
        ("Remind me 15 minutes before meetings", "calendar_remind"),
        ("notify before calendar events", "calendar_remind"),
        ("meeting reminders", "calendar_remind"),
    ],
)
def test_ordinary_words_find_the_tool(query, name):
    assert name in [spec.name for spec in matching(list(catalogue.load().values()), query)]


def test_with_nothing_connected_no_tool_or_skill_is_shown_and_a_search_says_how_to_connect(bot):
    bot.chat("What can you do?", use("tool_list"), "Much.")
    request = json.dumps(bot.model.requests[-1])
    assert [
        name for name in (*ACCOUNT_TOOLS, "mail_{", "calendar_{", "morning-brief", "inbox-triage") if name in request
    ] == []
    assert "/connect mail does it" in found(bot, "check my inbox")
    assert "/connect mail does it" in found(bot, "mail_search")
    assert "/connect calendar does it" in found(bot, "calendar events tomorrow")
    assert "only in the private chat" in found(bot, "check my inbox", chat_id=allowed_group(bot))
    assert "message_send" in found(bot, "send a message to another chat")


def test_a_servers_tool_that_fits_is_found_in_place_of_that_advice(bot, push):  # noqa: F811
    push(ScriptedMcpServer(bot.site, "mail", [listed("search")]).entry())
    assert found(bot, "search mail") == "mcp__mail__search"


def test_a_tool_is_loaded_with_its_companions_and_a_link_is_said_to_be_read_only(bot, mailbox, servers):
    assert found(bot, "mail_send").split() == ["mail_send", "mail_read", "mail_search"]
    servers.new_calendar().connect_link(bot, meeting("Review", 0))
    assert "an iCal link is read-only" in found(bot, "calendar_create")
