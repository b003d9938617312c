"""Holds one conversation of 2,000 turns on the local stack, to see whether a request is rejected or costs grow."""

import random
import statistics
import sys
from collections import Counter
from typing import Any

from werkzeug import Response

from dormouse.money.prices import Prices, Usage
from dormouse_agent.stages import compact
from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.telegram.people import Person
from dormouse_cli.local.telegram.state import BOT
from tests.support.harness import Harness
from tests.support.model import Reply, Request, Thought, say, text_of, use
from tests.support.pauses import pause
from tests.support.samples import picture

TURNS = 2000
WINDOW = 200
"""How many turns each mean covers. A single turn's cost rises and falls with each compaction."""
TARGET_RATIO = 1.15
TOPICS = 40
RNG = random.Random(1)
WORDS = [
    "we",
    "should",
    "book",
    "the",
    "train",
    "before",
    "lunch",
    "since",
    "my",
    "sister",
    "likes",
    "a",
    "quiet",
    "seat",
    "near",
    "some",
    "window",
    "on",
    "Friday",
]


def prose(words: int) -> str:
    """Returns this many random words."""
    return " ".join(RNG.choices(WORDS, k=words))


def note() -> Any:
    """Returns a tool call that appends to a random memory file."""
    topic = RNG.randrange(TOPICS)
    return use("memory_append", path=f"notes/{topic}.md", content=prose(15), description=f"What was said on {topic}")


def answer_compaction(request: Request) -> Any:
    """Returns the model's reply to a request that compaction makes: a summary, a note to save, or a last word."""
    if "tools" not in request:
        return prose(400)
    return note() if compact.SAVE in text_of(request.last) else "Done."


def tool_rounds(number: int) -> list[Any]:
    """Returns the model's replies with tool calls in a turn. Four turns of ten have some."""
    rounds: dict[int, list[Any]] = {
        2: [use("calculate", expression=f"{number} * 1.19")],
        4: [note()],
        6: [say(use("memory_search", query="train window", max_results=5), use("time_now"))],
        8: [use("tool_search", query="todo_write"), use("todo_write", todos=[{"content": prose(5)}])],
    }
    return rounds.get(number % 10, [])


def final_answer(number: int) -> tuple[Reply, str]:
    """Returns the model's last reply in a turn, and its text."""
    return say(Thought(prose(40)), text := f"{number}: {prose(60)}"), text


def write(person: Person, number: int, group: int | None = None) -> None:
    """Sends a turn's message. One of ten is a photo."""
    mention = f"@{BOT['username']} " if group else ""
    if number % 10 == 5:
        person.send_photo(picture(1280, 960, "JPEG"), mention + prose(8), chat_id=group)
    else:
        person.say(mention + prose(25), chat_id=group)


def take_turn(bot: Harness, number: int) -> None:
    """Runs one turn. After every tenth the person is away for three hours."""
    reply, text = final_answer(number)
    bot.model.will(*tool_rounds(number), reply)
    sent = bot.after(lambda: write(bot.owner, number))
    assert sent == [text], sent
    if number % 10 == 0:
        pause(bot, 3 * 3600)


def main() -> bool:
    bot, turns = Harness(), list[Counter[str]]()

    def meter(call: Call, serve: Any) -> Response:
        response = serve(call)
        if "journal" in call.target.lower():
            turns[-1]["journal bytes"] += len(response.get_data()) + len(call.request.get_data())
        return response

    bot.reset()
    with bot.stack:
        bot.model.otherwise = answer_compaction
        bot.on_aws(lambda call: call.service in ("dynamodb", "s3"), meter, times=sys.maxsize)
        for number in range(1, TURNS + 1):
            turns.append(turn := Counter())
            take_turn(bot, number)
            assert not bot.problems(), bot.problems()
            uses = [Usage.of(model, usage) for model, usage in bot.model.bill]
            turn.update(
                {"cents": sum(map(Prices().cost, uses)) / 10_000, "prompt tokens": sum(each.prompt for each in uses)}
            )
            turn.update(
                {"model calls": len(uses), "compactions": sum("tools" not in each for each in bot.model.requests)}
            )
            turn["largest prompt"] = max(each.prompt for each in uses)
            for record in (bot.model.requests, bot.model.usages, bot.model.bill, bot.aws_calls, bot.logs):
                record.clear()
            if number % 100 == 0:
                print(f"turn {number}", file=sys.stderr)

    total = sum(turns, Counter())
    print(f"{total['model calls']:,} requests, none rejected; {total['compactions']} compactions")
    print(f"largest prompt: {max(turn['largest prompt'] for turn in turns):,} tokens")
    ratios = {}
    for name in ("cents", "prompt tokens", "journal bytes"):
        early, late = (statistics.mean(t[name] for t in part) for part in (turns[100 : 100 + WINDOW], turns[-WINDOW:]))
        ratios[name] = late / early
        print(f"{name} a turn: {early:,.2f} around turn 200, {late:,.2f} at the end ({late / early:.2f} times)")
    return max(ratios.values()) < TARGET_RATIO


if __name__ == "__main__":
    sys.exit(not main() and f"A late turn costs over {TARGET_RATIO} times an early one.")
