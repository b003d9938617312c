"""The plugin behind `pytest --check-grants`, which fails on any IAM grant that no test needed.

The harness does the reverse: it fails on a call that is not granted.
"""

import pytest

from dormouse_cli import template
from dormouse_cli.connection import LOCAL_STACK
from dormouse_cli.local.aws.iam import Roles

IMPLIED = ("iam:PassRole", "s3:ListBucket")
"""Grants that have no call of their own."""
POLLING = ("sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:ChangeMessageVisibility")
"""Grants that Lambda demands of the agent's role, for each queue that it polls."""

made = set()


def watch(roles):
    """Records in `made` every call that is checked against these roles."""
    allow = roles.allow

    def allow_and_note(caller, action, resource, key=""):
        made.add((caller, action, resource, key))
        return allow(caller, action, resource, key)

    roles.allow = allow_and_note


def unused(calls):
    """Returns a line for each grant that none of the calls needed."""
    roles = Roles(template.Template(template.load(), LOCAL_STACK, "", {}))
    return [
        f"{function}: {grant.action} on {grant.resource.split(':', 5)[-1]}, key {grant.key}"
        for function, grants in roles.of_function.items()
        for own in [[call[1:] for call in calls if call[0] == function]]
        for grant in grants
        if grant.action not in _exempt_actions(function) and not any(grant.covers(*call) for call in own)
    ]


def _exempt_actions(function):
    return IMPLIED + POLLING if function == "AgentFunction" else IMPLIED


def pytest_addoption(parser):
    parser.addoption("--check-grants", action="store_true", help="Only for a run of the whole suite.")


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    made.update(map(tuple, getattr(node, "workeroutput", {}).get("calls", ())))


def pytest_sessionfinish(session):
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput["calls"] = list(made)
    elif session.config.getoption("--check-grants") and (idle := unused(made)):
        print("\nGrants that nothing used:", *idle, sep="\n  ")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
