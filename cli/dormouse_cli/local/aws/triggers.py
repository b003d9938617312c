"""Stand-ins for what invokes a function by itself on AWS: a queue's event source mapping, and a schedule."""

import json
import re
import threading
from collections import deque
from typing import Any

from dormouse_cli.local.aws.functions import Function, Functions
from dormouse_cli.local.aws.queues import Queues
from dormouse_cli.template import Template

POLL_SECONDS = 1.0  # Only a message that becomes visible again waits for this; a new one is announced.
RATE_UNITS = {"minute": 60, "hour": 3600, "day": 86_400}


class Triggers:
    """Invokes functions with their queues' messages, and on the template's repeating schedules."""

    def __init__(self, template: Template, functions: Functions, queues: Queues, stopping: threading.Event) -> None:
        self._template, self._functions, self._queues = template, functions, queues
        self._stopping = stopping
        self.failed: deque[str] = deque(maxlen=100)
        """The receipts of the latest messages that a function failed to process."""

    def start_queues(self) -> None:
        for function in self._functions.by_name.values():
            for source in (event["Properties"] for event in function.events if event["Type"] == "SQS"):
                threading.Thread(target=self._poll, args=(function, source), daemon=True).start()

    def start_schedules(self) -> None:
        for schedule in self._template.resources("AWS::Scheduler::Schedule").values():
            threading.Thread(target=self._repeat, args=(schedule,), daemon=True).start()

    def fire(self, schedule: dict[str, Any]) -> None:
        """Invokes a schedule's target, asynchronously."""
        target = schedule["Target"]
        self._functions.start(self._functions.by_name[target["Arn"].rpartition(":")[2]], json.loads(target["Input"]))

    def _repeat(self, schedule: dict[str, Any]) -> None:
        count, unit = re.findall(r"^rate\((\d+) (minute|hour|day)s?\)$", schedule["ScheduleExpression"])[0]
        self.fire(schedule)
        while not self._stopping.wait(int(count) * RATE_UNITS[unit]):
            self.fire(schedule)

    def _poll(self, function: Function, source: dict[str, Any]) -> None:
        name = source["Queue"].rpartition(":")[2]
        slots = threading.Semaphore(int(source["ScalingConfig"]["MaximumConcurrency"]))
        while slots.acquire() and not self._stopping.is_set():
            changes = self._queues.changes
            if record := self._queues.take(name):
                threading.Thread(target=self._deliver, args=(function, name, record, slots), daemon=True).start()
                continue
            slots.release()
            with self._queues.changed:
                if changes == self._queues.changes:
                    self._queues.changed.wait(POLL_SECONDS)

    def _deliver(self, function: Function, queue: str, record: dict[str, Any], slots: threading.Semaphore) -> None:
        try:
            outcome = self._functions.invoke_when_free(function, {"Records": [record]})
            if outcome.failed or json.loads(outcome.payload)["batchItemFailures"]:
                self.failed.append(record["receiptHandle"])
            elif not self._stopping.is_set():
                self._queues.delete(queue, record["receiptHandle"])
        finally:
            slots.release()
