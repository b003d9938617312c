"""Checks 100 chats of 20 messages, with a tenth of the updates doubled and a function killed every few seconds."""

import json
import random
import re
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tests.crashes.test_concurrency import post_until_taken, update
from tests.support import harness
from tests.support.harness import Harness
from tests.support.model import Request, use

CHATS, MESSAGES, DOUBLED, KILL_SECONDS = 100, 20, 0.1, 3
VICTIMS = ("AgentFunction", "AgentFunction", "WebhookFunction", "ToolTelegramSendMessageFunction")
RNG = random.Random(1)


def answer(request: Request) -> Any:
    """Returns the model's reply: an effect for every fifth message, or else the number of the last that it covers."""
    *_, last = map(int, re.findall(r">m(\d+)</msg>", json.dumps(request["messages"])))
    is_new = f">m{last}</msg>" in json.dumps(request.last)
    return use("telegram_send_message", text=f"effect {last}") if last % 5 == 0 and is_new else f"up to {last}"


def main() -> list[str]:
    """Returns the faults that it found."""
    bot, done, counts = Harness(), threading.Event(), Counter[str]()
    harness.WAIT_SECONDS = 1800

    def kill() -> None:
        while not done.wait(KILL_SECONDS):
            counts["kills"] += bot.stack.processes.kill(RNG.choice(VICTIMS))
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
        for user_id in users:
            inputs = [
                i["body"]
                for i in journal
                if i["conversation"] == f"{user_id}:0" and '"kind":"input"' in i.get("body", "")
            ]
            order = [int(number) for body in inputs for number in re.findall(r">m(\d+)</msg>", body)]
            texts = bot.texts(user_id)
            answers = [int(text.split()[-1]) for text in texts if text.startswith("up to")]
            effects = [text for text in texts if text.startswith("effect")]
            counts.update(effects=len(effects), answers=len(answers), repeated=len(answers) - len(set(answers)))
            problems = {
                "lost or out of order": order != list(range(1, MESSAGES + 1)) or answers != sorted(answers),
                "last message unanswered": answers[-1:] != [MESSAGES],
                "effect repeated": len(effects) != len(set(effects)),
            }
            faults += [f"chat {user_id}: {problem}: {order} {texts}" for problem, holds in problems.items() if holds]
    print(f"{CHATS * MESSAGES:,} messages in {time.monotonic() - began:.0f} s: {dict(counts)}; {len(faults)} faults")
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(main()) or 0)
