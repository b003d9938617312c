"""Stores which conversations have work that must wait, and why. The sweep wakes each of them until it is done.

The work itself stays in the conversation's inbox and journal. A delay is one item in a lane of the inbox table.
"""

import contextlib

from dormouse import clock
from dormouse.i18n import tr, translatable
from dormouse.identity import Conversation, Record
from dormouse.messaging.entry import DelayCause
from dormouse.storage.table import ConflictError, Item, Table

LANE = "delays"
REASONS: dict[DelayCause, str] = {
    "telegram": translatable("Telegram is not answering."),
    "aws": translatable("AWS is not answering."),
    "model": translatable("Claude is not answering."),
    "cap": translatable("A spending cap is reached."),
    "tool": translatable("AWS is not running a tool that it needs."),
    "busy": translatable("I am busy with other conversations."),
    "crash": translatable("Something keeps going wrong on my side."),
}


class Delay(Record):
    """Why one conversation's work waits. This is a stored format."""

    conversation: Conversation
    cause: DelayCause
    detail: str = ""
    """The reason in words, where more is known than the cause says."""
    retry_at: float = 0
    """The time before which another try is useless."""
    # The rest are attributes of the item, which `note` and `mark_told` set.
    since: int = 0
    tried_at: int = 0
    tries: int = 0
    told: str = ""
    """The reason that people were last given."""

    @property
    def reason(self) -> str:
        """The reason as it is stored and compared, which does not vary with the reader."""
        return self.detail or REASONS[self.cause]

    @property
    def shown_reason(self) -> str:
        """The reason in the current language. A `detail` stays in that of the person whose work it is."""
        return self.detail or tr(REASONS[self.cause])


def note(delay: Delay) -> None:
    """Stores a delay, or counts one more failed try of the conversation's present one."""
    change = "SET #body = :body, #tried_at = :now, #began = if_not_exists(#began, :now) ADD #tries :one"
    _table().update(_key(delay.conversation), change, body=delay.model_dump_json(), now=int(clock.now()), one=1)


def mark_told(delay: Delay) -> None:
    """Records that people have been told of a delay, unless it is over."""
    with contextlib.suppress(ConflictError):
        _table().update(_key(delay.conversation), "SET #told = :told", "attribute_exists(#body)", told=delay.reason)


def clear(conversation: Conversation) -> None:
    _table().delete(_key(conversation))


def find(conversation: Conversation) -> Delay | None:
    item = _table().get(_key(conversation))
    return _parse(item) if item else None


def listed() -> list[Delay]:
    """Returns every delay, the one that was tried longest ago first."""
    return sorted(map(_parse, _table().query("#lane = :lane", lane=LANE)), key=lambda each: each.tried_at)


def _parse(item: Item) -> Delay:
    kept: Item = {name: item[name] for name in ("tried_at", "tries", "told") if name in item}
    return Delay.model_validate_json(item["body"]).model_copy(update={"since": item["began"], **kept})


def _key(conversation: Conversation) -> dict[str, str]:
    return {"lane": LANE, "id": conversation.key}


def _table() -> Table:
    return Table("inbox")
