"""calendar_events and calendar_free, on Radicale and on iCal links."""

import base64

import pytest
from werkzeug.wrappers import Response

from tests.support.accounts.calendar_calls import BERLIN, MARCH, STAND_UP, body_of, file_of, listed, ok, refused, weekly
from tests.support.accounts.calendar_server import CalendarServer
from tests.support.accounts.servers import TestCalendar, event, save

CALDAV = "urn:ietf:params:xml:ns:caldav"
DAY = {"since": "2031-03-10", "until": "2031-03-10"}


def at(title, start, end, *lines):
    return event(f"SUMMARY:{title}", f"DTSTART:20310310T{start}00", f"DTEND:20310310T{end}00", *lines)


def test_repeats_are_expanded_with_their_exceptions(bot, calendar):
    def override(day, *lines):
        return event("SUMMARY:Other", f"RECURRENCE-ID;{BERLIN}:2031{day}T141000", *lines, uid="weekly")

    master = weekly(f"EXDATE;{BERLIN}:20310317T141000", f"RDATE;{BERLIN}:20310312T141000", rule="FREQ=WEEKLY")
    moved = override("0324", f"DTSTART;{BERLIN}:20310325T090000", "DURATION:PT1H")
    calendar.put(file_of(master, moved, override("0407", f"DTSTART;{BERLIN}:20310407T141000", "STATUS:CANCELLED")))
    assert list(listed(bot)) == [
        "Mon 03-10 14:10-14:40 Stand-up",
        "Wed 03-12 14:10-14:40 Stand-up",
        "Tue 03-25 09:00-10:00 Other",
        "Mon 03-31 14:10-14:40 Stand-up",
    ]


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Phoenix"])
def test_all_day_and_floating_events_do_not_shift(bot, calendar, zone):
    bot.chat(f"/timezone {zone}")
    calendar.put(event("SUMMARY:Fair", "DTSTART;VALUE=DATE:20310310", "DTEND;VALUE=DATE:20310311"))
    calendar.put(event("SUMMARY:Trip", "DTSTART;VALUE=DATE:20310308", "DTEND;VALUE=DATE:20310311"))
    calendar.put(event("SUMMARY:Pill", "DTSTART:20310303T233000", "RRULE:FREQ=DAILY;UNTIL=20310310T233000"))
    expected = ["Sat 03-08 to Mon 03-10 all day Trip", "Mon 03-10 all day Fair", "Mon 03-10 23:30 Pill"]
    assert list(listed(bot, **DAY)) == expected
    assert ok(bot, "events", since="2031-03-11", until="2031-03-11") == "No events."


def test_a_link_is_read_with_the_zones_and_oddities_of_other_programs(bot, servers):
    def custom(offset):
        rule = (
            f"BEGIN:STANDARD\r\nDTSTART:16010101T000000\r\nTZOFFSETFROM:{offset}\r\nTZOFFSETTO:{offset}\r\nEND:STANDARD"
        )
        text = event(f"SUMMARY:Custom {offset}", "DTSTART;TZID=Custom:20310310T120000")
        return text.replace(
            "BEGIN:VEVENT", f"BEGIN:VTIMEZONE\r\nTZID:Custom\r\n{rule}\r\nEND:VTIMEZONE\r\nBEGIN:VEVENT"
        )

    text = file_of(
        event("SUMMARY:Windows", "DTSTART;TZID=Pacific Standard Time:20310310T090000"),
        event("SUMMARY:Lone", "RECURRENCE-ID:20310309T100000Z", "DTSTART:20310310T100000Z"),
        event("SUMMARY:Last day", f"DTSTART;{BERLIN}:20310303T200000", "RRULE:FREQ=WEEKLY;UNTIL=20310310"),
        event("SUMMARY:Since summer", "DTSTART:20300701T060000Z", "RRULE:FREQ=DAILY"),
    ).replace("PRODID", "X-WR-TIMEZONE:Europe/Berlin\r\nPRODID")
    links = servers.new_calendar().connect_link(bot, text)
    links.connect_link(bot, custom("+0000"), "one").connect_link(bot, custom("-0200"), "two")
    assert [each.removeprefix("Mon 03-10 ") for each in listed(bot, **DAY)] == [
        "08:00 Since summer",
        "11:00 Lone",
        "13:00 Custom +0000",
        "15:00 Custom -0200",
        "17:00 Windows",
        "20:00 Last day",
    ]


