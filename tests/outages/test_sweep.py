"""Each service down during each scenario, for a day. `make check-outages` adds a minute and an hour."""

import os

import pytest

from tests.outages import scenarios
from tests.outages.services import SERVICES, Outage

LENGTHS = {"minute": 60, "hour": 3600, "day": 86_400}
UNAFFECTED = {("reminder", "model"), ("reminder", "tool")}


@pytest.mark.parametrize("length", LENGTHS if os.environ.get("EVERY_OUTAGE") else ["day"])
@pytest.mark.parametrize("service", SERVICES)
@pytest.mark.parametrize("scenario", scenarios.SCENARIOS)
def test_an_outage_delays_but_loses_and_repeats_nothing(bot, scenario, service, length):
    bot.skip_to_morning()
    if service in ("Telegram", "DynamoDB"):  # The control and reminders functions fail, so that Lambda retries them.
        bot.expect("InternalServerError", "UnavailableError", "Dead letter")
    outage = Outage(bot, service, LENGTHS[length])
    expected = scenarios.SCENARIOS[scenario](bot, outage)
    print(*bot.texts(), sep="\n---\n")
    scenarios.check(bot, expected)
    assert bool(outage.refusals) == ((scenario, service) not in UNAFFECTED)
