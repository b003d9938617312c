"""Turns a Telegram message into plain text and at most one file, with secrets redacted."""

from collections.abc import Iterator
from typing import Any

from dormouse.approvals import FOR_ANOTHER
from dormouse.credentials.redaction import redact
from dormouse.formats import media_types
from dormouse.messaging.entry import Attachment, MessageContent
from dormouse.storage.config_table import BotIdentity
from dormouse.text import shorten
from dormouse_webhook.updates import Message, MessageBody, MessageEntity

MAX_QUOTED_CHARS = 4096
# An animation is also a document, so it comes first.
FILE_KINDS = ("animation", "document", "voice", "audio", "video", "video_note")
DESCRIPTIVE_FIELDS = {
    "sticker": ("emoji",),
    "venue": ("title", "address", "location"),
    "location": ("latitude", "longitude"),
    "contact": ("first_name", "last_name", "phone_number"),
    "dice": ("emoji", "value"),
    "poll": ("question", "options"),
    "checklist": ("title", "tasks"),
    "story": (),
    "game": ("title",),
    "invoice": ("title",),
    "paid_media": (),
    "giveaway": (),
    "giveaway_winners": (),
}
UNKNOWN_KIND = "a kind of message that you cannot open"


def read(message: Message, bot: BotIdentity) -> MessageContent:
    """Returns a message's content, with that of the message that it replies to."""
    return _with_author(message, bot).model_copy(update={"about": _replied_content(message, bot)})


def brief(message: Message, bot: BotIdentity) -> MessageContent:
    """Returns a message's own content, shortened for quoting."""
    content = _with_author(message, bot)
    return content.model_copy(update={"text": shorten(content.text, MAX_QUOTED_CHARS)})


def mentions(message: Message, bot: BotIdentity) -> bool:
    """Returns whether a message names the bot or replies to it."""
    text = message.text or message.caption or ""
    for entity in message.entities or message.caption_entities:
        words = _slice_utf16(text, entity.offset, entity.offset + entity.length).lower()
        is_named = entity.type in ("mention", "bot_command") and words.endswith(f"@{bot.username.lower()}")
        if is_named or (entity.user and entity.user.id == bot.id):
            return True
    return bool(message.replied_to and message.replied_to.sender.id == bot.id)


def _with_author(message: Message, bot: BotIdentity) -> MessageContent:
    origin = message.forward_origin or message.via_bot
    return _extract(message).model_copy(
        update={
            "message_id": message.message_id,
            "author": message.sender.name,
            "author_id": message.sender.id,
            "is_mine": message.sender.id == bot.id,
            "forwarded_from": origin and origin.name,
        }
    )


def _replied_content(message: Message, bot: BotIdentity) -> MessageContent | None:
    """Returns the content that a message replies to or quotes, if there is any."""
    if message.replied_to:
        about = brief(message.replied_to, bot)
        if about.is_mine and about.text.startswith(FOR_ANOTHER):
            about = about.model_copy(update={"forwarded_from": "another conversation"})
    elif external := message.external_reply:
        about = _extract(external).model_copy(update={"author": external.origin and external.origin.name})
    else:
        return None
    excerpt = message.quote and {"text": _extract(message.quote).text, "is_excerpt": True, "other": None}
    return about.model_copy(update=excerpt or {})


def _extract(body: MessageBody) -> MessageContent:
    text = _with_links(body.text or body.caption or "", body.entities or body.caption_entities)
    text = text or " ".join(_words_in(body.extras.get("rich_message")))
    attachment, other = _attachment(body), _describe_other(body.extras)
    if other:
        other = redact(other)
    elif not text and not attachment:
        other = UNKNOWN_KIND
    return MessageContent(text=redact(text), attachment=attachment, other=other)


def _slice_utf16(text: str, start: int, end: int | None = None) -> str:
    """Slices text by UTF-16 units, as Telegram counts them."""
    return text.encode("utf-16-le")[2 * start : None if end is None else 2 * end].decode("utf-16-le", "replace")


def _with_links(text: str, entities: tuple[MessageEntity, ...]) -> str:
    """Returns the text with its links written as Markdown.

    A link's address may exist only in its entity, whose offsets count UTF-16 units.
    """
    parts, done = [], 0
    for link in sorted((entity for entity in entities if entity.url), key=lambda entity: entity.offset):
        if link.offset >= done:
            end = link.offset + link.length
            parts += [_slice_utf16(text, done, link.offset), f"[{_slice_utf16(text, link.offset, end)}]({link.url})"]
            done = end
    return "".join(parts) + _slice_utf16(text, done)


def _attachment(body: MessageBody) -> Attachment | None:
    kind = "photo" if body.photo else next((kind for kind in FILE_KINDS if getattr(body, kind)), None)
    if kind is None:
        return None
    file = max(body.photo, key=lambda size: size.width) if body.photo else getattr(body, kind)
    extensions = {"photo": ".jpg", "voice": ".ogg", "video_note": ".mp4"}
    name = file.file_name or kind + (extensions.get(kind) or media_types.extension_of(file.mime_type or ""))
    facts = {"size": file.file_size, "seconds": file.duration}
    return Attachment(kind=kind, file_id=file.file_id, name=name, **facts)


def _describe_other(extras: dict[str, Any]) -> str | None:
    """Describes a message that is neither text nor a file, such as a location or a sticker."""
    for kind, fields in DESCRIPTIVE_FIELDS.items():
        if isinstance(value := extras.get(kind), dict):
            facts = "; ".join(f"{name}: {', '.join(_words_in(value[name]))}" for name in fields if name in value)
            return (
                f"{kind.replace('_', ' ')} ({facts})" if facts else f"{kind.replace('_', ' ')}, which you cannot open"
            )
    return None


def _words_in(value: Any, key: str = "text") -> Iterator[str]:
    """Yields the readable values in nested JSON: texts, URLs, formulas and coordinates."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _words_in(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _words_in(each, key)
    elif value is not None and key in ("text", "url", "expression", "latitude", "longitude"):
        yield str(value)
