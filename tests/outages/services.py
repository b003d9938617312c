"""Outages of each service, which last for a given time by the test clock."""

import json
import math

from dormouse import clock
from dormouse_cli.local.telegram.errors import ApiError
from tests.support.model import Failure

SERVICES = ("Telegram", "model", "tool", "DynamoDB")
SWEEP_SECONDS = 300
TOOL_ATTEMPT_SECONDS = 200
"""More than the agent waits for one call that Lambda does not serve."""


class Outage:
    """One service's outage. It begins with `begin`, and `last` lets its time pass."""

    def __init__(self, bot, service, seconds):
        self.bot, self.service, self.seconds = bot, service, seconds
        self.ends_at = None
        self.refusals = 0
        skip_retry_waits(bot)
        if service == "Telegram":
            bot.on_telegram(lambda method: self._refuses(), ApiError(502, "Bad Gateway"), times=math.inf)
        elif service == "DynamoDB":
            bot.on_aws(lambda call: call.service == "dynamodb" and self._refuses(), _fail, times=math.inf)
        elif service == "tool":
            bot.on_aws(lambda call: "_tool_" in call.target and self._refuses(), self._throttle, times=math.inf)

    @property
    def is_on(self):
        return self.ends_at is not None and clock.now() < self.ends_at

    def begin(self):
        self.ends_at = self.ends_at or clock.now() + self.seconds

    def around(self, model):
        """Returns this model, but overloaded while the outage is the model's."""
        return lambda request: Failure(529) if self.service == "model" and self._refuses() else model(request)

    def last(self):
        """Runs the sweep and the schedules until the outage is about to end: four times as on AWS, then in leaps."""
        self.bot.settle()
        for step in (*[SWEEP_SECONDS] * 4, *[self.seconds / 4] * 3):
            if clock.now() + step + TOOL_ATTEMPT_SECONDS * 3 < self.ends_at:
                pass_time(self.bot, step)
        self.bot.skip(max(self.ends_at - clock.now(), 0))

    def _refuses(self):
        if self.is_on:
            self.refusals += 1
        return self.is_on

    def _throttle(self, call, serve):
        self.bot.skip(18)  # The agent would go on trying for this long.
        return call.refusal(429, "TooManyRequestsException", "Rate Exceeded.")


def _fail(call, serve):
    return call.refusal(500, "InternalServerError", "Internal server error")


def pass_time(bot, seconds=SWEEP_SECONDS):
    """Lets time pass, fires the schedules that are due and the sweep, and returns what the bot sent."""
    return bot.wait(seconds) + bot.after(bot.sweep)


def skip_retry_waits(bot):
    """Moves the clock to each retry of a model call, in place of waiting for it."""

    def is_setback(call):
        return call.operation == "PutItem" and '"kind":"setback"' in call.body["Item"].get("body", {}).get("S", "")

    def spring(call, serve):
        bot.skip(max(json.loads(call.body["Item"]["body"]["S"])["retry_at"] - clock.now(), 0))
        return serve(call)

    bot.on_aws(is_setback, spring, times=math.inf)