@pytest.mark.parametrize("line_end", ["\r", "\n", "  \r\n"])
def test_a_link_is_read_whatever_its_lines_end_with(bot, servers, line_end):
    servers.new_calendar().connect_link(bot, weekly().replace("\r\n", line_end))
    assert len(listed(bot)) == 4


def test_a_link_may_be_folded_within_a_character(bot, servers):
    data = at("Café mit Jürgen", "1000", "1100").encode().replace(b"\xc3\xa9", b"\xc3\r\n \xa9")
    servers.new_calendar().connect_link(bot, data)
    assert list(listed(bot, **DAY)) == ["Mon 03-10 10:00-11:00 Café mit Jürgen"]


def test_a_broken_invitation_is_named_and_hides_nothing(bot, servers):
    start = "DTSTART:20300310T100000Z"
    broken = {
        "Bad date": ["DTSTART:20311345T990000"],
        "No start": [],
        "Backwards": ["DTSTART:20310310T100000Z", "DTEND:20310309T100000Z"],
        "Bad rule": [start, "RRULE:FREQ=SOMETIMES"],
        "Each second": [start, "RRULE:FREQ=SECONDLY"],
        "Never": [start, "RRULE:FREQ=SECONDLY;BYSETPOS=2;BYMONTH=1;COUNT=1"],
        "No step": [start, "RRULE:FREQ=DAILY;INTERVAL=0"],
        "On Mars": ["DTSTART;TZID=Mars/Olympus:20310310T100000"],
    }
    events = [event(f"SUMMARY:{title}", *lines) for title, lines in broken.items()]
    servers.new_calendar().connect_link(
        bot, file_of(*events, event(*STAND_UP, "BEGIN:VALARM", "TRIGGER:x", "END:VALARM"))
    )
    text = ok(bot, "events", **DAY)
    assert {line.split('"')[1] for line in text.splitlines() if line.startswith("Warning")} == set(broken)
    assert '14:10-14:40 "Stand-up"' in text and "unknown time zone Mars/Olympus" in text


def test_a_calendar_that_fails_is_named_and_no_time_is_called_free(bot, calendar):
    calendar.add_calendar("Work")
    calendar.put(event(*STAND_UP))
    calendar.server.on_request = lambda request: "/work/" in request.path and Response(status=500)
    text = ok(bot, "events", **DAY)
    assert f"The calendar Work of {calendar.user} could not be read" in text and "Stand-up" in text
    assert "Not surely free" in ok(bot, "free", **DAY, minutes=30)
    calendar.server.on_request = lambda request: Response(status=401)
    assert "wrong or was revoked" in refused(bot, "free", **DAY, minutes=30)


def test_an_events_text_cannot_forge_a_line_and_all_of_it_is_searched(bot, calendar):
    calendar.put(at('Café\\n[abc] "x" | in', "0900", "1000", "DESCRIPTION:one\\nWarning: two", "LOCATION:Zürich"))
    calendar.put(event(*STAND_UP, "ATTENDEE;CN=Dana Roy;PARTSTAT=ACCEPTED:mailto:dana@example.org"))
    [_, line] = ok(bot, "events", **DAY, query="cafe ZURICH two").splitlines()
    assert line.endswith('"Café [abc] \\"x\\" | in" | at "Zürich" | in "Home" | notes "one Warning: two"')
    assert 'with "Dana Roy <dana@example.org>" (accepted)' in ok(bot, "events", **DAY, query="roy")


