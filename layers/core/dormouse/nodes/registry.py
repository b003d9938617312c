"""The registry of paired nodes. Each has one of a few slots, and with it one of the template's queues."""

import contextlib
import hashlib
import re
import secrets

from dormouse import clock
from dormouse.credentials import tickets
from dormouse.credentials.tickets import Ticket
from dormouse.i18n import times, tr, translatable
from dormouse.identity import Record
from dormouse.nodes.protocol import CheckIn, PairingResponse
from dormouse.runtime import env_vars
from dormouse.storage.table import ConflictError, Table

SLOTS = ("1", "2", "3", "4", "5")
BOX = "nodes"
CODE_MINUTES = 10
QUEUE_POLL_SECONDS = 270
"""How long a node may use one signed poll of its queue. AWS takes a signed request for five minutes."""
ONLINE_SECONDS = QUEUE_POLL_SECONDS + 60
FULL = translatable("There can be {limit} nodes. Revoke one first.")


class NodeError(Exception):
    """A node cannot be paired or revoked. The message is shown to the owner."""


class NodeInvitation(Ticket):
    """The ticket of a one-time code that pairs a node under this name."""

    stored_as = "dormouse.nodes.registry.NodeInvitation"

    name: str


class Node(Record):
    """The record of a paired node. This is a stored format."""

    id: str
    """The node's slot."""
    name: str
    key: str
    """The digest of its token."""
    offers: str = ""
    seen_at: int = 0
    online_until: int = 0

    @property
    def is_online(self) -> bool:
        return self.online_until > clock.now()

    @property
    def queue_url(self) -> str:
        return f"{env_vars.TURNS_QUEUE().rpartition('/')[0]}/{env_vars.STACK()}_node_{self.id}"

    def __str__(self) -> str:
        if not self.seen_at:
            return tr("{name}: paired, but it has not run yet", name=self.name)
        facts = {"name": self.name, "offers": self.offers or tr("nothing")}
        if self.is_online:
            return tr("{name}: online; offers {offers}", **facts)
        time = times.duration(clock.now() - self.seen_at)
        return tr("{name}: offline, last seen {time} ago; offers {offers}", time=time, **facts)


def listed() -> dict[str, Node]:
    return {item["name"]: Node.model_validate(item) for item in Table("nodes").query("#box = :box", box=BOX)}


def invite(name: str) -> str:
    """Issues a pairing code, and returns the command to run on that computer."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,31}", name):
        raise NodeError(tr("A node's name is up to 32 lower-case letters, digits, - and _, such as laptop."))
    if len(listed().keys() - {name}) >= len(SLOTS):
        raise NodeError(tr(FULL, limit=len(SLOTS)))
    code = tickets.issue(NodeInvitation(name=name), lasts=CODE_MINUTES * 60)
    return f"dormouse node pair {env_vars.API_URL()}/nodes/pair/{code}"


def pair(code: str) -> PairingResponse:
    """Redeems a pairing code, and returns the new node's token. A node of the same name is replaced, and so revoked."""
    if (invitation := tickets.redeem(NodeInvitation, code)) is None:
        raise NodeError("That code is wrong, used or expired. Get a new one with /nodes pair NAME.")
    name, old = invitation.name, listed().get(invitation.name)
    for slot in [old.id] if old else SLOTS:
        token = f"{slot}.{secrets.token_urlsafe(32)}"
        item = {"box": BOX, "id": slot, "name": name, "key": _digest(token)}
        with contextlib.suppress(ConflictError):
            Table("nodes").put(item, "attribute_not_exists(#id) OR #name = :name", name=name)
            return PairingResponse(name=name, token=token)
    raise NodeError(tr(FULL, limit=len(SLOTS)))


def revoke(name: str) -> None:
    if (node := listed().get(name)) is None:
        raise NodeError(tr("There is no node of that name."))
    Table("nodes").delete({"box": BOX, "id": node.id})


def check_in(token: str, said: CheckIn) -> Node | None:
    """Records a node's check-in and returns the node. Returns None unless the token is a paired node's."""
    if (slot := token.partition(".")[0]) not in SLOTS:
        return None
    now = int(clock.now())
    try:
        item = Table("nodes").update(
            {"box": BOX, "id": slot},
            "SET #offers = :offers, #seen_at = :now, #online_until = :until",
            "#key = :key",
            key=_digest(token),
            offers=", ".join(said.offers),
            now=now,
            until=0 if said.is_leaving else now + ONLINE_SECONDS,
        )
    except ConflictError:
        return None
    return Node.model_validate(item)


def mark_offline(node: Node) -> None:
    """Marks a node as offline, unless it has checked in meanwhile."""
    with contextlib.suppress(ConflictError):
        Table("nodes").update(
            {"box": BOX, "id": node.id}, "SET #online_until = :never", "#seen_at = :seen", never=0, seen=node.seen_at
        )


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
