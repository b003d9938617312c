"""Calls to a node. One conditional write settles whether the node takes a call or its caller withdraws it."""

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
"""After it was picked up."""
UPLOAD_SECONDS = 40
KEPT_SECONDS = 3600
WAITING = "waiting"


@dataclass(frozen=True)
class Call:
    box: str
    id: str
    """It begins with the time by which it must be picked up."""
    order: NodeCommand

    @property
    def answer_key(self) -> str:
        return f"{ANSWERS}{self.id}.json"

    @property
    def seconds(self) -> int:
        """From being picked up to its answer, at most."""
        return BEGIN_SECONDS + self.order.seconds + UPLOAD_SECONDS

    @property
    def is_waiting(self) -> bool:
        return bool((Table("nodes").get({"box": self.box, "id": self.id}) or {}).get("state") == WAITING)

    def settle(self, state: str) -> bool:
        """False if the other side was first. A write that botocore repeats recognises its own."""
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
    now = int(clock.now())
    call = Call(_box(node), f"{now + PICK_UP_SECONDS + 1}-{uuid.uuid4().hex}", order)
    item = {"box": call.box, "id": call.id, "state": WAITING, "body": order.model_dump_json()}
    try:
        Table("nodes").put({**item, "expires": now + KEPT_SECONDS}, "attribute_not_exists(#id)")
    except ConflictError:
        return call  # botocore repeated the write, which must not set a taken call back to waiting.
    return call


def take(node: Node) -> Iterator[Call]:
    for item in Table("nodes").query("#box = :box AND #id > :soon", box=_box(node), soon=str(int(clock.now()) + 1)):
        call = Call(item["box"], item["id"], NodeCommand.model_validate_json(item["body"]))
        if item["state"] == WAITING and call.settle("taken"):
            yield call


def _box(node: Node) -> str:
    """Of this pairing, so that no call passes to the next computer of that name."""
    return f"calls:{node.key}"
