"""Which events get a reminder, and what it does when they move or their server fails."""

from datetime import UTC, datetime

from werkzeug import Response

from dormouse.accounts import store
from dormouse_cli.local.server import json_response
from dormouse_cli.local.telegram.errors import ApiError
from tests.support.accounts.meetings import meeting, next_hour, remind, stamp, titles, until
from tests.support.accounts.servers import event
from tests.support.model import say, use
from tests.support.samples import member


def test_it_follows_an_event_that_is_moved_earlier_later_and_after_its_reminder(bot, calendar):
    start = next_hour(bot)
    calendar.put(meeting("Review", start + 3600), "review")
    remind(bot)
    calendar.put(meeting("Review", start), "review")
    assert until(bot, start - 1000) == []
    calendar.put(meeting("Review", start + 1200), "review")  # Only the look just before sending can see this.
    assert until(bot, start - 900) == []
    assert titles(until(bot, start + 300)) == ["Review"]
    calendar.put(meeting("Review of the plan", start + 1200, uid="Review"), "review")
    assert bot.wait(300) == []
    calendar.put(meeting("Review", start + 2400), "review")
    assert bot.wait(300) == []
    assert titles(until(bot, start + 1500)) == ["Review"]


def test_repeats_and_links_ring_once_and_cancelled_declined_and_all_day_events_never(bot, servers):
    start, calendar = next_hour(bot), servers.new_calendar()
    calendar.connect(bot, name="ada@example.org")
    calendar.put(meeting("Stand-up", start - 86_400, "RRULE:FREQ=DAILY"))
    calendar.put(meeting("Skipped", start - 86_400, "RRULE:FREQ=DAILY", f"EXDATE:{stamp(start)}"))
    calendar.put(meeting("Called off", start, "STATUS:CANCELLED"))
    calendar.put(meeting("Not going", start, "ATTENDEE;PARTSTAT=DECLINED:mailto:ada@example.org"))
    calendar.put(event("SUMMARY:Birthday", f"DTSTART;VALUE=DATE:{datetime.fromtimestamp(start + 86_400, UTC):%Y%m%d}"))
    calendar.connect_link(bot, meeting("Stand-up", start, uid="copy"), "copy")
    calendar.connect_link(bot, meeting("Call", start, "LOCATION:https://meet.example.org/abc"))
    remind(bot)
    [text] = until(bot, start - 900)
    assert sorted(titles([text])) == ["Call", "Stand-up"]
    assert text.count("https://meet.example.org/abc") == 1
    assert until(bot, start + 12 * 3600) == []
    assert titles(until(bot, start + 86_400 - 900)).count("Stand-up") == 1
    assert "Birthday" not in str(bot.items("reminders"))


def test_a_reminder_for_one_event_follows_it_and_then_ends(bot, calendar):
    start = next_hour(bot)
    calendar.put(meeting("Dentist", start), "dentist")
    calendar.put(meeting("Review", start))
    remind(bot, 30, query="dentist", once=True)
    remind(bot, 30, query="dentist", once=True)
    assert bot.chat("/reminders")[0].count("30 min before “dentist”") == 1
    assert titles(until(bot, start - 1800)) == ["Dentist"]
    calendar.put(meeting("Dentist", start + 3600), "dentist")
    assert bot.wait(300) == []
    assert titles(until(bot, start + 1800)) == ["Dentist"]
    assert until(bot, start + 3700) == []
    assert bot.chat("/reminders")[0].startswith("There are no reminders")


def test_it_comes_from_what_was_last_known_and_a_lasting_failure_is_told_once(bot, calendar):
    start = next_hour(bot)
    calendar.put(meeting("Review", start))
    remind(bot)
    calendar.server.on_request = lambda _: Response(status=503)
    assert titles(until(bot, start - 900)) == ["Review"]
    assert bot.wait(600) == []
    [warning] = bot.wait(1300)
    assert "I cannot read your calendar" in warning
    assert "takes no requests just now" in warning
    assert bot.wait(3600) == []


def test_it_comes_although_the_calendars_function_cannot_be_started_and_telegram_fails_once(bot, calendar):
    start = next_hour(bot)
    calendar.put(meeting("Review", start))
    remind(bot)
    down = json_response({"message": "No"}, 400, {"x-amzn-errortype": "InvalidRequestContentException"})
    bot.on_aws(lambda call: call.target.endswith("_tool_calendar"), lambda *_: down, times=10)
    assert until(bot, start - 1000) == []
    bot.expect("Unavailable")
    outage = bot.on_telegram("sendMessage", ApiError(502, "Bad Gateway"), times=100)
    assert until(bot, start - 900) == []
    outage.times = 0
    bot.skip(60)
    assert titles(bot.after(bot.sweep)) == ["Review"]


def test_a_large_link_is_fetched_every_half_hour_and_just_before_a_reminder(bot, servers):
    start, calendar = next_hour(bot), servers.new_calendar()
    calendar.connect_link(bot, meeting("Review", start, "X-FILLER:" + "x" * 250_000))
    calendar.server.requests.clear()
    remind(bot)
    assert [bot.wait(300), bot.wait(300), len(calendar.server.requests)] == [[], [], 1]
    assert [until(bot, start - 1000), len(calendar.server.requests)] == [[], 2]
    assert [titles(until(bot, start - 900)), len(calendar.server.requests)] == [["Review"], 3]


def test_it_ends_with_the_last_calendar_and_its_events_are_dropped(bot, calendar):
    start = next_hour(bot)
    calendar.put(meeting("Review", start))
    remind(bot)
    bot.configure(store.document_id(bot.owner.id))
    assert (until(bot, start - 900), bot.stack.scheduler.schedules) == ([], {})
    assert "Review" not in str(bot.items("reminders"))


def test_a_members_reminder_is_in_their_language_hidden_from_the_owner_and_stops_with_their_access(bot, servers):
    start, ben, calendar = next_hour(bot), member(bot), servers.new_calendar()
    calendar.connect(bot, by=ben).put(meeting("Therapy", start))
    calendar.put(meeting("Lunch", start + 3600))
    bot.chat("Remind me", use("calendar_remind", minutes=15), say(), by=ben)
    bot.chat("/language de", by=ben)
    bot.chat("/timezone Asia/Tokyo", by=ben)
    assert "19:02 (in 15 Minuten)" in until(bot, start - 900)[0]
    assert bot.sent()[-1]["chat"]["id"] == ben.id
    assert "before meetings" not in bot.chat("/reminders")[0] + bot.tool("reminder_list").text
    assert "Therapy" not in bot.tool("database_query", sql="SELECT text FROM messages").text
    bot.chat(f"/deny user {ben.id}")
    calendar.server.requests.clear()
    assert (until(bot, start + 2700), calendar.server.requests) == ([], [])
