"""The EventBridge Scheduler stand-in, for one-time schedules. moto neither checks nor fires them."""

import re
import threading
from datetime import UTC, datetime
from typing import Any

from werkzeug import Response

from dormouse import clock
from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.iam import Roles
from dormouse_cli.local.aws.triggers import Triggers
from dormouse_cli.local.server import json_response
from dormouse_cli.local.store import Store

TICK_SECONDS = 0.5


class Scheduler:
    """Creates, saves and deletes one-time schedules, and fires each when it is due."""

    def __init__(self, group: str, roles: Roles, store: Store, triggers: Triggers) -> None:
        self._group, self._roles, self._store, self._triggers = group, roles, store, triggers
        self._lock = threading.Lock()
        self.schedules: dict[str, Any] = store.all("schedule")

    def start(self, stopping: threading.Event) -> None:
        def tick() -> None:
            while not stopping.wait(TICK_SECONDS):
                self.fire_due()

        threading.Thread(target=tick, daemon=True).start()

    def fire_due(self) -> None:
        with self._lock:
            for name, schedule in list(self.schedules.items()):
                if schedule["at"] <= clock.now():
                    self._triggers.fire(schedule)
                    self._remove(name)

    def __call__(self, call: Call) -> Response:
        group, name = call.target.split("/")[1:]
        with self._lock:
            if group != self._group or (call.operation == "DeleteSchedule" and name not in self.schedules):
                return call.refusal(404, "ResourceNotFoundException", f"Schedule {name} does not exist.")
            if call.operation == "DeleteSchedule":
                self._remove(name)
                return json_response({})
            return self._create(call, name)

    def _create(self, call: Call, name: str) -> Response:
        body = call.body
        at = re.fullmatch(r"at\((\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)\)", body["ScheduleExpression"])
        if not at or not re.fullmatch(r"[0-9a-zA-Z_.-]{1,64}", name) or body.get("ActionAfterCompletion") != "DELETE":
            return call.refusal(400, "ValidationException", "Only at() schedules that delete themselves run here.")
        if not self._roles.allow(call.caller, "iam:PassRole", body["Target"]["RoleArn"]):
            return call.refusal(403, "AccessDeniedException", f"{call.caller} may not pass that role.")
        if name in self.schedules:
            return call.refusal(409, "ConflictException", f"Schedule {name} already exists.")
        moment = datetime.fromisoformat(at[1]).replace(tzinfo=UTC).timestamp()
        self.schedules[name] = {"at": moment, "Target": body["Target"]}
        self._store.put("schedule", name, self.schedules[name])
        return json_response({"ScheduleArn": call.resources[0]})

    def _remove(self, name: str) -> None:
        del self.schedules[name]
        self._store.delete("schedule", name)
