"""A Telegram message as plain words and at most one file, with secrets redacted."""

from collections.abc import Iterator
from typing import Any

from dormouse.approvals import FOR_ANOTHER
from dormouse.credentials.redaction import redact
from dormouse.formats import media_types
from dormouse.messaging.entry import Attachment, MessageContent
from dormouse.storage.config_table import BotIdentity
from dormouse.text import shorten
from dormouse_webhook.updates import Content, Message, MessageEntity

MAX_QUOTED_CHARS = 4096
# An animation is also a document, so it comes first.
FILE_KINDS = ("animation", "document", "voice", "audio", "video", "video_note")
DESCRIBED_BY = {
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
UNKNOWN = "a kind of message that you cannot open"


def read(message: Message, bot: BotIdentity) -> MessageContent:
    return _whole(message, bot).model_copy(update={"about": _about(message, bot)})


def brief(message: Message, bot: BotIdentity) -> MessageContent:
    said = _whole(message, bot)
    return said.model_copy(update={"text": shorten(said.text, MAX_QUOTED_CHARS)})


def mentions(message: Message, bot: BotIdentity) -> bool:
    text = message.text or message.caption or ""
    for entity in message.entities or message.caption_entities:
        words = _slice(text, entity.offset, entity.offset + entity.length).lower()
        is_named = entity.type in ("mention", "bot_command") and words.endswith(f"@{bot.username.lower()}")
        if is_named or (entity.user and entity.user.id == bot.id):
            return True
    return bool(message.replied_to and message.replied_to.sender.id == bot.id)


def _whole(message: Message, bot: BotIdentity) -> MessageContent:
    origin = message.forward_origin or message.via_bot
    return _content(message).model_copy(
        update={
            "message_id": message.message_id,
            "author": message.sender.name,
            "author_id": message.sender.id,
            "is_mine": message.sender.id == bot.id,
            "forwarded_from": origin and origin.name,
        }
    )


def _about(message: Message, bot: BotIdentity) -> MessageContent | None:
    if message.replied_to:
        about = brief(message.replied_to, bot)
        if about.is_mine and about.text.startswith(FOR_ANOTHER):
            about = about.model_copy(update={"forwarded_from": "another conversation"})
    elif elsewhere := message.external_reply:
        about = _content(elsewhere).model_copy(update={"author": elsewhere.origin and elsewhere.origin.name})
    else:
        return None
    excerpt = message.quote and {"text": _content(message.quote).text, "is_excerpt": True, "other": None}
    return about.model_copy(update=excerpt or {})


def _content(content: Content) -> MessageContent:
    text = _with_links(content.text or content.caption or "", content.entities or content.caption_entities)
    text = text or " ".join(_words_in(content.extras.get("rich_message")))
    attachment, other = _attachment(content), _described(content.extras)
    other = redact(other) if other else None if text or attachment else UNKNOWN
    return MessageContent(text=redact(text), attachment=attachment, other=other)


def _slice(text: str, start: int, end: int | None = None) -> str:
    return text.encode("utf-16-le")[2 * start : None if end is None else 2 * end].decode("utf-16-le", "replace")


def _with_links(text: str, entities: tuple[MessageEntity, ...]) -> str:
    """A link's address may exist only in its entity, whose offsets count UTF-16 units."""
    parts, done = [], 0
    for link in sorted((entity for entity in entities if entity.url), key=lambda entity: entity.offset):
        if link.offset >= done:
            end = link.offset + link.length
            parts += [_slice(text, done, link.offset), f"[{_slice(text, link.offset, end)}]({link.url})"]
            done = end
    return "".join(parts) + _slice(text, done)


def _attachment(content: Content) -> Attachment | None:
    kind = "photo" if content.photo else next((kind for kind in FILE_KINDS if getattr(content, kind)), None)
    if kind is None:
        return None
    file = max(content.photo, key=lambda size: size.width) if content.photo else getattr(content, kind)
    usual = {"photo": ".jpg", "voice": ".ogg", "video_note": ".mp4"}
    name = file.file_name or kind + (usual.get(kind) or media_types.extension_of(file.mime_type or ""))
    facts = {"size": file.file_size, "seconds": file.duration}
    return Attachment(kind=kind, file_id=file.file_id, name=name, **facts)


def _described(extras: dict[str, Any]) -> str | None:
    for kind, fields in DESCRIBED_BY.items():
        if isinstance(thing := extras.get(kind), dict):
            facts = "; ".join(f"{name}: {', '.join(_words_in(thing[name]))}" for name in fields if name in thing)
            return (
                f"{kind.replace('_', ' ')} ({facts})" if facts else f"{kind.replace('_', ' ')}, which you cannot open"
            )
    return None


def _words_in(value: Any, key: str = "text") -> Iterator[str]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _words_in(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _words_in(each, key)
    elif value is not None and key in ("text", "url", "expression", "latitude", "longitude"):
        yield str(value)
