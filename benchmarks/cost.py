"""Estimates the monthly AWS bill from what a sweep and a turn use, at us-east-1 list prices with no free tier."""

import json
import math
import sys
import time
from collections import Counter
from typing import Any

import tests.conftest  # noqa: F401  Dummy keys, and a loopback endpoint.
from benchmarks.conversation import prose
from tests.support.harness import Harness
from tests.support.model import StreamGate, say, use

MESSAGES, SWEEPS, MODEL_SECONDS = 100 * 30, 12 * 24 * 30, 10
POLLS = 2 * 5 * 3 * 60 * 24 * 30
"""Lambda's polls of SQS in a month: two queues, five pollers each, a long poll every 20 s."""
KEPT_MONTHS = 12
SWEEP_GB = 0.5
PRICES = {
    "Lambda GB-s": 0.0000166667,
    "Lambda requests": 0.2e-6,
    "DynamoDB writes": 0.625e-6,
    "DynamoDB reads": 0.125e-6,
    "DynamoDB bytes, with backups, after a year": 0.45e-9 * KEPT_MONTHS,
    "SQS requests": 0.5e-6,
    "S3 requests": 5e-6,
    "KMS requests": 3e-6,
    "HTTP API requests": 1e-6,
    "Scheduler": 1e-6,
    "log bytes": 0.53e-9,
    "alarms": 0.1,
}
REPORT_BYTES = 400
WITH_INDEX = ("Inbox", "Messages", "Memory", "Reminders", "Approvals")
GOALS = {"idle": 1, "at 100 messages a day": 2}


def written_copies(table: str) -> int:
    """Returns how many times a write to this table is billed: once, and once more for each index."""
    if "Inbox" in table:
        return 3
    return 2 if any(name in table for name in WITH_INDEX) else 1


def kept_copies(table: str) -> int:
    """Returns how many copies of an item count as long-term storage: a journal step, or a message and its index."""
    if "Journal" in table:
        return 1
    return 2 if "Messages" in table else 0


def meter_usage(bot: Harness, used: Counter[str]) -> None:
    """Adds every later AWS call and invocation to `used`, in the units of `PRICES`."""

    def on_aws(call: Any, serve: Any) -> Any:
        response = serve(call)
        if call.service != "dynamodb":
            kind = {"sqs": "SQS requests", "s3": "S3 requests", "ssm": "KMS requests"}.get(call.service)
            used.update([kind] if kind else [])
            if call.operation == "ReceiveMessage":  # The local queue answers at once, where SQS waits.
                used["Lambda GB-s"] += call.body.get("WaitTimeSeconds", 0) * SWEEP_GB
        elif call.operation in ("PutItem", "UpdateItem", "DeleteItem"):
            size = len(json.dumps(call.body["Item"]) if "Item" in call.body else response.get_data())
            used["DynamoDB writes"] += math.ceil(size / 1024) * written_copies(call.target)
            used["DynamoDB bytes, with backups, after a year"] += size * kept_copies(call.target)
        elif call.operation == "BatchWriteItem":
            [writes] = call.body["RequestItems"].values()
            used["DynamoDB writes"] += len(writes) * written_copies(call.target)  # Each is under 1 KB.
        else:
            keys = sum(len(each["Keys"]) for each in call.body.get("RequestItems", {}).values())
            used["DynamoDB reads"] += max(math.ceil(len(response.get_data()) / 4096), keys)
        return response

    def timed(function: Any, event: Any) -> Any:
        began, outcome = time.perf_counter(), runtime(function, event)
        seconds = time.perf_counter() - began
        used.update({"Lambda requests": 1, "log bytes": REPORT_BYTES})
        used["Lambda GB-s"] += seconds * function.memory / 1024
        return outcome

    runtime, bot.stack.functions.runtime = bot.stack.functions.runtime, timed
    bot.on_aws(lambda call: True, on_aws, times=sys.maxsize)


def turn(bot: Harness, number: int) -> None:
    """Runs one turn, in which the model takes `MODEL_SECONDS`. Every other one has a tool call."""
    if number % 2:
        bot.model.will(use("memory_search", query="train"))
    bot.model.will(say(gate := StreamGate(), prose(80)))
    bot.owner.say(prose(25))
    gate.wait()
    time.sleep(MODEL_SECONDS)
    bot.after(gate.open)


def main() -> bool:
    bot, used = Harness(), Counter[str]()

    def per(count: int, action: Any, **more: float) -> Counter[str]:
        used.clear()
        bot.logs.clear()
        for number in range(count):
            action(number)
        used["log bytes"] += sum(map(len, bot.logs))
        return Counter({name: amount / count for name, amount in used.items()}) + Counter(more)

    bot.reset()
    with bot.stack:
        bot.configure("seeds", listed=[])  # The default, with the daily reflection.
        bot.after(bot.sweep)
        bot.chat("Hello", use("memory_search", query="train"), "Hello.")
        meter_usage(bot, used)
        sweep = per(6, lambda _: bot.after(bot.sweep), Scheduler=1)
        # Lambda's own receive and delete, and the secrets, which are read again after five minutes.
        message = per(6, lambda n: turn(bot, n), **{"HTTP API requests": 1, "SQS requests": 2, "KMS requests": 3})
        alarms = len(bot.stack.template.resources("AWS::CloudWatch::Alarm"))
    idle = Counter({name: amount * SWEEPS for name, amount in sweep.items()}) + Counter(
        {"SQS requests": POLLS, "alarms": alarms}
    )
    busy = idle + Counter({name: amount * MESSAGES for name, amount in message.items()})
    for name, price in PRICES.items():
        print(f"{name:44} {idle[name]:12,.0f} ${idle[name] * price:.3f} {busy[name]:12,.0f} ${busy[name] * price:.3f}")
    totals = [sum(each[name] * price for name, price in PRICES.items()) for each in (idle, busy)]
    for (title, goal), total in zip(GOALS.items(), totals, strict=True):
        print(f"{title}: ${total:.2f} a month (goal ${goal})")
    return all(total <= goal for total, goal in zip(totals, GOALS.values(), strict=True))


if __name__ == "__main__":
    sys.exit(not main() and "The bill is over its goal.")
