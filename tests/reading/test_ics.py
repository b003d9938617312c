"""Calendars and invitations."""

import pytest

from dormouse.reading import office, reader
from dormouse.reading.organizer import ics
from tests.support.model import use

OUTLOOK_ZONE = """BEGIN:VTIMEZONE
TZID:Customized Time Zone
BEGIN:STANDARD
DTSTART:16010101T020000
TZOFFSETFROM:-0400
TZOFFSETTO:-0500
RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:-0500
TZOFFSETTO:-0400
RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
"""


def calendar(*events, before=""):
    entries = "".join(f"BEGIN:VEVENT\nUID:1\n{event}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{before}{entries}END:VCALENDAR\n".replace("\n", "\r\n")


def lines(data, zone="Europe/Berlin"):
    data = data if isinstance(data, bytes) else data.encode()
    return "".join(ics.source(data, "", zone).pieces()).strip().split("\n")


def test_an_invitation_reaches_the_model_with_the_time_of_whoever_asks(bot):
    invitation = calendar(
        "SUMMARY:Review\\, part 2\nDTEND:20270310T150000Z\nDTSTART:20270310T140000Z\n"
        'ORGANIZER;CN="Doe, Jo":MAILTO:jo@example.com\nDESCRIPTION:Bring\\nC:\\\\notes\n'
        "ATTENDEE;PARTSTAT=DECLINED;ROLE=REQ-PARTICIPANT:mailto:al@example.com\nX-MICROSOFT-CDO-IMPORTANCE:1\n"
        "BEGIN:VALARM\nACTION:DISPLAY\nTRIGGER:-PT15M\nEND:VALARM",
        before="METHOD:REQUEST\n",
    )
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-invite", invitation.encode())
    bot.chat("/timezone Asia/Tokyo")
    bot.chat("When?", use("telegram_read_attachment", path="attachments/1-invite"), "Late.")
    assert (
        "[Calendar]\nThis is an invitation.\n\n[Event] Review, part 2\n"
        "Start: Wed 2027-03-10 14:00 UTC = Wed 2027-03-10 23:00 Asia/Tokyo\n"
        "End: Wed 2027-03-10 15:00 UTC = Thu 2027-03-11 00:00 Asia/Tokyo\n"
        "Organizer: Doe, Jo <jo@example.com>\nDescription: Bring\n  C:\\notes\nAttendee: al@example.com, declined\n"
        "Alarm: 0:15:00 before the start"
    ) in bot.model.requests[-1].results[0]


@pytest.mark.parametrize(
    ("start", "shown"),
    [
        (";TZID=Europe/Berlin:20270701T090000", "Thu 2027-07-01 09:00 Europe/Berlin"),
        (
            ";TZID=Tokyo Standard Time:20270701T090000",
            "Thu 2027-07-01 09:00 Asia/Tokyo = Thu 2027-07-01 02:00 Europe/Berlin",
        ),
        (
            ";TZID=Customized Time Zone:20270701T090000",
            "Thu 2027-07-01 09:00 Customized Time Zone (UTC-0400) = Thu 2027-07-01 15:00 Europe/Berlin",
        ),
        (";TZID=Office:20270701T090000", 'Thu 2027-07-01 09:00 in "Office", a zone that is not known'),
        (":20270701T090000", "Thu 2027-07-01 09:00 local time"),
        (";VALUE=DATE:20270701", "Thu 2027-07-01, all day"),
    ],
)
def test_a_time_keeps_its_zone(start, shown):
    assert lines(calendar(f"DTSTART{start}", before=OUTLOOK_ZONE)) == ["[Event]", f"Start: {shown}"]


@pytest.mark.parametrize(("end", "shown"), [("20270702", []), ("20270705", ["Last day: Sun 2027-07-04"])])
def test_whole_days_end_on_the_day_before_the_one_in_the_file(end, shown):
    assert lines(calendar(f"DTSTART;VALUE=DATE:20270701\nDTEND;VALUE=DATE:{end}"))[2:] == shown


def test_repeats_exceptions_and_cancellations_are_shown():
    series = "SUMMARY:Choir\nRRULE:FREQ=WEEKLY;BYDAY=TH\nEXDATE:20270708T180000,20270715T180000"
    moved = "SUMMARY:Choir\nRECURRENCE-ID:20270722T180000\nSTATUS:CANCELLED"
    assert lines(calendar(series, moved, before="METHOD:CANCEL\n")) == [
        "This is a cancellation: what follows is called off.",
        "",
        "[Event] Choir",
        "Repeats: FREQ=WEEKLY;BYDAY=TH",
        "Except on: Thu 2027-07-08 18:00 local time; Thu 2027-07-15 18:00 local time",
        "",
        "[Event] Choir",
        "Replaces the occurrence of: Thu 2027-07-22 18:00 local time",
        "Status: CANCELLED",
    ]


def test_a_damaged_entry_is_shown_as_written_and_spoils_no_other():
    text = "\n".join(lines(calendar("DTSTART:soon", "SUMMARY:Fine", "SUMMARY:Cut").rpartition("END:VEVENT")[0]))
    assert text.count("damaged or cut short") == 2
    assert all(part in text for part in ("DTSTART:soon", "[Event] Fine", "SUMMARY:Cut"))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode().replace("ü".encode(), b"\xc3\r\n \xbc", 1),
        lambda text: text.replace("\r\n", "\n").encode("utf-8-sig"),
        lambda text: text.replace("\r\n", "\r").encode("cp1252"),
        lambda text: ("\r\n" + text.replace("BEGIN", "begin")).encode("utf-16"),
    ],
    ids=["folded in a letter", "marked", "code page", "wide"],
)
def test_it_reads_alike_however_it_was_saved(saved):
    data = saved(calendar("SUMMARY:Frühstück bei Müllers\nLOCATION:Köln\\, Hauptstraße 5"))
    assert reader.read(data).text == "[Calendar]\n\n[Event] Frühstück bei Müllers\nLocation: Köln, Hauptstraße 5\n"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("DTSTART;TZID=EST:20260701T090000", "09:00 America/New_York = Wed 2026-07-01 06:00"),
        ("DTSTART;TZID=Europe/Berlin;VALUE=DATE:20260701", "Start: Wed 2026-07-01, all day"),
        ("DTSTART;VALUE=DATE;TZID=Europe/Berlin:20260701", "Start: Wed 2026-07-01, all day"),
        ("SUMMARY;ENCODING=QUOTED-PRINTABLE;CHARSET=UTF-8:Gr=C3=B6=C3=9Fe", "[Event] Größe"),
        ("BEGIN:VALARM \nTRIGGER:-P1D\nEND:VALARM ", "Alarm: 1 day before"),
        ("X-MICROSOFT-SKYPETEAMSMEETINGURL:https://teams.example/1", "Teams link: https://teams.example/1"),
    ],
)
def test_what_programs_write_beside_the_standard_keeps_its_meaning(written, shown):
    data = f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{written}\nEND:VEVENT\nEND:VCALENDAR\n".encode()
    assert shown in office.read(data, "", 0, "America/Los_Angeles").text
