"""Reminders before meetings, from the request to their end. tests/mail_servers has the kinds of events and faults."""

from datetime import datetime
from zoneinfo import ZoneInfo

from tests.accounts.test_life_cycle import cli
from tests.support import inventory
from tests.support.accounts.meetings import meeting, next_hour, remind, titles, until
from tests.support.model import say, use


def test_a_reminder_comes_once_before_a_meeting_with_no_model_until_it_is_cancelled(bot, calendar):
    start = next_hour(bot)
    notes = "DESCRIPTION:Read https://example.org/plan and join https://example.zoom.us/j/12?pwd=x."
    calendar.put(meeting("Review", start, "LOCATION:Room 4", notes))
    calendar.put(meeting("Later", start + 3600))
    search = use("tool_search", query="Remind me 15 minutes before meetings")
    [receipt] = bot.chat("Remind me 15 minutes before meetings", search, use("calendar_remind", minutes=15), say())
    assert receipt == "⏰ Reminder 1: 15 min before meetings\nFor every such event in your calendar, even if it moves"
    assert bot.chat("/reminders") == [receipt.removeprefix("⏰ ")]
    assert until(bot, start - 1000) == []
    assert [each["at"] for each in bot.stack.scheduler.schedules.values()] == [start - 900]
    local = datetime.fromtimestamp(start, ZoneInfo("Europe/Berlin"))
    expected = f"⏰ Review\n{local:%A %H:%M} (in 15 minutes)\n📍 Room 4\nhttps://example.zoom.us/j/12?pwd=x"
    assert until(bot, start - 900) == [expected]
    assert bot.wait(300) == []
    assert len(bot.model.requests) == 3
    assert inventory.unlisted_writes(bot) == []

    [card] = bot.chat("Stop that", use("reminder_cancel", reminder_id=1))
    assert "holds text from outside" in card
    bot.chat("/reminders cancel 1")
    assert (until(bot, start + 2700), bot.stack.scheduler.schedules) == ([], {})


def test_the_sweep_asks_nothing_of_calendars_for_a_person_with_no_such_reminder(bot, calendar):
    calendar.server.requests.clear()
    bot.after(bot.sweep)
    assert (bot.invocations("tool_calendar"), calendar.server.requests) == ([], [])


def test_the_sweep_takes_up_a_reminder_whose_schedule_was_lost(bot, calendar):
    start = next_hour(bot)
    calendar.put(meeting("Review", start))
    remind(bot)
    bot.stack.scheduler.schedules.clear()
    assert until(bot, start - 800) == []
    assert titles(bot.after(bot.sweep)) == ["Review"]
    assert len(bot.stack.scheduler.schedules) == 1


def test_it_goes_on_after_a_restore_and_piles_nothing_up(bot, calendar, tmp_path):
    remind(bot)
    cli(bot, "backup", file := tmp_path / "bot.zip")
    bot.reset()
    start = next_hour(bot)
    cli(bot, "restore", file, "--yes")
    calendar.connect(bot).put(meeting("Review", start))
    bot.after(bot.sweep)

    def sizes_after_a_reading():
        assert bot.wait(300) == []
        return len(bot.stack.scheduler.schedules), [len(bot.items(each)) for each in ("reminders", "inbox", "messages")]

    assert sizes_after_a_reading() == sizes_after_a_reading()
    assert titles(until(bot, start - 900)) == ["Review"]


def test_forgetting_a_title_takes_it_from_the_stored_events_and_ends_a_reminder_for_it(bot, calendar):
    calendar.put(meeting("Doctor Quillfeather", next_hour(bot)))
    remind(bot, query="Quillfeather")
    bot.chat("/forget Quillfeather")
    bot.press("Forget")
    assert "Quillfeather" not in str(bot.items("reminders"))
    assert bot.chat("/reminders")[0].startswith("There are no reminders")
