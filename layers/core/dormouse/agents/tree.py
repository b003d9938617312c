"""Stores the tree of a chat's sub-agents, stops them, and passes their results to their parents."""

from collections.abc import Iterator, Sequence
from typing import Literal

from dormouse import clock
from dormouse.i18n import times, tr, translatable
from dormouse.identity import Caller, Conversation, Record
from dormouse.messaging import inbox
from dormouse.messaging.entry import InboxEntry, MessageContent
from dormouse.money import ledger
from dormouse.money.budget import Cap
from dormouse.money.prices import dollars
from dormouse.storage.table import ConflictError, Item, Table
from dormouse.text import shorten

PREFIX = "agent-"
KEPT_SECONDS = 30 * 86_400

ORDER = {"job": -1, "command": 1}
"""Seconds added to an entry's time, by kind.

An inbox is ordered by whole seconds, and an assignment must come first and a stop last.
"""

Status = Literal["running", "done", "failed", "stopped"]
STATUS_WORDS = {
    "running": translatable("running"),
    "done": translatable("done"),
    "failed": translatable("failed"),
    "stopped": translatable("stopped"),
}


class Agent(Record):
    """The record of one sub-agent. This is a stored format."""

    id: str
    profile: str
    task: str
    conversation: Conversation
    parent: Conversation
    caller: Caller
    depth: int
    started_at: float
    marked: bool = False
    # The rest are attributes of the item, and change on their own.
    status: Status = "running"
    output: str = ""
    outside: bool = False


def id_of(conversation: Conversation) -> str | None:
    """Returns the id of the sub-agent whose conversation this is, or None for any other conversation."""
    job = conversation.job or ""
    return job.removeprefix(PREFIX) if job.startswith(PREFIX) else None


def add(agent: Agent) -> None:
    """Stores a new sub-agent. Safe to repeat."""
    change = "SET #body = if_not_exists(#body, :body), #expires = :expires"
    _table().update(_key(agent.parent, agent.id), change, body=agent.model_dump_json(), expires=_expiry())


def listed(where: Conversation) -> list[Agent]:
    """Returns all the sub-agents of a chat, oldest first."""
    return sorted(map(_parse, _table().query("#chat = :chat", chat=where.chat.key)), key=lambda each: each.started_at)


def find(where: Conversation, id_: str) -> Agent | None:
    item = _table().get(_key(where, id_))
    return _parse(item) if item else None


def set_status(agent: Agent, status: Status, **fields: str | int) -> bool:
    """Sets the status and any other fields. Returns False if the sub-agent was stopped, which is final."""
    fields |= {"status": status, "expires": _expiry()}
    change = "SET " + ", ".join(f"#{name} = :{name}" for name in fields)
    condition = "attribute_exists(#body) AND (attribute_not_exists(#status) OR #status <> :stopped)"
    try:
        _table().update(_key(agent.parent, agent.id), change, condition, stopped="stopped", **fields)
    except ConflictError:
        return False
    return True


def count_sent(where: Conversation, id_: str) -> int:
    """Adds one to the count of messages that a sub-agent has sent, and returns the new count."""
    return int(_table().update(_key(where, id_), "ADD #sent :one", one=1)["sent"])


def below(parent: Conversation, agents: Sequence[Agent]) -> Iterator[Agent]:
    """Yields the descendants of `parent` among `agents`: each child, followed by its own descendants."""
    for agent in agents:
        if agent.parent.key == parent.key:
            yield agent
            yield from below(agent.conversation, agents)


def own_cost(agent: Agent) -> int:
    """Returns what a sub-agent has spent, without its descendants, in millionths of a dollar."""
    return ledger.spent(Cap(agent.conversation.key, "run", "", 0))


def describe(agents: Sequence[Agent]) -> str:
    """Returns the sub-agents as an indented list with their costs. They must be in the order that `below` gives."""
    lines, total = [], 0
    for agent in agents:
        total += (cost := own_cost(agent))
        facts = tr(
            "{profile}, {status}, begun {time} ago, {cost}",
            profile=agent.profile,
            status=tr(STATUS_WORDS[agent.status]),
            time=times.duration(clock.now() - agent.started_at),
            cost=dollars(cost),
        )
        lines.append(f"{'  ' * (agent.depth - 1)}{agent.id} ({facts}): {shorten(' '.join(agent.task.split()), 80)}")
    return "\n".join([*lines, tr("Together: {cost}", cost=dollars(total))])


def stop(agents: Sequence[Agent]) -> int:
    """Stops the sub-agents that are running, and returns how many.

    A stop reaches a turn in mid-stream, as it does in a chat.
    """
    running = [agent for agent in agents if agent.status == "running"]
    for agent in running:
        inbox.post(entry("stop", "command", agent.conversation, agent.caller, MessageContent(text="/stop")))
        set_status(agent, "stopped")
    return len(running)


def report(agent: Agent, turn: object, output: str, *, failed: bool, outside: bool, links: Sequence[str] = ()) -> None:
    """Posts the result of this turn to the parent's inbox, once."""
    if not set_status(agent, "failed" if failed else "done", output=output, outside=int(outside)):
        return
    cost = sum(map(own_cost, [agent, *below(agent.conversation, listed(agent.parent))]))
    content = MessageContent(author=agent.id, text=output, other="failed" if failed else "done")
    result = entry(f"result:{agent.id}:{turn}", "result", agent.parent, agent.caller, content)
    inbox.post(result.model_copy(update={"outside": outside, "links": tuple(links), "cost": cost}))


def entry(
    id_: str, kind: Literal["command", "job", "note", "result"], to: Conversation, caller: Caller, said: MessageContent
) -> InboxEntry:
    """Builds an inbox entry to or from a sub-agent."""
    now = clock.now()
    return InboxEntry(
        id=id_, at=int(now) + ORDER.get(kind, 0), received=now, kind=kind, conversation=to, caller=caller, said=said
    )


def _parse(item: Item) -> Agent:
    attributes = {name: item[name] for name in ("status", "output") if name in item}
    return Agent.model_validate_json(item["body"]).model_copy(
        update=attributes | {"outside": bool(item.get("outside"))}
    )


def _key(where: Conversation, id_: str) -> dict[str, str]:
    return {"chat": where.chat.key, "id": id_}


def _expiry() -> int:
    return int(clock.now()) + KEPT_SECONDS


def _table() -> Table:
    return Table("agents")
