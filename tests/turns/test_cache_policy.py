"""The choices of the cache policy, on rhythms given as hours."""

import pytest

from dormouse.money.prices import Rate
from dormouse_agent.turn.cache_policy import LONG_SECONDS, CacheEntry, CachePolicy
from dormouse_agent.turn.rhythm import DAY, MAX_BURSTS, Rhythm

HOUR, START = 3600, 20_000 * DAY
SONNET = Rate(input=2, output=10, cache_read=0.1)


def rhythm_of(hours):
    rhythm = Rhythm()
    for hour in hours:
        rhythm = rhythm.with_call(START + hour * HOUR)
    return rhythm


def daily(hours, days=7):
    return [24 * day + hour for day in range(days) for hour in hours]


def renewals_after(hours, rate=SONNET):
    """Returns how often the cache is renewed if the last of these hours is the last message."""
    policy, at, count = CachePolicy(rhythm_of(hours), rate, True), START + hours[-1] * HOUR, 0
    while at := policy.renewal_time(CacheEntry(at, LONG_SECONDS, 10_000)):
        count += 1
    return count


@pytest.mark.parametrize(
    ("hours", "is_renewal_on", "is_long"),
    [
        ([], True, True),
        (daily([9]), True, False),
        (daily([9, 9.2, 9.4]), False, True),
        (daily([9, 12, 15, 18]), True, True),
        (daily([9, 12, 15, 18]), False, False),
        (daily([8, 20]), True, False),
        ([minute / 60 for minute in range(600)], True, False),
    ],
    ids=["new", "once a day", "short pauses", "long pauses", "not renewed", "twice a day", "no pause"],
)
def test_the_hour_is_chosen_where_it_would_have_paid(hours, is_renewal_on, is_long):
    policy = CachePolicy(rhythm_of(hours), SONNET, is_renewal_on)
    assert policy.prefers_long_cache(12_000, START + 7 * DAY) == is_long


def test_a_message_in_the_night_is_not_followed_by_renewals():
    assert renewals_after([*daily([7, 11, 15, 19, 23]), 7 * 24 + 2.5]) == 0


def test_one_late_night_in_two_weeks_does_not_count():
    assert renewals_after(sorted([*daily([8, 12, 16, 20], 14), 5 * 24 + 1])) == 0


def test_a_chat_that_works_nights_is_renewed_at_night():
    assert renewals_after([*daily([22, 25, 28]), 7 * 24 + 22]) > 0


def test_nothing_is_renewed_for_more_than_six_hours():
    assert renewals_after([*daily(range(0, 24, 2)), 7 * 24]) == 7


@pytest.mark.parametrize("rate", [Rate(input=0, output=0), Rate(input=2, output=10, cache_read=2)])
def test_nothing_is_renewed_where_a_read_saves_nothing(rate):
    assert renewals_after([*daily([9, 12, 15]), 7 * 24 + 9], rate) == 0


def test_a_rhythm_keeps_two_weeks_and_stays_small():
    assert len(rhythm_of(daily([9], 100)).bursts) == 16
    assert len(rhythm_of(n / 10 for n in range(3000)).bursts) == MAX_BURSTS
