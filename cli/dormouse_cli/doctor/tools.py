"""Checks of the tools' functions, the MCP servers and the sandbox."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from botocore.exceptions import ClientError

from dormouse import clock
from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.mcp import management, server_status
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse.text import shorten
from dormouse_cli import template
from dormouse_cli.connection import Connection
from dormouse_cli.doctor.finding import Findings, failed, ok, warning
from dormouse_cli.local.sandbox import confinement
from dormouse_cli.progress import Progress

TOOL_PREFIXES = ("tool_", "iso_")
MAX_WORKERS = 3  # A new account has ten executions, and the bot may be at work.
START_SECONDS = 90
PAUSES = (0.5, 1, 2, 4, 8)
INACTIVE = "AWS is still reactivating it."
SERVER_FIXES = {
    "down": "Check its entry in plugins.json, and that it is running. /mcp shows more.",
    "unset": "Put the variable in the home folder's .env, and run `dormouse push`.",
    "signed out": "Send /mcp to sign in.",
}


def _functions() -> dict[str, dict[str, Any]]:
    """Returns the deployed functions, the owner's own too, by their names in the stack."""
    prefix = aws.function_name("")
    listed = (
        each for page in aws.client("lambda").get_paginator("list_functions").paginate() for each in page["Functions"]
    )
    return {
        each["FunctionName"].removeprefix(prefix): each for each in listed if each["FunctionName"].startswith(prefix)
    }


def _declared() -> dict[str, template.Json]:
    """Returns the functions that the template declares, by their names in the stack."""
    functions = template.Template(template.load(), "", "", {}).resources("AWS::Serverless::Function").values()
    return {each["FunctionName"].removeprefix("_"): each for each in functions}


def tools(connection: Connection) -> Findings:
    """Checks that every tool's function exists and starts."""
    present = {name: each for name, each in _functions().items() if name.startswith(TOOL_PREFIXES)}
    if missing := sorted(name for name in _declared().keys() - present.keys() if name.startswith(TOOL_PREFIXES)):
        yield failed(f"These functions are missing: {', '.join(missing)}.", "Run `dormouse deploy` to upgrade.")
    with ThreadPoolExecutor(MAX_WORKERS) as pool, Progress() as progress:
        started = progress.counted(pool.map(_fault, present.values()), "Starting the tools' functions", len(present))
        faults = dict(zip(present, started, strict=True))
    # Each inactive function has now been asked once, so Lambda reactivates them all at the same time.
    give_up_at = clock.now() + aws.REACTIVATION_SECONDS
    for name in faults:
        while faults[name] == INACTIVE and clock.now() < give_up_at:
            if (fault := _fault(present[name])) == INACTIVE:
                time.sleep(1)
            faults[name] = fault
    for name, fault in faults.items():
        if fault:
            yield failed(f"{name} does not start: {shorten(fault, 200)}", f"See `dormouse logs --function {name}`.")
    if working := sum(not fault for fault in faults.values()):
        yield ok(f"{working} of {len(faults)} functions start and load their tools.")


def _fault(function: dict[str, Any]) -> str | None:
    """Starts a function with a warm-up request. Returns why it failed, or None."""
    request = {"FunctionName": function["FunctionName"], "Payload": json.dumps({"v": 1, "warm": True})}
    request |= {"TenantId": "doctor"} if function.get("TenancyConfig") else {}
    for pause in PAUSES:
        try:
            reply = aws.client("lambda", once_within=START_SECONDS).invoke(**request)
        except ClientError as error:
            if aws.error_code(error) in aws.INACTIVE:
                return INACTIVE
            if aws.error_code(error) not in aws.NOT_YET:
                return str(error)
            time.sleep(pause)
        else:
            answer = json.load(reply["Payload"])
            return str(answer.get("errorMessage", answer)) if reply.get("FunctionError") else None
    return "AWS has no room to run it."


def mcp(connection: Connection) -> Findings:
    """Checks each MCP server afresh."""
    if not any(each.server.enabled for each in server_status.read()):
        yield ok("No server is on.")
        return
    for each in management.refresh():
        is_fine = each.state in ("ready", "off")
        yield ok(each.line) if is_fine else failed(each.line, SERVER_FIXES.get(each.state, "Try again in a minute."))


def sandbox(connection: Connection) -> Findings:
    """Checks that a command runs, and how it is confined."""
    if not connection.endpoint:
        yield from _isolation()
    if not config_table.read(Plugins, PLUGINS).tool_groups.get("bash"):
        if connection.endpoint:
            yield ok(f"Commands are off. If they were on: {confinement.find().summary}")
        else:
            yield ok("Commands are off.")
        return
    result = connection.invoke("agent", {"v": 1, "tool": "bash", "arguments": {"command": "echo $((6 * 7))"}})
    if result["is_error"] or "42" not in result["text"]:
        fix = "Do as it says, or send /tools bash off."
        yield failed(f"A command does not run: {shorten(result['text'], 300)}", fix)
    elif not connection.endpoint:
        yield ok("A command runs.")
    elif (found := confinement.find(may_be_unconfined=True)).kind == "bubblewrap":
        yield ok(found.summary)
    else:
        yield warning(found.summary, f"Install bubblewrap, and start without {confinement.FLAG}.")


def _isolation() -> Findings:
    """Checks that the isolated functions' roles can only write logs.

    Code that we did not write may get at its function's role.
    """
    iam, present, passed = aws.client("iam"), _functions(), []
    isolated = [name for name, each in _declared().items() if "TenancyConfig" in each and name in present]
    for name in isolated:
        role = present[name]["Role"].rpartition("/")[2]
        attached = iam.list_attached_role_policies(RoleName=role)["AttachedPolicies"]
        extra = [each["PolicyName"] for each in attached if "LogsPolicy" not in each["PolicyName"]]
        if extra := [*extra, *iam.list_role_policies(RoleName=role)["PolicyNames"]]:
            yield failed(f"The role of {name} has more than logs: {', '.join(extra)}.", f"Take these off {role}.")
        else:
            passed.append(name)
    if passed:
        yield ok(f"The roles of {len(passed)} of {len(isolated)} isolated functions can only write logs.")
