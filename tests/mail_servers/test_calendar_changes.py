"""calendar_create, calendar_update and calendar_delete, on Radicale."""

import io
import re

import pytest
from icalendar import Calendar
from werkzeug.wrappers import Response

from tests.support.accounts.calendar_calls import BERLIN, STAND_UP, body_of, id_in, listed, ok, refused, weekly
from tests.support.accounts.servers import event

GUESTS = ("ORGANIZER:mailto:ada@example.org", "ATTENDEE;PARTSTAT=ACCEPTED:mailto:dana@example.org")


def stored(calendar):
    return Calendar.from_ical(calendar.text()).events


def unfolded(calendar):
    return calendar.text().replace("\r\n ", "")


def ids(bot):
    return list(listed(bot).values())


def times(bot):
    return [each.removesuffix(" Stand-up") for each in listed(bot)]


def test_a_weekly_event_keeps_its_time_when_the_clocks_change(bot, calendar):
    rule = "FREQ=WEEKLY;BYDAY=MO;UNTIL=20310331"
    text = ok(bot, "create", title="Stand-up", start="2031-03-22T14:10", minutes=30, repeat=rule, alarm_minutes=10)
    assert "Mon 2031-03-24 14:10-14:40" in text and "Europe/Berlin" in text and "Alarm: 10 min before" in text
    assert times(bot) == ["Mon 03-24 14:10-14:40", "Mon 03-31 14:10-14:40"]
    assert f"DTSTART;{BERLIN}:20310324T141000" in calendar.text() and "BEGIN:VTIMEZONE" in calendar.text()


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Phoenix"])
def test_an_all_day_event_is_stored_as_dates(bot, calendar, zone):
    bot.chat(f"/timezone {zone}")
    assert "Tue 2031-09-30 all day" in ok(bot, "create", title="Fair", start="2031-09-30")
    assert "DTSTART;VALUE=DATE:20310930" in calendar.text() and "DTEND;VALUE=DATE:20311001" in calendar.text()


def test_an_event_in_another_zone_is_told_in_both(bot, calendar):
    text = ok(bot, "create", title="Call", start="2031-03-10T09:00", timezone="New York")
    assert "14:00-15:00" in text and 'stored as Mon 2031-03-10 09:00 in "America/New_York"' in text
    assert "10:00 in" in ok(bot, "update", id=id_in(text), start="2031-03-10T15:00")


def test_text_stays_text(bot, calendar):
    text = 'a, b; "c": C:\\New\\n 100%2C\nEND:VEVENT\nATTENDEE:mailto:eve@example.org'
    ok(bot, "create", title=text, start="2031-03-10T09:00", location=text, description=text.replace("\n", "\r\n"))
    [one] = stored(calendar)
    assert (one["SUMMARY"], one["LOCATION"], one["DESCRIPTION"]) == (text, text, text) and "ATTENDEE" not in one


def test_deleting_one_occurrence_leaves_the_rest_and_the_last_takes_the_event_along(bot, calendar):
    calendar.put(weekly(rule="FREQ=WEEKLY;COUNT=2"))
    first, second = ids(bot)
    assert "this occurrence only" in ok(bot, "delete", id=first)
    assert f"EXDATE;{BERLIN}:20310310T141000" in calendar.text() and ids(bot) == [second]
    assert "was deleted" in refused(bot, "delete", id=first)
    ok(bot, "delete", id=second)
    assert not stored(calendar)


def test_a_moved_occurrence_is_saved_with_its_master_and_can_be_moved_again_and_deleted(bot, calendar):
    calendar.put(weekly("X-COLOUR;X-A=b:red\\, dark", "SEQUENCE:3", "CATEGORIES:a,b"))
    second = ids(bot)[1]
    ok(bot, "update", id=second, start="2031-03-18T09:00")
    assert id_in(ok(bot, "update", id=second, start="2031-04-05T10:00")) == second
    master, override = stored(calendar)
    assert "RRULE" in master and "RRULE" not in override and master["SEQUENCE"] == 5
    assert f"RECURRENCE-ID;{BERLIN}:20310317T141000" in calendar.text()
    assert calendar.text().count("X-COLOUR;X-A=b:red\\, dark") == calendar.text().count("CATEGORIES:a,b") == 2
    assert times(bot)[1:] == ["Mon 03-24 14:10-14:40", "Mon 03-31 14:10-14:40", "Sat 04-05 10:00-10:30"]
    ok(bot, "delete", id=second)
    assert len(stored(calendar)) == 1 and len(times(bot)) == 3