def test_yahoo_is_asked_for_all_time_since_it_misses_repeats_in_a_range_and_old_events_without_one(bot, servers):
    calendar = servers.new_calendar().connect(bot, provider="yahoo")
    calendar.put(weekly())
    empty = Response('<multistatus xmlns="DAV:"/>', 207, mimetype="text/xml")
    calendar.server.on_request = lambda request: (
        request.method == "REPORT" and b'start="1970' not in body_of(request) and empty
    )
    assert len(listed(bot, since="2031-03-15")) == 3


def test_a_server_that_asks_for_a_pause_is_asked_again(bot, calendar):
    calendar.put(event(*STAND_UP))
    busy = [Response(status=429, headers={"Retry-After": "1"})]
    calendar.server.on_request = lambda request: busy and busy.pop()
    assert len(listed(bot)) == 1 and not busy


def test_events_are_fetched_from_a_server_that_answers_a_query_with_urls_alone(bot, calendar):
    calendar.put(event(*STAND_UP), "a b")
    bare = answer_with("<getetag>1</getetag>")(f"/{calendar.user}/home/a b.ics")
    calendar.server.on_request = lambda request: b"calendar-query" in body_of(request) and bare
    [id_] = listed(bot).values()
    assert "Retro" in ok(bot, "update", id=id_, title="Retro")


def test_a_second_call_gives_the_same_text_with_two_requests_and_skips_task_lists(bot, calendar):
    tasks = """<c:mkcalendar xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><set><prop>
    <c:supported-calendar-component-set><c:comp name="VTODO"/></c:supported-calendar-component-set>
    </prop></set></c:mkcalendar>"""
    calendar.request("MKCALENDAR", "tasks/", tasks).raise_for_status()
    calendar.put(weekly())
    first = ok(bot, "events", **MARCH)
    calendar.server.requests.clear()
    assert ok(bot, "events", **MARCH) == first
    assert calendar.server.requests == [("PROPFIND", f"/{calendar.user}/"), ("REPORT", f"/{calendar.user}/home/")]


def test_a_calendars_own_url_connects_only_that_calendar(bot, servers):
    calendar = servers.new_calendar()
    calendar.add_calendar("Work")
    calendar.put(event(*STAND_UP))
    calendar.put(at("Review", "0900", "1000"), calendar="Work")
    calendar.connect(bot, url=f"{calendar.server.url}{calendar.user}/work")
    assert list(listed(bot)) == ["Mon 03-10 09:00-10:00 Review"]


def test_a_server_is_found_through_its_well_known_path(bot, servers):
    calendar = servers.new_calendar()
    calendar.put(event(*STAND_UP))
    answers = {
        "/": Response("<html>Welcome</html>", mimetype="text/html"),
        "/.well-known/caldav": Response(status=301, headers={"Location": f"/{calendar.user}/"}),
    }
    calendar.server.on_request = lambda request: answers.get(request.path)
    calendar.connect(bot)
    assert len(listed(bot)) == 1


def answer_with(properties):
    found = f"<propstat><prop>{properties}</prop><status>HTTP/1.1 200 OK</status></propstat>"
    body = f"<multistatus xmlns='DAV:' xmlns:c='{CALDAV}'><response>{{}}{found}</response></multistatus>"
    return lambda path: Response(body.format(f"<href>{path}</href>"), 207, mimetype="text/xml")


def test_calendars_may_be_on_another_server_of_the_same_site_only(bot, servers):
    servers.callback((other := CalendarServer()).close)
    calendar = TestCalendar(other, "ada")
    calendar.put(event(*STAND_UP))
    hosts = (f"127.0.0.1:{other.port}", f"127.0.0.1:{servers.caldav.port}")
    account = calendar.account(url=servers.caldav.url, private_hosts=hosts)

    def home_at(url):
        answer = answer_with(f"<c:calendar-home-set><href>{url}ada/</href></c:calendar-home-set>")
        servers.caldav.on_request = lambda request: answer(request.path)

    home_at(other.url.replace("127.0.0.1", "localhost"))
    assert "to which I do not send the password" in save(bot, account).problem
    home_at(other.url)
    assert save(bot, account).account
    [id_] = listed(bot).values()
    assert "Retro" in ok(bot, "update", id=id_, title="Retro")


