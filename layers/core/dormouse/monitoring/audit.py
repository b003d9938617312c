"""The audit record of every tool call, refusal and approval. It is stored beside the messages of its scope."""

import json
from collections.abc import Container, Iterator
from typing import Literal

from dormouse.approvals.record import Approval
from dormouse.credentials.redaction import redact
from dormouse.identity import Record
from dormouse.log import scrub
from dormouse.messaging import history
from dormouse.storage.table import Table
from dormouse.text import shorten, well_formed

PREFIX = "call:"
KEPT_CHARS = 2000
WITHHELD = "🔒"

Outcome = Literal["ok", "error", "denied", "dry run", "asked", "approved", "rejected", "expired"]


class Event(Record):
    """One entry of the audit record.

    This is a stored format: the `body` of an item whose key is `call:MILLISECONDS:CALL_ID:OUTCOME`.
    """

    call_id: str
    at: float
    chat_id: int
    user_id: int
    name: str
    tool: str
    arguments: str
    """The call's arguments as JSON, shortened and redacted."""
    outcome: Outcome
    result: str = ""
    """The call's result, or the reason for the outcome. Shortened and redacted."""
    ms: int = 0
    outside: bool = False
    """Whether the result or the arguments may hold someone else's text."""

    def shown(self, closed: Container[int]) -> "Event":
        """Returns the event for someone to whom these chats are closed. Of those it tells only what was called."""
        return self.model_copy(update={"arguments": WITHHELD, "result": ""}) if self.chat_id in closed else self


def record(scope: int, event: Event) -> None:
    key = f"{key_at(event.at)}:{event.call_id}:{event.outcome}"
    history.store(scope, key, event.model_dump_json())


def note_approval(approval: Approval, outcome: Outcome) -> None:
    """Records an event for each call of an approval request.

    An answer is recorded under whoever gave it, with how long the request had waited.
    """
    answer = approval.answer
    who = answer if answer and answer.user_id else approval.caller
    for index, call in enumerate(approval.calls):
        event = Event(
            call_id=f"{approval.id}-{index}",
            at=answer.at if answer else approval.asked_at,
            chat_id=approval.conversation.chat_id,
            user_id=who.user_id,
            name=who.name,
            tool=call.name,
            arguments=redact_and_shorten(json.dumps(call.arguments, ensure_ascii=False)),
            outcome=outcome,
            result=answer.choice if answer else call.reason,
            ms=round((answer.at - approval.asked_at) * 1000) if answer else 0,
            outside=approval.marked,
        )
        record(approval.conversation.scope, event)


def redact_and_shorten(text: str) -> str:
    """Returns a text as the record keeps it: redacted and shortened."""
    return shorten(well_formed(scrub(redact(text[: 2 * KEPT_CHARS]))), KEPT_CHARS)


def latest(scope: int, limit: int) -> list[Event]:
    """Returns a scope's latest events, newest first."""
    condition = "#scope = :scope AND begins_with(#key, :prefix)"
    items = Table("messages").query(condition, backwards=True, limit=limit, scope=scope, prefix=PREFIX)
    return [Event.model_validate_json(item["body"]) for item in items]


def between(scope: int, start: float, end: float) -> Iterator[Event]:
    """Yields a scope's events between two times, newest first. It reads only as many as are asked for."""
    condition = "#scope = :scope AND #key BETWEEN :first AND :last"
    items = Table("messages").query(condition, backwards=True, scope=scope, first=key_at(start), last=key_at(end))
    return (Event.model_validate_json(item["body"]) for item in items)


def key_at(time: float) -> str:
    """Returns how the keys of the events at a time begin."""
    return f"{PREFIX}{int(time * 1000):014d}"