def test_a_moved_series_keeps_its_exceptions(bot, calendar):
    calendar.put(weekly(rule="FREQ=WEEKLY;BYDAY=MO;UNTIL=20310407T121000Z"))
    _, deleted, moved, renamed, last = ids(bot)
    ok(bot, "delete", id=deleted)
    ok(bot, "update", id=moved, start="2031-03-27T08:00")
    ok(bot, "update", id=renamed, title="Retro")
    ok(bot, "update", id=last, which="all", start="2031-04-08T16:00")
    expected = [
        "Tue 03-11 16:00-16:30",
        "Thu 03-27 08:00-08:30",
        "Tue 04-01 16:00-16:30 Retro",
        "Tue 04-08 16:00-16:30",
    ]
    assert times(bot) == expected
    ok(bot, "update", id=ids(bot)[0], which="all", start="2031-03-11")
    assert times(bot) == ["Tue 03-11 all day", expected[1], "Tue 04-01 all day Retro", "Tue 04-08 all day"]
    ok(bot, "delete", id=ids(bot)[2])
    assert len(times(bot)) == 3
    ok(bot, "delete", id=ids(bot)[1], which="all")
    assert not stored(calendar)


def test_this_and_the_following_occurrences_are_changed_or_deleted(bot, calendar):
    calendar.put(weekly(f"EXDATE;{BERLIN}:20310324T141000"))
    ok(bot, "update", id=ids(bot)[1], which="following", start="2031-03-17T09:00")
    assert times(bot) == ["Mon 03-10 14:10-14:40", "Mon 03-17 09:00-09:30", "Mon 03-31 09:00-09:30"]
    ok(bot, "delete", id=ids(bot)[2], which="following")
    assert times(bot) == ["Mon 03-10 14:10-14:40", "Mon 03-17 09:00-09:30"]


def test_a_series_that_cannot_simply_be_shifted_is_refused(bot, calendar):
    calendar.put(weekly(rule="FREQ=MONTHLY;BYDAY=2MO"), "one")
    assert "Give the new rule" in refused(bot, "update", id=ids(bot)[0], which="all", start="2031-03-11T14:10")
    calendar.put(event("SUMMARY:Rent", "DTSTART;VALUE=DATE:20310228", "RRULE:FREQ=MONTHLY", uid="weekly"), "one")
    assert "months differ" in refused(bot, "update", id=ids(bot)[0], which="all", start="2031-04-02")


def test_an_event_in_a_zone_of_outlooks_keeps_it(bot, calendar):
    zone = "BEGIN:STANDARD\r\nDTSTART:16010101T000000\r\nTZOFFSETFROM:+0300\r\nTZOFFSETTO:+0300\r\nEND:STANDARD"
    text = weekly().replace("Europe/Berlin", "Customized Time Zone")
    definition = f"BEGIN:VTIMEZONE\r\nTZID:Customized Time Zone\r\n{zone}\r\nEND:VTIMEZONE\r\n"
    calendar.put(text.replace("BEGIN:VEVENT", f"{definition}BEGIN:VEVENT"))
    ok(bot, "update", id=ids(bot)[1], start="2031-03-18T09:00")
    ok(bot, "delete", id=ids(bot)[2])
    ok(bot, "update", id=ids(bot)[0], which="all", start="2031-03-10T13:00")
    assert times(bot) == ["Mon 03-10 13:00-13:30", "Tue 03-18 09:00-09:30", "Mon 03-31 14:00-14:30"]
    assert "DTSTART;TZID=Customized Time Zone:20310310T150000" in calendar.text().replace('"', "")


def test_a_floating_series_stays_floating_and_gets_an_end(bot, calendar):
    calendar.put(event("SUMMARY:Stand-up", "DTSTART:20310310T100000", "DURATION:PT1H", "RRULE:FREQ=DAILY;COUNT=3"))
    ok(bot, "delete", id=ids(bot)[1])
    ok(bot, "update", id=ids(bot)[0], which="all", start="2031-03-10T11:00")
    assert times(bot) == ["Mon 03-10 11:00-12:00", "Wed 03-12 11:00-12:00"]
    assert "DTSTART:20310310T110000\r" in calendar.text() and "DTEND:20310310T120000\r" in calendar.text()


