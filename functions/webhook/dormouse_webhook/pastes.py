"""Recognises the parts of a long text that a Telegram app has split into several messages.

Telegram does not mark them, so length and time decide. It delivers a chat's messages one by one, in order.
"""

from dormouse.identity import Record
from dormouse.text import utf16_length
from dormouse_webhook.updates import Message

FOLLOW_SECONDS = 2
SPLIT_PASTE_CHARS = 2000  # Clients cut at a line break somewhere in the second half of 4,096 characters.
SPLIT_CAPTION_CHARS = 500  # Likewise, of 1,024.


class Paste(Record):
    """The messages of one person's latest long text. This is a stored format."""

    first_id: int = 0
    last_id: int = 0
    open_until: int = 0
    """The latest time of a further part, or 0 once a short part has ended the text."""

    def has_as_later_part(self, message: Message) -> bool:
        """Returns whether a message, new or repeated, is a part of this text other than the first."""
        if message.message_id <= self.last_id:
            return message.message_id > self.first_id
        return message.date <= self.open_until

    def after(self, message: Message) -> "Paste":
        """Returns the latest long text once this message has come."""
        is_part, is_long = self.has_as_later_part(message), may_be_split(message)
        if message.message_id <= self.last_id or not (is_part or is_long):
            return self
        return Paste(
            first_id=self.first_id if is_part else message.message_id,
            last_id=message.message_id,
            open_until=message.date + FOLLOW_SECONDS if is_long else 0,
        )


def may_be_split(message: Message) -> bool:
    """Returns whether a text or a caption is long enough to be followed by a further part."""
    text, caption = utf16_length(message.text or ""), utf16_length(message.caption or "")
    return text >= SPLIT_PASTE_CHARS or caption >= SPLIT_CAPTION_CHARS
