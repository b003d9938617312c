import random
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

import pytest

from dormouse.reminders import times
from dormouse.tools.wire import ToolError

ZONES = ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Africa/Cairo", "America/Nuuk"]


def utc(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp())


def test_the_monday_after_the_clocks_go_back():
    assert next(times.occurrences("0 9 * * 1-5", "Europe/Berlin", utc("2026-10-23T07:00"))) == utc("2026-10-26T08:00")


def test_a_missing_time_is_the_end_of_the_gap_and_a_doubled_one_the_first():
    assert times.to_timestamp(times.parse("", "2027-03-28T02:30:15"), "Europe/Berlin") == utc("2027-03-28T01:00")
    assert times.to_timestamp(times.parse("", "2027-10-31 02:30"), "Europe/Berlin") == utc("2027-10-31T00:30")


def by_the_wall_clock(zone, start, end, matches):
    """Walks through real minutes, and fires when the clock first reaches or passes a matching time."""
    wall = lambda at: datetime.fromtimestamp(at, zone).replace(tzinfo=None)  # noqa: E731
    reached = max(wall(at) for at in range(start - 7200, start + 1, 60))
    for at in range(start + 60, end + 1, 60):
        passed = [reached + timedelta(minutes=n + 1) for n in range((wall(at) - reached) // timedelta(minutes=1))]
        if any(map(matches, passed)):
            yield at
        reached = max(reached, wall(at))


@pytest.mark.parametrize("name", ZONES)
def test_cron_agrees_with_zoneinfo_around_every_change(name):
    zone, rng = ZoneInfo(name), random.Random(name)
    hours = range(utc("2027-01-01T00:00"), utc("2028-01-01T00:00"), 3600)
    changes = [at for at in hours if len({datetime.fromtimestamp(at + n, zone).utcoffset() for n in (0, 3600)}) > 1]
    assert len(changes) == 2
    minutes = {"*/20": {0, 20, 40}, "30": {30}, "0,15": {0, 15}, "*": set(range(60))}
    hours = {"*": set(range(24)), "2": {2}, "0-1": {0, 1}, "23": {23}, "*/2": set(range(0, 24, 2))}
    for _ in range(30):
        minute, hour = rng.choice(list(minutes)), rng.choice(list(hours))
        start = rng.choice(changes) + 60 * rng.randrange(-240, 150)
        end = start + 8 * 3600
        found = takewhile(end.__ge__, times.occurrences(f"{minute} {hour} * * *", name, start))
        wanted = (minutes[minute], hours[hour])
        expected = by_the_wall_clock(zone, start, end, lambda time, w=wanted: time.minute in w[0] and time.hour in w[1])
        assert list(found) == list(expected), (minute, hour, start)


@pytest.mark.parametrize(
    ("cron", "words"),
    [("0 9 30 2 *", "never fires"), ("61 * * * *", "bad minute"), ("0 0 9 * * *", "five fields"), ("daily", "five")],
)
def test_a_bad_cron_names_its_fault(cron, words):
    with pytest.raises(ToolError, match=words):
        times.normalise_cron(cron)


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("*/30 * * * *", "every 30 minutes"),
        ("0 */2 * * *", "every 2 hours"),
        ("0 */12 * * *", "at 00:00, 12:00 every day"),
        ("*/15 8-17 * * 1-5", "every 15 minutes from 08:00 to 17:45 from Monday to Friday"),
    ],
)
def test_an_interval_is_put_in_plain_words(cron, words):
    assert times.in_words(cron) == words
