"""Reads and writes the table of approval requests."""

import contextlib

from dormouse import clock
from dormouse.approvals.record import Answer, Approval
from dormouse.identity import Conversation
from dormouse.messaging import inbox
from dormouse.messaging.entry import InboxEntry, MessageContent
from dormouse.policy.rules import DAY
from dormouse.storage.table import ConflictError, Item, Table

BOX = "approval"
KEPT_SECONDS = 30 * DAY
MAX_LISTED = 100


def add(approval: Approval) -> Approval:
    """Stores a request unless it exists, and returns the stored one. After a crash, that is the first attempt's."""
    item: Item = {
        "box": BOX,
        "id": approval.id,
        "waiting": int(approval.expires_at),
        "expires": int(approval.expires_at) + KEPT_SECONDS,
        "body": approval.model_dump_json(),
    }
    try:
        Table("approvals").put(item, "attribute_not_exists(#id)")
    except ConflictError:
        return find(approval.id) or approval
    return approval


def replace(approval: Approval) -> None:
    """Stores a new version of a request, unless it has an answer."""
    change = "SET #body = :body, #waiting = :waiting, #expires = :expires"
    at = int(approval.expires_at)
    with contextlib.suppress(ConflictError):
        Table("approvals").update(
            {"box": BOX, "id": approval.id},
            change,
            "attribute_exists(#id) AND attribute_not_exists(#answer)",
            body=approval.model_dump_json(),
            waiting=at,
            expires=at + KEPT_SECONDS,
        )


def find(id_: str) -> Approval | None:
    item = Table("approvals").get({"box": BOX, "id": id_})
    return _parse(item) if item else None


def waiting(*, overdue: bool = False) -> list[Approval]:
    """Returns the requests that wait for an answer. With `overdue`, those whose time has run out instead."""
    condition = f"#box = :box AND #waiting {'<' if overdue else '>='} :now"
    items = Table("approvals").query(condition, index="waiting", limit=MAX_LISTED, box=BOX, now=int(clock.now()))
    return list(map(_parse, items))


def waiting_conversations() -> set[Conversation]:
    """Returns the conversation of every request that has no answer yet, also of an overdue one."""
    return {_parse(item).conversation for item in Table("approvals").query("#box = :box", index="waiting", box=BOX)}


def answer(id_: str, given: Answer, *, stays_listed: bool = False) -> Answer | None:
    """Stores the answer unless there is one already, and returns the first.

    Returns None if there is no such request. With `stays_listed`, the request stays in the index that `waiting` reads.
    """
    change = "SET #answer = if_not_exists(#answer, :answer)"
    if not stays_listed:
        change += " REMOVE #waiting"
    key = {"box": BOX, "id": id_}
    try:
        item = Table("approvals").update(key, change, "attribute_exists(#id)", answer=given.model_dump_json())
    except ConflictError:
        return None
    return _parse(item).answer


def notify_conversation(approval: Approval, at: float) -> None:
    """Tells the request's conversation, through its inbox, that the request has an answer. Safe to repeat."""
    entry = InboxEntry(
        id=f"answer:{approval.id}",
        at=int(at),
        received=at,
        kind="answer",
        conversation=approval.conversation,
        caller=approval.caller,
        said=MessageContent(),
        approval=approval.id,
    )
    inbox.post(entry)


def _parse(item: Item) -> Approval:
    given = Answer.model_validate_json(item["answer"]) if "answer" in item else None
    return Approval.model_validate_json(item["body"]).model_copy(update={"answer": given})
