"""Compares Dormouse's speed with nanobot's, on the same stand-ins in the same run."""

import json
import re
import statistics
import sys
import time
from typing import Any

import tests.conftest  # noqa: F401  Dummy keys, and a loopback endpoint.
from benchmarks.comparison import bots, dormouse_only
from benchmarks.comparison.bots import Bot
from benchmarks.comparison.stand_ins import ModelAndSite

ROUNDS = {"plain": 30, "tool": 20, "fetch": 7}
CHATS, MESSAGES = 20, 10
MARKER = re.compile(r', "cache_control": {[^}]*}')


def burst(bot: Bot, first_user: int) -> float:
    """Returns the milliseconds in which the bot answers `CHATS` chats that send `MESSAGES` messages each."""
    users, began = range(first_user, first_user + CHATS), time.perf_counter()
    last = [{user: bot.send(user, "plain") for user in users} for _ in range(MESSAGES)][-1]
    for user, number in last.items():
        bot.await_answer(user, number)
    took = (time.perf_counter() - began) * 1000
    time.sleep(3)  # What is left of this burst must not slow the next.
    return took


def prompt_of(request: dict[str, Any]) -> list[str]:
    """Returns a request's parts in the order in which the cache reads them, without the cache's marks."""
    loaded = [tool for tool in request["tools"] if not tool.get("defer_loading")]
    parts = [loaded, request["system"], *request["messages"]]
    return [MARKER.sub("", json.dumps(part, ensure_ascii=False)) for part in parts]


def measure(bot: Bot, services: ModelAndSite) -> dict[str, float]:
    """Returns the figures that both bots have: times, the prompt's size, and the share that a memory write leaves."""
    figures = {}
    for kind, rounds in ROUNDS.items():
        figures[kind] = statistics.median([bot.time(kind) for _ in range(2 + rounds)][2:])
    figures["burst"] = statistics.median([burst(bot, first) for first in (2000, 2100, 2200, 2300)][1:])
    bot.time("plain", 4000)
    figures["prompt"] = sum(map(len, prompt_of(services.requests[-1])[:2]))
    bot.time("note", 4000)
    before = "".join(prompt_of(services.requests[-2]))
    bot.time("plain", 4000)
    pairs = zip(before, "".join(prompt_of(services.requests[-1])), strict=False)
    figures["shared"] = 100 * next((n for n, (old, new) in enumerate(pairs) if old != new), len(before)) / len(before)
    return figures


def main() -> bool:
    services = ModelAndSite()
    with bots.nanobot(services) as bot:
        theirs = measure(bot, services)
        print(f"nanobot: {dormouse_only.peak_megabytes(bot.pid):.0f} MB")
    with bots.dormouse(services) as bot:
        ours, harness = measure(bot, services), bot.harness
        assert harness
        shares = {kind: dormouse_only.runner_share(bot, kind, 5) for kind in ROUNDS}
        began = time.process_time()
        burst(bot, 2400)
        shares["burst"] = (time.process_time() - began) * 1000
        rows = [
            ("plain reply, ms", "plain", 0.4 * theirs["plain"]),
            ("with one tool, ms", "tool", 0.5 * theirs["tool"]),
            ("five tools of 1 s, ms", "fetch", 1250),
            (f"{CHATS} chats of {MESSAGES} messages, ms", "burst", 0.33 * theirs["burst"]),
            ("prompt and loaded tools, characters", "prompt", 11_286),
        ]
        table = [(title, ours[key], goal, f"nanobot {theirs[key]:,.0f}") for title, key, goal in rows]
        table.append(
            ("rewritten after a memory write, %", 100 - ours["shared"], 0, f"nanobot {100 - theirs['shared']:.0f}")
        )
        table.append(("AWS round trips in sequence", round(dormouse_only.round_trips(bot, harness, services)), 5, ""))
        for logical_id, goal in {"WebhookFunction": 128, "ToolMemoryAppendFunction": 128, "AgentFunction": 256}.items():
            workers = [each for each in harness.stack.processes._workers if each.function.logical_id == logical_id]
            table.append(
                (f"{logical_id}, MB", max(dormouse_only.peak_megabytes(each.process.pid) for each in workers), goal, "")
            )
        for name in dormouse_only.COLD:
            cold, libraries = dormouse_only.cold_start(harness, name)
            table.append(
                (f"cold {name}, ms", cold, libraries * (1.15 if name == "agent" else 1.3), f"libraries {libraries:.0f}")
            )
        warmed, unwarmed = (dormouse_only.cold_tool(bot, harness, f"content_block_{at}") for at in ("delta", "start"))
        table.append(("a cold tool, warmed, ms", warmed, unwarmed, "the goal is the time without warming"))
        short, long = (dormouse_only.reads(bot, harness, 5000 + turns, turns) for turns in (30, 300))
        for title, before, after in zip(("AWS requests", "items read"), short, long, strict=True):
            table.append((f"{title} a turn, 10 times the history", after, 1.2 * before, f"before {before:g}"))
    for title, figure, goal, remark in table:
        print(f"{title:38} {figure:8,.0f}  {'ok  ' if figure <= goal else 'OVER'} goal {goal:<7,.0f} {remark}")
    print("CPU of the emulators and stand-ins in each, ms:", {kind: round(each) for kind, each in shares.items()})
    return all(figure <= goal for _, figure, goal, _ in table)


if __name__ == "__main__":
    sys.exit(not main() and "A goal was missed.")
