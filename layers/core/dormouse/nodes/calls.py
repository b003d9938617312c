"""Stores calls to a node. One conditional write settles whether the node takes a call or its caller withdraws it."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass

from dormouse import clock
from dormouse.nodes.protocol import NodeCommand
from dormouse.nodes.registry import Node
from dormouse.storage.table import ConflictError, Table

ANSWERS = "results/nodes/"
PICK_UP_SECONDS = 10
BEGIN_SECONDS = 10
"""The time that a node has to begin a call after it picked it up."""
UPLOAD_SECONDS = 40
KEPT_SECONDS = 3600
WAITING = "waiting"


@dataclass(frozen=True)
class Call:
    """One command that was placed for a node."""

    box: str
    id: str
    """The call's id, which begins with the time by which it must be picked up."""
    order: NodeCommand

    @property
    def answer_key(self) -> str:
        """The bucket key that the node uploads its result to."""
        return f"{ANSWERS}{self.id}.json"

    @property
    def seconds(self) -> int:
        """The longest time from being picked up to the answer."""
        return BEGIN_SECONDS + self.order.seconds + UPLOAD_SECONDS

    @property
    def is_waiting(self) -> bool:
        return bool((Table("nodes").get({"box": self.box, "id": self.id}) or {}).get("state") == WAITING)

    def settle(self, state: str) -> bool:
        """Moves the call from waiting to `state`.

        Returns False if the other side was first. A write that botocore repeats recognises its own.
        """
        try:
            Table("nodes").update(
                {"box": self.box, "id": self.id},
                "SET #state = :state",
                "#state = :waiting OR #state = :state",
                state=f"{state}:{uuid.uuid4().hex}",
                waiting=WAITING,
            )
        except ConflictError:
            return False
        return True


def place(node: Node, order: NodeCommand) -> Call:
    """Stores a call for a node to take, and returns it."""
    now = int(clock.now())
    call = Call(_box(node), f"{now + PICK_UP_SECONDS + 1}-{uuid.uuid4().hex}", order)
    item = {"box": call.box, "id": call.id, "state": WAITING, "body": order.model_dump_json()}
    try:
        Table("nodes").put({**item, "expires": now + KEPT_SECONDS}, "attribute_not_exists(#id)")
    except ConflictError:
        return call  # botocore repeated the write, which must not set a taken call back to waiting.
    return call


def take(node: Node) -> Iterator[Call]:
    """Yields a node's waiting calls, and marks each as taken."""
    for item in Table("nodes").query("#box = :box AND #id > :soon", box=_box(node), soon=str(int(clock.now()) + 1)):
        call = Call(item["box"], item["id"], NodeCommand.model_validate_json(item["body"]))
        if item["state"] == WAITING and call.settle("taken"):
            yield call


def _box(node: Node) -> str:
    """Returns the partition key of a node's calls.

    It belongs to this pairing, so that no call passes to the next computer of that name.
    """
    return f"calls:{node.key}"
