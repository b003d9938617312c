"""Calls the calendar tools, and reads their results."""

import io
import re

from tests.support.accounts.servers import event

BERLIN = "TZID=Europe/Berlin"
STAND_UP = ("SUMMARY:Stand-up", f"DTSTART;{BERLIN}:20310310T141000", f"DTEND;{BERLIN}:20310310T144000")
"""On a Monday, three weeks before the clocks change."""
MARCH = {"since": "2031-03-01", "until": "2031-04-10"}


def ok(bot, tool, /, **arguments):
    result = bot.tool(f"calendar_{tool}", **arguments)
    assert not result.is_error, result.text
    return result.text


def refused(bot, tool, /, **arguments):
    result = bot.tool(f"calendar_{tool}", **arguments)
    assert result.is_error, result.text
    return result.text


def listed(bot, **span):
    """Returns the ids of the events, by their times and titles."""
    lines = re.findall(r'^\[(\S+)\] (.*?")(?: \||$)', ok(bot, "events", **MARCH | span), re.MULTILINE)
    return {text.replace("2031-", "").replace('"', ""): id_ for id_, text in lines}


def id_in(text):
    return re.search(r"\[(\S+)\]", text)[1]


def file_of(*events):
    """Returns one iCalendar file with the events of several."""
    inner = [each[each.index("BEGIN:VEVENT") : each.index("END:VCALENDAR")] for each in events]
    return f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:tests\r\n{''.join(inner)}END:VCALENDAR\r\n"


def weekly(*lines, rule="FREQ=WEEKLY;COUNT=4"):
    return event(*STAND_UP, f"RRULE:{rule}", *lines, uid="weekly")


def body_of(request):
    """Returns a request's body, and leaves it for Radicale to read too."""
    request.environ["wsgi.input"] = io.BytesIO(body := request.get_data())
    return body
