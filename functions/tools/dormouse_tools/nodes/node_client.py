"""Sends a command to a node, which is a paired computer, and waits for its result."""

import time

from pydantic import ValidationError

from dormouse import clock, i18n
from dormouse.nodes import calls, registry
from dormouse.nodes.protocol import NodeCommand, NodeResult
from dormouse.nodes.registry import Node
from dormouse.runtime import aws
from dormouse.sdk import ToolError, grants
from dormouse.storage import bucket

QUEUES = "arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:${AWS::StackName}_node_*"
GRANTS = (
    *grants.table("nodes", "Query", "GetItem", "PutItem", "UpdateItem"),
    *grants.files(calls.ANSWERS, "GetObject"),
    grants.Grant(("sqs:SendMessage",), QUEUES),
)
NOTIFY_SECONDS = 2
POLL_SECONDS = 0.25


def run_command(name: str, command: NodeCommand) -> NodeResult:
    """Runs `command` on the named node.

    Raises `ToolError` if the node is unknown or offline, or gives no readable answer.
    """
    known = registry.listed()
    if (node := known.get(name)) is None:
        raise ToolError(f"node: give one of {', '.join(known)}." if known else describe(known))
    if not node.is_online:
        raise ToolError(f"Not run, and it will not run later. {node}.")
    call = calls.place(node, command)
    if not _is_picked_up(node, call):
        registry.mark_offline(node)
        raise ToolError(f"Not run, and it will not run later: {name} does not answer, so it is offline.")
    give_up_at = clock.now() + call.seconds
    while (stored := bucket.get(call.answer_key)) is None:
        if clock.now() > give_up_at:
            raise ToolError(f"{name} took the call, but never answered. It may have run; check before repeating it.")
        time.sleep(POLL_SECONDS)
    try:
        return NodeResult.model_validate_json(stored)
    except ValidationError:
        raise ToolError(f"{name} sent an answer that cannot be read. The call may have run.") from None


@i18n.language(i18n.ENGLISH)
def describe(known: dict[str, Node]) -> str:
    """Lists the nodes, one a line, or says how to pair one."""
    return "\n".join(map(str, known.values())) or "No computer is paired. The owner can send /nodes pair NAME."


def _is_picked_up(node: Node, call: calls.Call) -> bool:
    """Notifies the node until it takes the call, and withdraws the call if time runs out first.

    It notifies again and again, since a long poll whose connection has died can swallow a message.
    """
    give_up_at, notify_at = clock.now() + calls.PICK_UP_SECONDS, 0.0
    while clock.now() < give_up_at:
        if clock.now() >= notify_at:
            aws.client("sqs").send_message(QueueUrl=node.queue_url, MessageBody="ring")
            notify_at = clock.now() + NOTIFY_SECONDS
        time.sleep(POLL_SECONDS)
        if not call.is_waiting:
            return True
    return not call.settle("withdrawn")
