"""Reads and writes the table of approval requests."""

import contextlib
from itertools import groupby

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
MAX_CARDS_IN_A_CHAT = 5
CARD = "card_"
"""How the attributes begin that say where a request's buttons were sent: one for each message."""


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
    return [each for each in map(_parse, items) if overdue or each.answer is None]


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


def await_change(id_: str, until: float) -> None:
    """Keeps a request that is being edited listed until this time, when the sweep ends the wait."""
    with contextlib.suppress(ConflictError):
        key = {"box": BOX, "id": id_}
        Table("approvals").update(key, "SET #waiting = :until", "attribute_exists(#waiting)", until=int(until))


def find_awaiting_change(id_: str, message: str = "") -> Approval | None:
    """Returns a request that is being edited, if nobody has said what to change, or only the inbox entry `message`."""
    item = Table("approvals").get({"box": BOX, "id": id_})
    approval = _parse(item) if item and ("waiting" in item or (message and item.get("changed_by") == message)) else None
    return approval if approval and approval.answer and approval.answer.is_relayed else None


def stop_awaiting_change(id_: str, message: str) -> None:
    with contextlib.suppress(ConflictError):
        change = "SET #changed_by = :message REMOVE #waiting"
        Table("approvals").update({"box": BOX, "id": id_}, change, "attribute_exists(#waiting)", message=message)


def note_card(id_: str, chat_id: int, message_id: int) -> None:
    """Records that a message has a request's buttons."""
    change = f"SET #{CARD}{abs(chat_id)}_{message_id} = :card"
    with contextlib.suppress(ConflictError):
        Table("approvals").update(
            {"box": BOX, "id": id_}, change, "attribute_exists(#id)", card=f"{chat_id} {message_id}"
        )


def cards(id_: str) -> list[tuple[int, int]]:
    """Returns the chat and the id of the messages that were sent with a request's buttons: each chat's latest."""
    item = Table("approvals").get({"box": BOX, "id": id_}) or {}
    places = (each.split() for name, each in item.items() if name.startswith(CARD))
    found = sorted({(int(chat_id), int(message_id)) for chat_id, message_id in places})
    by_chat = (list(same) for _, same in groupby(found, key=lambda card: card[0]))
    return [card for same in by_chat for card in same[-MAX_CARDS_IN_A_CHAT:]]


def notify_conversation(approval: Approval, at: float, change: str = "", *, is_outside: bool = False) -> None:
    """Tells the request's conversation, through its inbox, that the request has an answer. Safe to repeat.

    `change` is what a person in another conversation wants changed in it.
    """
    entry = InboxEntry(
        id=f"answer:{approval.id}",
        at=int(at),
        received=at,
        kind="answer",
        conversation=approval.conversation,
        caller=approval.caller,
        said=MessageContent(text=change),
        approval=approval.id,
        outside=is_outside,
    )
    inbox.post(entry)


def _parse(item: Item) -> Approval:
    given = Answer.model_validate_json(item["answer"]) if "answer" in item else None
    return Approval.model_validate_json(item["body"]).model_copy(update={"answer": given})
