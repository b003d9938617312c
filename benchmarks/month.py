"""Measures a month's model bill for five patterns of traffic, Dormouse's and nanobot's, on the same priced stand-in."""

import argparse
import sys

import tests.conftest  # noqa: F401  Dummy keys, and a loopback endpoint.
from benchmarks import conversation
from benchmarks.bill import players
from benchmarks.bill.traffic import DAY, PATTERNS, Pattern
from dormouse import clock
from dormouse.money.prices import MILLION
from tests.support.harness import Harness

DAYS = 8
"""The days to run. The first is left out of the result, since its history starts empty."""
CEILINGS = {"spaced": 15, "five": 6.32, "bursts": 12.12, "steady": 40.37, "group": 42.63}
"""In dollars: the target for `spaced`, and what the others cost with the 5-minute cache alone."""
SHARES = {"spaced": 0.2, "bursts": 1}
"""The patterns that also go to a nanobot that keeps the conversation, and the share of its bill that they may cost."""


def month(player: players.Dormouse | players.Nanobot, pattern: Pattern) -> float:
    """Plays a pattern, and returns the dollars that 31 days of it cost."""
    conversation.RNG.seed(1)
    midnight, first_day = (clock.now() // DAY + 1) * DAY, None
    for number, at in enumerate(pattern.times(DAYS), 1):
        if at >= DAY and first_day is None:
            player.wait_until(midnight + DAY)
            first_day = players.billed(player.stand_in)
        player.wait_until(midnight + at)
        player.take_turn(number)
    player.wait_until(midnight + DAYS * DAY)
    return (players.billed(player.stand_in) - (first_day or 0)) / (DAYS - 1) * 31 / MILLION


def _beside_nanobot(ours: float, pattern: Pattern, target: float, *, keeps_conversation: bool) -> bool:
    """Prints nanobot's bill, and returns whether ours is within this share of it."""
    with players.nanobot(pattern.is_group, keeps_conversation=keeps_conversation) as peer:
        theirs = month(peer, pattern)
    how = "keeping the conversation" if keeps_conversation else "compacting when idle"
    print(f"  nanobot, {how}: ${theirs:.2f}; ours is {ours / theirs:.3f} of it (at most {target})", flush=True)
    return ours <= target * theirs


def main(harness: Harness) -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PATTERNS, default=list(PATTERNS))
    parser.add_argument("--no-renewal", action="store_true", help="as after /keepwarm off")
    parser.add_argument("--no-nanobot", action="store_true")
    options, is_met = parser.parse_args(), True
    for name in options.only:
        pattern = PATTERNS[name]
        with players.dormouse(harness, pattern.is_group, not options.no_renewal) as bot:
            ours, renewals = month(bot, pattern), len(bot.stand_in.renewals) / DAYS
        print(f"{pattern.title}: ${ours:.2f} (at most ${CEILINGS[name]}), {renewals:.1f} renewals a day", flush=True)
        is_met &= ours <= CEILINGS[name]
        if not options.no_nanobot:
            is_met &= _beside_nanobot(ours, pattern, 1, keeps_conversation=False)
            if name in SHARES:
                is_met &= _beside_nanobot(ours, pattern, SHARES[name], keeps_conversation=True)
    return is_met


if __name__ == "__main__":
    with (harness := Harness(Timezone="UTC")).stack:
        sys.exit(not main(harness) and "A month costs more than its target.")
