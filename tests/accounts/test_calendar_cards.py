"""When the calendar tools ask, and what their cards say."""

from tests.support.accounts.calendar_calls import MARCH, id_in, listed, ok, weekly
from tests.support.model import use


def test_a_plain_event_is_added_without_a_question_and_only_once_after_a_crash(bot, calendar):
    def crash_after_storing(request):
        if request.method == "REPORT":
            calendar.server.on_request = None
            bot.kill("ToolCalendarFunction")

    bot.expect("gave no result")
    calendar.server.on_request = crash_after_storing
    call = use("calendar_create", title="Dentist", start="2031-03-10T09:00")
    [reply] = bot.chat("Dentist on Monday", call, lambda request: request.results[0])
    assert "Created" in reply and list(listed(bot)) == ["Mon 03-10 09:00-10:00 Dentist"]


def test_attendees_ask_and_the_card_is_in_words(bot, calendar):
    details = {
        "repeat": "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO;COUNT=5",
        "alarm_minutes": 10,
        "attendees": ["bo@example.org"],
    }
    call = use("calendar_create", title="Review", start="2031-03-10T09:00", end="2031-03-10T09:45", **details)
    [card] = bot.chat("Set it up", call)
    assert card.splitlines()[:7] == [
        "🔐 Add Review to the calendar: Monday, 10 March 2031 at 09:00–09:45",
        "→ No mail is sent to the attendees.",
        "• Attendees: bo@example.org",
        "• End: Monday, 10 March 2031 at 09:45",
        "• Repeats: every 2 weeks, on Mondays, 5 times",
        "• Alarm: 10 minutes before",
        "• Calendar: Home",
    ]


def test_after_reading_a_move_asks_with_the_old_and_the_new_time(bot, calendar):
    calendar.put(weekly())
    move = lambda request: use("calendar_update", id=id_in(request.results[0]), start="2031-03-11T09:00")  # noqa: E731
    [card] = bot.chat("Move it", use("calendar_events", **MARCH), move)
    assert card.splitlines()[:2] == [
        "🔐 Move the event Stand-up (Monday, 10 March 2031 at 14:10–14:40) to Tuesday, 11 March 2031 at 09:00–09:30",
        "• Applies to: only this occurrence",
    ]
    bot.model.will("Moved.")
    bot.press("Approve")
    assert "Tue 03-11 09:00-09:30 Stand-up" in listed(bot)


def test_deleting_always_asks_and_says_how_much(bot, calendar):
    id_ = id_in(ok(bot, "create", title="Fair", start="2031-03-10", end="2031-03-11", repeat="FREQ=YEARLY"))
    [card] = bot.chat("Delete it", use("calendar_delete", id=id_, which="all"))
    assert card.splitlines()[:2] == [
        "🔐 Delete the event Fair (Monday, 10 March 2031 – Tuesday, 11 March 2031, all day)",
        "• Applies to: all occurrences, past ones too",
    ]


def test_nobody_is_asked_about_a_call_that_cannot_work(bot, calendar):
    [reply] = bot.chat("Delete it", use("calendar_delete", id="7"), lambda request: request.results[0])
    assert "is no event's id" in reply


def test_fastmail_mails_attendees_only_after_a_card_that_says_so(bot, servers):
    servers.new_calendar().connect(bot, provider="fastmail")
    id_ = id_in(ok(bot, "create", title="Talk", start="2031-03-10T09:00", attendees=["bo@example.org"]))
    rename = lambda _: use("calendar_update", id=id_, title="Chat")  # noqa: E731
    [card] = bot.chat("Rename it", rename, use("calendar_events", **MARCH), rename)
    assert "may mail the attendees about this: bo@example.org" in card
    assert list(listed(bot)) == ["Mon 03-10 09:00-10:00 Talk"]
