"""Measures what recall without being asked adds to the time of a reply, on the local stack."""

import gzip
import statistics
import sys
import time

from benchmarks.comparison import bots
from benchmarks.comparison.bots import NUMBERS, Bot
from benchmarks.comparison.stand_ins import ModelAndSite
from benchmarks.history import RNG, ZIPF
from dormouse.formats.languages import english, stop_words
from tests.support.history import plant

MESSAGES, FILES, ROUNDS = 5000, 40, 20
TARGET = 0.15
ENGLISH = sorted(set(gzip.decompress(english.WORDS_FILE.read_bytes()).decode().split()) - stop_words.of("english"))
RNG.shuffle(ENGLISH)
WORDS, UNSAID = [*sorted(stop_words.of("english")), *ENGLISH][: len(ZIPF)], ENGLISH[len(ZIPF) :]
CASES = {
    "no hit, in a quick exchange": (False, 0),
    "no hit, after a pause": (False, 300),
    "a hit, after a pause": (True, 300),
}


def sentence(length: int) -> str:
    return " ".join(RNG.choices(WORDS, cum_weights=ZIPF, k=length))


def unrelated() -> str:
    """Returns a question of two common words and four that were never said."""
    return f"What is {' '.join([*RNG.sample(ENGLISH[:100], 2), *(UNSAID.pop() for _ in range(4))])}?"


def reply_ms(bot: Bot, text: str, pause: int) -> tuple[float, bool]:
    """Returns the time to the first sight of the answer, and whether anything was recalled."""
    assert bot.harness
    bot.harness.skip(pause)
    number, began = next(NUMBERS), time.perf_counter()
    bot.harness.owner.say(f"{text} https://example.com/bench-plain-{number}")
    bot.await_answer(1001, number)
    took = (time.perf_counter() - began) * 1000
    bot.harness.settle()
    time.sleep(0.2)
    return took, "<recalled" in str(bot.services.requests[-1]["messages"][-1])


def main() -> bool:
    with bots.dormouse(ModelAndSite()) as bot:
        harness, shares = bot.harness, []
        assert harness
        for number in range(MESSAGES):
            plant(harness, sentence(20) if number >= 2 * ROUNDS else f"The locker{number} has the code{number}")
        for number in range(FILES):
            harness.tool("memory_write", path=f"{number}.md", content="\n".join(sentence(10) for _ in range(20)))
        harness.skip(300)
        for label, (has_hit, pause) in CASES.items():
            times: dict[bool, list[float]] = {True: [], False: []}
            for turn in range(2 * ROUNDS):
                if turn % 5 == 0:  # In runs of five, each after two turns that are not timed.
                    is_on = turn % 10 == 0
                    harness.configure("plugins", disabled_tools=[] if is_on else ["history_search", "memory_search"])
                    harness.chat("/new")
                    for _ in range(2):
                        reply_ms(bot, "Warm the copies", pause)
                text = f"Which code has locker{turn}?" if has_hit else unrelated()
                took, has_recalled = reply_ms(bot, text, pause)
                if has_recalled == (has_hit and is_on):  # An unrelated question may hit by chance.
                    times[is_on].append(took)
            with_it, without = statistics.median(times[True]), statistics.median(times[False])
            shares.append(with_it / without - 1)
            print(f"{label}: {with_it:.1f} ms against {without:.1f} ms, {shares[-1]:+.0%}")
    return max(shares) <= TARGET


if __name__ == "__main__":
    sys.exit(not main() and f"Recall added more than {TARGET:.0%}.")
