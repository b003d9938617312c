"""Measurements with no counterpart in nanobot: AWS round trips, the emulator's share, cold starts and memory."""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.comparison.bots import Bot
from benchmarks.comparison.stand_ins import ModelAndSite
from dormouse_agent.adapters.dispatch import warmer
from dormouse_cli.local.telegram.people import Person
from tests.support.harness import Harness

DELAY = 0.2
STRETCH = 10
"""The turns in a stretch. Compaction bounds a stretch, so it is the number of stretches that grows."""
CLIENTS = "[{}.client(name) for name in {!r}]"
COLD = {
    "webhook": ("dormouse_webhook.handler", ("dynamodb", "sqs", "ssm"), "import boto3"),
    "tool_memory_read": (
        "dormouse_tools.memory.memory_read, dormouse.tools.lambda_handler",
        ("dynamodb",),
        "import boto3",
    ),
    "agent": (
        "dormouse_agent.handler",
        (),
        "import boto3, anthropic, telegram, markdown_it, pydantic.main, aws_lambda_powertools",
    ),
}


def round_trips(bot: Bot, harness: Harness, services: ModelAndSite) -> float:
    """Returns how many AWS calls are made in sequence before the model is called.

    Every call is slowed by the same long time, so the added wait counts them.
    """

    def until_the_model() -> float:
        asked: list[float] = []
        services.on_request, began = lambda: asked.append(time.perf_counter()), time.perf_counter()
        bot.time("plain")
        harness.settle()
        return asked[0] - began

    def slowly(call: Any, serve: Any) -> Any:
        time.sleep(DELAY)
        return serve(call)

    quick = min(until_the_model() for _ in range(3))
    trap = harness.on_aws(lambda call: True, slowly, times=sys.maxsize)
    slow = min(until_the_model() for _ in range(3))
    trap.times = 0
    return (slow - quick) / DELAY


def cold_tool(bot: Bot, harness: Harness, slow_at: str) -> float:
    """Returns the median milliseconds of a turn with a cold tool.

    The model pauses after naming the tool, or before, which leaves no time to warm it.
    """
    bot.services.slow_at, times = slow_at, []
    for _ in range(5):
        harness.stack.processes.kill("ToolMemoryAppendFunction", idle_too=True)
        harness.skip(warmer.WARM_SECONDS)
        times.append(bot.time("note"))
    bot.services.slow_at = ""
    return statistics.median(times)


def reads(bot: Bot, harness: Harness, user_id: int, turns: int) -> tuple[float, float]:
    """Returns the AWS requests and the items read in a turn, after so many stored turns.

    Each is the mean of a turn by a cold agent and one by a warm agent.
    """
    items = 0

    def counting(call: Any, serve: Any) -> Any:
        nonlocal items
        answer = json.loads((response := serve(call)).get_data())
        items += len(answer.get("Items", ())) + sum(map(len, answer.get("Responses", {}).values()))
        if "Item" in answer:
            items += 1
        return response

    for turn in range(turns):
        if turn % STRETCH == 0:
            Person(bot.telegram_state, user_id, "P").say("/new")
            harness.settle()
        harness.skip(4)  # Past a member's rate.
        bot.await_answer(user_id, bot.send(user_id, "plain"))
    harness.settle()
    harness.stack.processes.kill("AgentFunction", idle_too=True)
    harness.aws_calls.clear()
    trap = harness.on_aws(lambda call: call.service == "dynamodb", counting, times=sys.maxsize)
    for _ in range(2):
        bot.time("plain", user_id)
    trap.times = 0
    return len(harness.aws_calls) / 2, items / 2


def runner_share(bot: Bot, kind: str, rounds: int) -> float:
    """Returns this process's CPU milliseconds for a turn: moto, the triggers, and the Telegram and model stand-ins."""
    began = time.process_time()
    for _ in range(rounds):
        bot.time(kind)
    return (time.process_time() - began) * 1000 / rounds


def cold_start(harness: Harness, name: str) -> tuple[float, float]:
    """Returns the CPU milliseconds of a cold start: ours, and the libraries' alone.

    Each is the least of nine, and the two are taken in turn.
    """
    modules, clients, libraries = COLD[name]
    function = harness.stack.functions.by_name[f"{harness.stack.template.stack}_{name}"]
    environment = {key: value for key, value in os.environ.items() if key.startswith("AWS_")} | function.environment

    def start(code: str) -> float:
        code = f"import sys; sys.modules['awscrt'] = None; {code}"  # The layers do not have it.
        command = [sys.executable, "-c", f"{code}; import time; print(time.process_time())"]
        return float(subprocess.check_output(command, env=environment)) * 1000

    ours = f"import {modules}; from dormouse.runtime import aws; {CLIENTS.format('aws', clients)}"
    pairs = [(start(ours), start(f"{libraries}; {CLIENTS.format('boto3', clients)}")) for _ in range(9)]
    return min(first for first, _ in pairs), min(second for _, second in pairs)


def peak_megabytes(pid: int) -> float:
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0
