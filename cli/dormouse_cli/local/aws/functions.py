"""The Lambda stand-in: the Invoke API, its limits, and the queue of asynchronous invocations."""

import json
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from werkzeug import Response

from dormouse import clock
from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.server import json_response
from dormouse_cli.local.store import Store
from dormouse_cli.template import Template

MAX_PAYLOAD = 6 * 1024 * 1024
MAX_EVENT_PAYLOAD = 1024 * 1024
NEW_ACCOUNT_CONCURRENCY = 10
REACTIVATION_SECONDS = 106
INITIALIZING = "ERROR: Lambda is initializing your function. It will be ready to invoke shortly."


@dataclass(frozen=True)
class Function:
    """A function's configuration, from the template."""

    logical_id: str
    name: str
    arn: str
    handler: str
    timeout: int
    memory: int
    environment: dict[str, str]
    events: list[dict[str, Any]]
    layers: tuple[str, ...] = ()
    has_tenants: bool = False
    retries: int = 2
    tenant: str | None = None
    """The tenant id of one invocation. Each tenant has execution environments of its own."""


@dataclass(frozen=True)
class Outcome:
    """The result of one invocation: the handler's answer, or an error in Lambda's format."""

    payload: bytes
    failed: bool = False

    @classmethod
    def failure(cls, errorType: str, errorMessage: str) -> "Outcome":
        return cls(json.dumps({"errorType": errorType, "errorMessage": errorMessage}).encode(), failed=True)


Runtime = Callable[[Function, Any], Outcome]
"""Runs one invocation of a function with an event."""


class ThrottledError(Exception):
    """The account's concurrency quota is used up."""


