"""Getting an order to a node, and its answer back."""

import time

from pydantic import ValidationError

from dormouse import clock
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
RING_SECONDS = 2
LOOK_SECONDS = 0.25


def ask(name: str, order: NodeCommand) -> NodeResult:
    known = registry.listed()
    if (node := known.get(name)) is None:
        raise ToolError(f"node: give one of {', '.join(known)}." if known else describe(known))
    if not node.is_online:
        raise ToolError(f"Not run, and it will not run later. {node}.")
    call = calls.place(node, order)
    if not _is_picked_up(node, call):
        registry.note_silence(node)
        raise ToolError(f"Not run, and it will not run later: {name} does not answer, so it is offline.")
    give_up_at = clock.now() + call.seconds
    while (stored := bucket.get(call.answer_key)) is None:
        if clock.now() > give_up_at:
            raise ToolError(f"{name} took the call, but never answered. It may have run; check before repeating it.")
        time.sleep(LOOK_SECONDS)
    try:
        return NodeResult.model_validate_json(stored)
    except ValidationError:
        raise ToolError(f"{name} sent an answer that cannot be read. The call may have run.") from None


def describe(known: dict[str, Node]) -> str:
    return "\n".join(map(str, known.values())) or "No computer is paired. The owner can send /nodes pair NAME."


def _is_picked_up(node: Node, call: calls.Call) -> bool:
    """It rings again and again, since a long poll whose connection has died can swallow a message."""
    give_up_at, ring_at = clock.now() + calls.PICK_UP_SECONDS, 0.0
    while clock.now() < give_up_at:
        if clock.now() >= ring_at:
            aws.client("sqs").send_message(QueueUrl=node.queue_url, MessageBody="ring")
            ring_at = clock.now() + RING_SECONDS
        time.sleep(LOOK_SECONDS)
        if not call.is_waiting:
            return True
    return not call.settle("withdrawn")
