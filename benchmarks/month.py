"""Checks that a month fits the default cap, at thirty ordinary messages a day, each after the cache has gone cold."""

import sys

from benchmarks.conversation import answer_compaction, take_turn
from dormouse.money.budget import ALL
from dormouse.money.prices import MILLION, dollars
from dormouse.reminders.record import DEFAULT_BUDGET
from dormouse_cli import template
from tests.support.harness import Harness
from tests.support.model import CACHE_SECONDS

A_DAY = 30
DAYS = 8
"""The days to run. The first is left out of the result, since its history starts empty."""
REFLECTION = round(31 * DEFAULT_BUDGET * MILLION)
"""The most that a month of daily self-reflection can cost: a task's whole budget each day, out of the same cap."""


def spent(bot: Harness) -> int:
    return sum(item["month"] for item in bot.items("spending") if item["key"] == f"pot:{ALL}")


def main() -> bool:
    bot, totals = Harness(), list[int]()
    bot.reset()
    with bot.stack:
        bot.model.otherwise = answer_compaction
        for day in range(DAYS):
            for number in range(A_DAY):
                take_turn(bot, day * A_DAY + number + 1)
                bot.skip(2 * CACHE_SECONDS)
            assert not bot.problems(), bot.problems()
            totals.append(spent(bot))
            print(f"day {day + 1}: {dollars(totals[-1] - ([0, *totals])[day])}", flush=True)
            bot.skip(10 * 3600)
        cap = float(template.load()["Parameters"]["MonthlyBudgetUsd"]["Default"]) * MILLION
    month = round((totals[-1] - totals[0]) / (DAYS - 1) * 31)
    print(f"31 days: {dollars(month)} and up to {dollars(REFLECTION)} for self-reflection, of {dollars(round(cap))}")
    return month + REFLECTION < cap


if __name__ == "__main__":
    sys.exit(not main() and "A month of ordinary use is too near the default cap.")