class Functions:
    """Serves Lambda calls, and runs each invocation through a runtime."""

    def __init__(self, template: Template, store: Store, runtime: Runtime, stopping: threading.Event) -> None:
        self.runtime = runtime
        self.quota = NEW_ACCOUNT_CONCURRENCY
        self.retry_seconds: tuple[float, ...] = (60, 120)
        self.by_name = {
            each["FunctionName"]: Function(
                logical_id=id_,
                name=each["FunctionName"],
                arn=template.arn(id_),
                handler=each["Handler"],
                timeout=each["Timeout"],
                memory=each["MemorySize"],
                environment=each["Environment"]["Variables"],
                events=list(each.get("Events", {}).values()),
                layers=tuple(each["Layers"]),
                has_tenants="TenancyConfig" in each,
                retries=each.get("EventInvokeConfig", {}).get("MaximumRetryAttempts", 2),
            )
            for id_, each in template.resources("AWS::Serverless::Function").items()
        }
        self.inactive: dict[str, float | None] = {}
        """Functions that have been idle for weeks, by name, and when each is active again once it has been called."""
        self.running = 0
        self.unfinished: set[str] = set()
        self._store = store
        self._stopping = stopping
        self._lock = threading.Lock()

    def invoke(self, function: Function, event: Any) -> Outcome:
        with self._lock:
            if self.running >= self.quota:
                raise ThrottledError
            self.running += 1
        try:
            outcome = self.runtime(function, event)
        finally:
            with self._lock:
                self.running -= 1
        if len(outcome.payload) > MAX_PAYLOAD:
            return Outcome.failure("Function.ResponseSizeTooLarge", "Response payload size exceeded the maximum.")
        return outcome

    def invoke_when_free(self, function: Function, event: Any) -> Outcome:
        """Invokes a function, waiting for as long as the concurrency quota is used up."""
        while not self._stopping.is_set():
            try:
                return self.invoke(function, event)
            except ThrottledError:
                self._stopping.wait(0.1)
        return Outcome.failure("Runtime.ExitError", "The local stack has stopped.")

    def start(self, function: Function, event: Any) -> None:
        """Starts an asynchronous invocation. It is saved until it ends, so that it survives a restart."""
        key = uuid.uuid4().hex
        self.unfinished.add(key)
        self._store.put("event", key, {"function": function.name, "event": event, "tenant": function.tenant})
        threading.Thread(target=self._invoke_with_retries, args=(key, function, event), daemon=True).start()

    def resume(self) -> None:
        """Starts again the asynchronous invocations that the last run left unfinished."""
        for key, saved in self._store.all("event").items():
            if function := self.by_name.get(saved["function"]):
                self.start(replace(function, tenant=saved.get("tenant")), saved["event"])
            self._store.delete("event", key)

    def _invoke_with_retries(self, key: str, function: Function, event: Any) -> None:
        for pause in (0, *self.retry_seconds[: function.retries]):
            if self._stopping.wait(pause) or not self.invoke_when_free(function, event).failed:
                break
        if not self._stopping.is_set():
            self._store.delete("event", key)
        self.unfinished.discard(key)

    def _is_active(self, function: Function) -> bool:
        """Returns whether a function can run. The first call to an inactive function begins its reactivation."""
        with self._lock:
            if function.name not in self.inactive:
                return True
            active_at = self.inactive[function.name] or clock.now() + REACTIVATION_SECONDS
            self.inactive[function.name] = active_at
            return clock.now() >= active_at

    def _list(self, call: Call) -> dict[str, Any] | None:
        """Returns the answer to a call about the account or a list, or None for any other call."""
        match call.operation:
            case "GetAccountSettings":
                return {"AccountLimit": {"ConcurrentExecutions": self.quota}}
            case "ListFunctions":
                tenancy = {"TenancyConfig": {"TenantIsolationMode": "PER_TENANT"}}
                named = self.by_name.values()
                listed = [
                    {"FunctionName": f.name, "MemorySize": f.memory} | (tenancy if f.has_tenants else {}) for f in named
                ]
                return {"Functions": listed}
            case "ListEventSourceMappings":
                events = self.by_name[call.request.args["FunctionName"]].events
                sources = [event["Properties"] for event in events if event["Type"] == "SQS"]
                return {"EventSourceMappings": list(map(_event_source_mapping, sources))}
        return None

    def __call__(self, call: Call) -> Response:
        if listing := self._list(call):
            return json_response(listing)
        name = call.target.removeprefix("function:")
        function = self.by_name.get(name) or next((f for f in self.by_name.values() if f.logical_id == name), None)
        if function and call.operation == "GetFunctionConfiguration":
            return json_response({"FunctionName": function.name, "Environment": {"Variables": function.environment}})
        if function is None or call.operation != "InvokeFunction":
            return call.refusal(404, "ResourceNotFoundException", f"Function not found: {name}")
        payload, is_event = call.request.get_data(), call.request.headers.get("X-Amz-Invocation-Type") == "Event"
        if len(payload) > (limit := MAX_EVENT_PAYLOAD if is_event else MAX_PAYLOAD):
            return call.refusal(413, "RequestEntityTooLargeException", f"Request must be smaller than {limit} bytes")
        try:
            event = json.loads(payload or "{}")
        except ValueError:
            return call.refusal(400, "InvalidRequestContentException", "Could not parse request body into json")
        function = replace(function, tenant=call.request.headers.get("X-Amz-Tenant-Id"))
        if function.has_tenants != bool(function.tenant):
            return call.refusal(400, "InvalidParameterValueException", "A tenant id goes with a tenancy configuration")
        if not self._is_active(function):
            return call.refusal(409, "CodeArtifactUserPendingException", INITIALIZING)
        if is_event:
            self.start(function, event)
            return Response(status=202)
        try:
            outcome = self.invoke(function, event)
        except ThrottledError:
            return call.refusal(429, "TooManyRequestsException", "Rate Exceeded.")
        return Response(outcome.payload, headers={"X-Amz-Function-Error": "Unhandled"} if outcome.failed else None)


def _event_source_mapping(source: dict[str, Any]) -> dict[str, Any]:
    """Returns an SQS event source as `ListEventSourceMappings` describes it."""
    return {
        "UUID": str(uuid.uuid5(uuid.NAMESPACE_URL, source["Queue"])),
        "EventSourceArn": source["Queue"],
        "State": "Enabled" if source.get("Enabled", True) else "Disabled",
        "ScalingConfig": {"MaximumConcurrency": int(source["ScalingConfig"]["MaximumConcurrency"])},
    }