def test_a_changed_rule_or_alarm_is_stored_or_an_error(bot, calendar):
    calendar.put(weekly())
    first = ids(bot)[0]
    assert 'which="all"' in refused(bot, "update", id=first, repeat="FREQ=DAILY")
    ok(bot, "update", id=first, which="all", repeat="FREQ=DAILY;COUNT=2", alarm_minutes=15)
    assert len(times(bot)) == 2 and "TRIGGER:-PT15M" in calendar.text()

    def drop_alarm_and_rule(request):
        if request.method == "PUT":
            body = re.sub(rb"(?s)BEGIN:VALARM.*END:VALARM\r\n|;COUNT=5", b"", request.get_data())
            request.environ.update({"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))})

    calendar.server.on_request = drop_alarm_and_rule
    text = refused(bot, "update", id=first, which="all", repeat="FREQ=DAILY;COUNT=5", alarm_minutes=5)
    assert "did not keep this as it was sent: alarm, repeat rule" in text
    ok(bot, "update", id=first, which="all", repeat="", alarm_minutes=-1)
    assert times(bot) == ["Mon 03-10 14:10-14:40"]


def test_attendees_are_saved_so_that_the_server_mails_nobody(bot, servers):
    calendar = servers.new_calendar().connect(bot, name="ada@example.org")
    text = ok(bot, "create", title="Talk", start="2031-03-09T09:00", attendees=["Bo Li <bo@example.org>"])
    assert "No mail was sent" in text
    calendar.put(event(*STAND_UP, *GUESTS))
    ok(bot, "update", id=ids(bot)[1], attendees=["dana@example.org", "eve@example.org"])
    people = re.findall(r"^(?:ATTENDEE|ORGANIZER).*", unfolded(calendar), re.MULTILINE)
    assert len(people) == 5 and all("SCHEDULE-AGENT=CLIENT" in each for each in people)
    assert "PARTSTAT=ACCEPTED" in next(each for each in people if "dana" in each)


def test_attendees_whom_the_server_invited_are_left_to_it_since_it_would_cancel_them(bot, calendar):
    calendar.put(event(*STAND_UP, *GUESTS))
    schedules = Response(headers={"DAV": "1, calendar-access, calendar-auto-schedule"})
    calendar.server.on_request = lambda request: request.method == "OPTIONS" and schedules
    assert "may have mailed the attendees" in ok(bot, "update", id=ids(bot)[0], title="Retro")
    assert "SCHEDULE-AGENT" not in unfolded(calendar)


@pytest.mark.parametrize("which", ["this", "following"])
def test_a_change_made_elsewhere_meanwhile_is_not_overwritten(bot, calendar, which):
    calendar.put(weekly(), "weekly")
    second = ids(bot)[1]

    def change_first(request):
        if request.method == "PUT" and "If-Match" in request.headers:
            calendar.put(weekly("LOCATION:Roof"), "weekly")

    calendar.server.on_request = change_first
    assert "changed elsewhere" in refused(bot, "update", id=second, which=which, title="Retro")
    assert [(each["SUMMARY"], each["LOCATION"]) for each in stored(calendar)] == [("Stand-up", "Roof")]


def test_a_server_as_strict_as_icloud_takes_every_change_from_a_new_process(bot, calendar):
    def like_icloud(request):
        body = body_of(request)
        lacks_end = request.method == "PUT" and body.count(b"BEGIN:VEVENT") != body.count(b"\nDTEND")
        if b'name="UID"' in body or request.headers.get("If-Match") == "*" or lacks_end:
            return Response(status=412)
        return None

    calendar.put(event(*STAND_UP[:2], "DURATION:PT1H"), "a b@c")
    [id_] = ids(bot)
    calendar.server.on_request = like_icloud
    bot.stack.processes.kill("ToolCalendarFunction", idle_too=True)
    ok(bot, "update", id=id_, title="Retro")
    ok(bot, "delete", id=id_)
    ok(bot, "delete", id=id_in(ok(bot, "create", title="Talk", start="2031-03-09T09:00")))
    assert not stored(calendar)


def test_a_calendar_is_chosen_by_name_and_a_read_only_one_refuses(bot, calendar):
    calendar.add_calendar("Club")
    calendar.connect_link(bot, event(*STAND_UP))
    assert "read-only iCal link" in refused(bot, "delete", id=ids(bot)[0])
    new = {"title": "Talk", "start": "2031-03-09T09:00"}
    assert 'in "Home"' in ok(bot, "create", **new) and 'in "Club"' in ok(bot, "create", **new, calendar="club")
    assert f'There are: "Home of {calendar.user}", "Club of' in refused(bot, "create", **new, calendar="feed")
    calendar.server.on_request = lambda request: request.method == "PUT" and Response(status=403)
    assert "may be read-only" in refused(bot, "create", **new)


def test_bad_arguments_are_named_and_store_nothing(bot, calendar):
    for name, value in [
        ("title", " "),
        ("start", "2031-02-30T09:00"),
        ("end", "2031-03-10T08:00"),
        ("end", "2031-03-11"),
        ("timezone", "Mars/Olympus"),
        ("attendees", ["a@example.org\r\nX:y"]),
        ("repeat", "weekly"),
        ("repeat", "FREQ=SECONDLY"),
        ("repeat", "FREQ=DAILY;COUNT=0"),
        ("repeat", "FREQ=WEEKLY;BYDAY=XX"),
        ("repeat", "FREQ=DAILY;UNTIL=20300101"),
        ("repeat", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"),
    ]:
        arguments = {"title": "Talk", "start": "2031-03-10T09:00", name: value}
        assert refused(bot, "create", **arguments).startswith(f"{name}:")
    assert not stored(calendar)