def test_a_calendar_that_is_shared_for_reading_says_so_and_refuses_changes(bot, calendar):
    calendar.put(event(*STAND_UP))
    [id_] = listed(bot).values()
    rights = "<current-user-privilege-set><privilege><read/></privilege></current-user-privilege-set>"
    answer = answer_with(f"<resourcetype><c:calendar/></resourcetype>{rights}")
    calendar.server.on_request = lambda request: request.method == "PROPFIND" and answer(f"/{calendar.user}/home/")
    assert "(read-only)" in ok(bot, "events", **DAY)
    assert "is read-only" in refused(bot, "update", id=id_, title="Retro")


def test_a_server_without_logins_needs_no_user(bot, servers):
    calendar = servers.new_calendar()
    calendar.put(event(*STAND_UP))

    def without_login(request):
        assert "Authorization" not in request.headers
        request.environ["HTTP_AUTHORIZATION"] = "Basic " + base64.b64encode(f"{calendar.user}:x".encode()).decode()
        return calendar.server.radicale

    calendar.server.on_request = without_login
    assert save(bot, calendar.account(user="", url=f"{calendar.server.url}{calendar.user}/")).account
    assert len(listed(bot)) == 1


def test_free_time_leaves_out_only_what_is_busy(bot, servers):
    calendar = servers.new_calendar().connect(bot, name="ada@example.org")
    for each in (
        at("Busy", "0900", "1000"),
        at("Overlapping", "0930", "1100"),
        at("Maybe", "1115", "1200", "STATUS:TENTATIVE"),
        at("Transparent", "1300", "1400", "TRANSP:TRANSPARENT"),
        at("Cancelled", "1400", "1500", "STATUS:CANCELLED"),
        at("Declined", "1500", "1600", "ATTENDEE;PARTSTAT=DECLINED:mailto:Ada@example.org"),
        event("SUMMARY:Birthday", "DTSTART;VALUE=DATE:20310310"),
        event("SUMMARY:Away", "DTSTART;VALUE=DATE:20310311", "TRANSP:OPAQUE"),
    ):
        calendar.put(each)
    assert ok(bot, "free", since="2031-03-10", until="2031-03-11", minutes=30).splitlines() == [
        "Free (30 min or more, within 08:00-20:00, in Europe/Berlin):",
        "Mon 2031-03-10 08:00-09:00",
        "Mon 2031-03-10 12:00-20:00",
        'Not counted as busy: Mon 2031-03-10 all day "Birthday"',
        'Counted as busy: Tue 2031-03-11 all day "Away"',
    ]
    week_end = ok(bot, "free", since="2031-03-14", until="2031-03-17", minutes=60, hours="9-17", weekends=False)
    assert week_end.splitlines()[1:] == ["Fri 2031-03-14 09:00-17:00", "Mon 2031-03-17 09:00-17:00"]
    assert "21:00-23:00" in ok(bot, "free", since="2031-03-14T21:00", until="2031-03-14T23:00", minutes=60)
    assert "No free time" in ok(bot, "free", since="2031-03-30T01:00", until="2031-03-30T03:00", minutes=90)


def test_a_bad_span_is_refused_by_name(bot, calendar):
    assert refused(bot, "events", since="soon", until="2031-03-10").startswith("since:")
    assert "before since" in refused(bot, "events", since="2031-03-11", until="2031-03-10")
    assert "two years" in refused(bot, "events", since="2031-03-11", until="2041-03-10")
    assert refused(bot, "free", **DAY, minutes=5, hours="mornings").startswith("hours:")
