"""When people write: five patterns, each as the seconds after midnight of one day's messages."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

MINUTE, HOUR, DAY = 60, 3600, 86_400


@dataclass(frozen=True)
class Pattern:
    """A way of writing to the bot."""

    title: str
    day: Callable[[Random], list[float]]
    is_group: bool = False

    def times(self, days: int) -> list[float]:
        """Returns the times of so many days' messages. They are the same on every run."""
        rng = Random(self.title)
        return [day * DAY + at for day in range(days) for at in sorted(self.day(rng))]


def _spaced(rng: Random) -> list[float]:
    return [8 * HOUR + run * (100 * MINUTE + 3 * HOUR) + n * 10 * MINUTE for run in range(3) for n in range(10)]


def _five(rng: Random) -> list[float]:
    return [rng.uniform(8, 22) * HOUR for _ in range(5)]


def _bursts(rng: Random, count: int = 6, size: int = 5) -> list[float]:
    times = []
    for _ in range(count):
        at = rng.uniform(8, 22) * HOUR
        for _ in range(size):
            times.append(at := at + rng.uniform(0.5, 4) * MINUTE)
    return times


def _steady(rng: Random) -> list[float]:
    return [8 * HOUR + n * 28 * MINUTE + rng.uniform(-10, 10) * MINUTE for n in range(30)]


PATTERNS = {
    "spaced": Pattern("Three runs of ten, 10 minutes apart", _spaced),
    "five": Pattern("Five messages a day", _five),
    "bursts": Pattern("Six bursts of five", _bursts),
    "steady": Pattern("Thirty, steady all day", _steady),
    "group": Pattern("A busy group: 25 bursts of four", lambda rng: _bursts(rng, 25, 4), is_group=True),
}
