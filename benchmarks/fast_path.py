"""Times a warm turn on the local stack, with and without its fast path for DynamoDB."""

import statistics
import sys
import time
from unittest.mock import patch

from dormouse_cli.local.aws import table_fast_path
from tests.support.harness import Harness

TURNS = 15
TARGET_RATIO = 0.8
"""The longest that a turn may take with the fast path, as a share of one without. Above it, delete the fast path."""


def turn_ms(bot: Harness) -> float:
    began = time.perf_counter()
    assert bot.chat("Hi", "Hello.") == ["Hello."]
    return (time.perf_counter() - began) * 1000


def main() -> bool:
    bot, with_it, without = Harness(), [], []
    bot.reset()
    with bot.stack:
        for _ in range(3):
            turn_ms(bot)
        for _ in range(TURNS):
            with_it.append(turn_ms(bot))
            with patch.object(table_fast_path.FastPath, "_try", return_value=None):
                without.append(turn_ms(bot))
    fast, slow = statistics.median(with_it), statistics.median(without)
    print(f"A warm turn: {fast:.0f} ms with the fast path, {slow:.0f} ms with moto alone, ratio {fast / slow:.2f}")
    return fast / slow <= TARGET_RATIO


if __name__ == "__main__":
    sys.exit(not main() and f"Over the target of {TARGET_RATIO}.")
