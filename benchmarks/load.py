"""Checks 100 chats of 20 messages, with a tenth of the updates doubled and a function killed every few seconds."""

import json
import random
import re
import sys
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tests.crashes.test_concurrency import post_until_taken, update
from tests.support import harness
from tests.support.harness import Harness
from tests.support.model import Request, use

CHATS, MESSAGES, DOUBLED, KILL_SECONDS = 100, 20, 0.1, 3
EFFECTS = {
    5: use("telegram_send_message", text="effect 5"),
    10: use("list_add", list="Shopping", items=["effect 10"]),
    15: use("memory_append", path="profile.md", content="effect 15"),
    20: use("reminder_set", text="effect 20", in_seconds=30 * 86_400),
}
"""The call that the model makes for a message, by its number."""
TOOLS = ("ToolTelegramSendMessageFunction", "ToolListsFunction", "ToolMemoryAppendFunction", "ToolReminderSetFunction")
VICTIMS = ("AgentFunction", "AgentFunction", "WebhookFunction")
RNG = random.Random(1)


def answer(request: Request) -> Any:
    """Returns the model's reply: an effect for every fifth message, or else the number of the last that it covers."""
    *_, last = map(int, re.findall(r">m(\d+)</msg>", json.dumps(request["messages"])))
    is_new = f">m{last}</msg>" in json.dumps(request.last)
    return EFFECTS[last] if last in EFFECTS and is_new else f"up to {last}"


def stored_effects(bot: Harness) -> dict[int, list[str]]:
    """Returns the effects in each chat's list, profile and reminders."""
    places = [
        (int(item["box"][6:]), item["body"]) for item in bot.items("household") if item["box"].startswith("lists:")
    ]
    places += [(item["scope"], item["content"]) for item in bot.items("memory") if "listed" in item]
    reminders = [json.loads(item["body"]) for item in bot.items("reminders") if item["box"] == "reminder"]
    places += [(each["conversation"]["chat_id"], each["text"]) for each in reminders]
    found = defaultdict(list)
    for user_id, text in places:
        found[user_id] += re.findall(r"effect \d+", text)
    return found


def confirmed_effects(bot: Harness, user_id: int) -> set[str]:
    """Returns the effects of the calls that the model was told had worked."""
    blocks = [block for message in bot.state(f"{user_id}:0").history.messages for block in message["content"]]
    worked = {block["tool_use_id"] for block in blocks if block["type"] == "tool_result" and not block.get("is_error")}
    return {effect for block in blocks if block.get("id") in worked for effect in re.findall(r"effect \d+", str(block))}


def main() -> list[str]:
    """Returns the faults that it found."""
    bot, done, counts = Harness(), threading.Event(), Counter[str]()
    harness.WAIT_SECONDS = 1800

    def kill() -> None:
        while not done.wait(KILL_SECONDS):
            for victim in (RNG.choice(VICTIMS), *TOOLS):  # A tool is seldom running.
                counts["kills"] += bot.stack.processes.kill(victim)
            bot.skip(20)  # The waits for a lost call's deadline would otherwise be most of the run.
            bot._redeliver()

    def chat(user_id: int) -> None:
        for number in range(1, MESSAGES + 1):
            body = update(user_id * 100 + number, user_id, f"m{number}")
            post_until_taken(bot, body)
            if RNG.random() < DOUBLED:
                post_until_taken(bot, body)
                counts["doubled"] += 1
            time.sleep(RNG.expovariate(2))

    bot.reset()
    with bot.stack:
        users = range(2000, 2000 + CHATS)
        bot.configure("access", policy="open")
        bot.configure("budget", caps={"all:day": 1000, "all:month": 1000, "members:day": 10})
        for user_id in users:
            bot.person(user_id, "P").open_chat()
        bot.model.otherwise, began = answer, time.monotonic()
        threading.Thread(target=kill, daemon=True).start()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(chat, users))
        done.set()
        bot.settle()
        faults, journal = list(bot.model.rejections), sorted(bot.items("journal"), key=lambda item: item["seq"])
        stored = stored_effects(bot)
        for user_id in users:
            inputs = [
                i["body"]
                for i in journal
                if i["conversation"] == f"{user_id}:0" and '"kind":"input"' in i.get("body", "")
            ]
            order = [int(number) for body in inputs for number in re.findall(r">m(\d+)</msg>", body)]
            texts = bot.texts(user_id)
            answers = [int(text.split()[-1]) for text in texts if text.startswith("up to")]
            effects = [text for text in texts if text.startswith("effect")] + stored[user_id]
            counts.update(effects)
            counts.update(effects=len(effects), answers=len(answers), repeated=len(answers) - len(set(answers)))
            problems = {
                "lost or out of order": order != list(range(1, MESSAGES + 1)) or answers != sorted(answers),
                "last message unanswered": answers[-1:] != [MESSAGES],
                "effect lost": not confirmed_effects(bot, user_id) <= set(effects),
                "effect repeated": len(effects) != len(set(effects)),
            }
            faults += [f"chat {user_id}: {problem}: {order} {texts}" for problem, holds in problems.items() if holds]
    print(f"{CHATS * MESSAGES:,} messages in {time.monotonic() - began:.0f} s: {dict(counts)}; {len(faults)} faults")
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(main()) or 0)
