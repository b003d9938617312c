"""Turns a Telegram message into marked text, at most one file and a description of the rest, with secrets redacted."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from dormouse.approvals import shows_others_words
from dormouse.credentials.redaction import redact
from dormouse.formats import media_types
from dormouse.formats.local_time import local_time
from dormouse.log import logger
from dormouse.messaging.entry import Attachment, MessageContent
from dormouse.storage.config_table import BotIdentity
from dormouse.text import shorten
from dormouse_webhook import descriptions, rich_messages
from dormouse_webhook.marked_text import Marker
from dormouse_webhook.service_messages import SERVICE_FIELDS
from dormouse_webhook.updates import MediaFile, Message, MessageBody

MAX_CHARS = 48_000  # With the limits below, an entry fits DynamoDB's 400 kB in any script.
MAX_DESCRIPTION_CHARS = 12_000
MAX_QUOTED_CHARS = 4096
MAX_UNKNOWN_CHARS = 500
RECENT_SECONDS = 300
# An animation is also a document, so it comes first.
FILE_KINDS = ("animation", "document", "voice", "audio", "video", "video_note")
DESCRIBED = frozenset(
    {
        *("sticker", "venue", "location", "contact", "dice", "poll", "checklist", "story", "game", "invoice"),
        *("paid_media", "giveaway", "giveaway_winners", "reply_to_story", "has_media_spoiler", "author_signature"),
        *("chat", "suggested_post_info", "guest_bot_caller_user", "guest_bot_caller_chat", "sender_business_bot"),
    }
)
"""The fields of a Message or an ExternalReplyInfo that `descriptions` puts in words."""
IGNORED = frozenset(
    {
        # How it looks, and where a quotation was cut from.
        *("effect_id", "show_caption_above_media", "position", "is_manual"),
        # The sender's standing, which must not pass for a role, and what they paid.
        *("sender_tag", "sender_boost_count", "paid_star_count", "is_paid_post"),
        # How Telegram delivered it. An external reply's id is of another chat.
        *("has_protected_content", "is_from_offline", "message_id"),
        *("business_connection_id", "guest_query_id", "direct_messages_topic"),
    }
)
"""The fields of a Message, an ExternalReplyInfo or a TextQuote that are left out on purpose."""
UNKNOWN_KIND = "a kind of message that you cannot open"


def read(message: Message, bot: BotIdentity, zone: str | None) -> MessageContent:
    """Returns a message's content, with that of the message that it replies to. Its times are in `zone`."""
    return _with_author(message, bot, zone).model_copy(update={"about": _replied_content(message, bot, zone)})


def brief(message: Message, bot: BotIdentity, zone: str | None) -> MessageContent:
    """Returns a message's own content, shortened for quoting."""
    content = _with_author(message, bot, zone)
    return content.model_copy(update={"text": _cut(content.text, MAX_QUOTED_CHARS)})


def mentions(message: Message, bot: BotIdentity) -> bool:
    """Returns whether a message names the bot or replies to it."""
    units, name = (message.text or message.caption or "").encode("utf-16-le"), f"@{bot.username.lower()}"
    for entity in message.entities or message.caption_entities:
        words = units[2 * entity.offset : 2 * (entity.offset + entity.length)].decode("utf-16-le", "replace").lower()
        is_named = entity.type in ("mention", "bot_command") and words.endswith(name)
        if is_named or (entity.user and entity.user.id == bot.id):
            return True
    for each in rich_messages.objects_in(message.rich_message):
        words = f"@{each.get('username') or each.get('bot_command')}".lower()
        is_named = each.get("type") in ("mention", "bot_command") and words.endswith(name)
        if is_named or (each.get("is_bot") and each.get("id") == bot.id):
            return True
    return bool(message.replied_to and message.replied_to.sender.id == bot.id)


def _with_author(message: Message, bot: BotIdentity, zone: str | None) -> MessageContent:
    origin, is_mine = message.forward_origin or message.via_bot, message.sender.id == bot.id
    written_at = message.forward_origin and message.forward_origin.date
    # The model knows the buttons that it sent, and those of a request for approval are not its business.
    return _extract(message.model_copy(update={"reply_markup": None}) if is_mine else message, zone).model_copy(
        update={
            "message_id": message.message_id,
            "author": message.sender.name,
            "author_id": message.sender.id,
            "is_mine": is_mine,
            "forwarded_from": origin and origin.name,
            "original_time": local_time(written_at, zone) if written_at else None,
        }
    )


def _replied_content(message: Message, bot: BotIdentity, zone: str | None) -> MessageContent | None:
    """Returns the content that a message replies to or quotes, if there is any."""
    changes: dict[str, Any] = {}
    if target := message.replied_to:
        about = brief(target, bot, zone)
        if about.is_mine and shows_others_words(target.text or target.caption or about.text):
            changes["forwarded_from"] = "another conversation"
        if message.date - target.date > RECENT_SECONDS:
            changes["time"] = local_time(target.date, zone)
    elif external := message.external_reply:
        about = _extract(external, zone)
        if origin := external.origin:
            changes = {"author": origin.name, "time": local_time(origin.date, zone) if origin.date else None}
    elif message.quote:
        about = MessageContent()
    else:
        return None
    if message.quote:
        excerpt = _extract(message.quote, zone)
        changes |= {"text": excerpt.text, "plain_words": excerpt.plain_words, "is_excerpt": True, "other": None}
    return about.model_copy(update=changes)


def _extract(body: MessageBody, zone: str | None) -> MessageContent:
    marker, words = Marker(zone), body.text or body.caption or ""
    entities = [entity.model_dump() for entity in body.entities or body.caption_entities]
    texts = [_or_unreadable("formatting", partial(marker.with_entities, words, entities), words)]
    if body.rich_message:
        texts.append(_or_unreadable("rich message", partial(rich_messages.write, body.rich_message, marker)))
    text, attachment = "\n".join(filter(None, texts)), _attachment(body)
    notes = [_or_unreadable(name, partial(_describe, name, body, marker)) for name in body.extras]
    notes.append(_or_unreadable("details", lambda: "\n".join(_details(body, marker))))
    other = "\n".join(filter(None, notes))
    if not text and not attachment and DESCRIBED.isdisjoint(body.extras):
        other = f"{UNKNOWN_KIND}\n{other}".strip()
    return MessageContent(
        text=_cut(redact(text), MAX_CHARS),
        attachment=attachment,
        other=_cut(redact(other), MAX_DESCRIPTION_CHARS) or None,
        plain_words=shorten(" ".join(marker.words), MAX_QUOTED_CHARS),
    )


def _or_unreadable(name: str, write: Callable[[], str], plain: str = "") -> str:
    """Returns what `write` does, or says that a part is not as the Bot API states. An error would hold up the chat."""
    try:
        return write()
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError, OSError, RecursionError) as error:
        logger.warning("A part of a message could not be read", part=name, error=type(error).__name__)
        return f"{plain} [its {name} could not be read]".strip()


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… [{len(text) - limit} more characters are left out]"


def _describe(name: str, body: MessageBody, marker: Marker) -> str:
    """Describes one of the fields that have no model of their own."""
    value = body.extras[name]
    if name in IGNORED or value is None or value is False or (name == "location" and "venue" in body.extras):
        return ""
    if name == "location" and "live_period" in value:
        if isinstance(body, Message):
            return descriptions.live_location(value, marker, began=body.date, at=body.edit_date or body.date)
        return descriptions.live_location(value, marker, began=body.origin.date if body.origin else 0, at=None)
    if name in DESCRIBED:
        return descriptions.describe(name, value, marker)
    source = "a notice from Telegram" if name in SERVICE_FIELDS else "new in Telegram, and perhaps not shown in full"
    return f"{_cut(redact(descriptions.describe(name, value, marker)), MAX_UNKNOWN_CHARS)} [{source}]"


def _details(body: MessageBody, marker: Marker) -> Iterator[str]:
    """Yields what the modelled fields say beside the text and the file."""
    if (found := _file(body)) and (details := descriptions.facts(found[1].extras, marker)):
        yield f"{found[0]} ({details})"
    if body.live_photo:
        yield "a live photo, whose motion you cannot see"
    preview = body.link_preview_options or {}
    if (url := preview.get("url")) and not preview.get("is_disabled") and url not in (body.text or ""):
        yield f"link preview: {url}"
    if not isinstance(body, Message):
        return
    if body.reply_markup:
        buttons = [button.model_dump() for row in body.reply_markup.inline_keyboard for button in row]
        yield descriptions.describe("buttons", buttons, marker)
    yield from _replied_part(body)


def _replied_part(message: Message) -> Iterator[str]:
    """Yields the one task or option that a message replies to."""
    target = message.replied_to or message.external_reply
    for kind, parts, key, id_ in (
        ("checklist", "tasks", "id", message.reply_to_checklist_task_id),
        ("poll", "options", "persistent_id", message.reply_to_poll_option_id),
    ):
        if id_ is not None:
            listed = target.extras.get(kind, {}).get(parts, ()) if target else ()
            number = next((f"number {index}" for index, each in enumerate(listed, 1) if each[key] == id_), "one")
            text = next((f": {each['text']}" for each in listed if each[key] == id_), "")
            yield f"in reply to {number} of the {kind}'s {parts}{text}"


def _file(body: MessageBody) -> tuple[str, MediaFile] | None:
    if body.photo:
        return "photo", max(body.photo, key=lambda size: size.width)
    return next(((kind, getattr(body, kind)) for kind in FILE_KINDS if getattr(body, kind)), None)


def _attachment(body: MessageBody) -> Attachment | None:
    if (found := _file(body)) is None:
        return None
    kind, file = found
    extensions = {"photo": ".jpg", "voice": ".ogg", "video_note": ".mp4"}
    return Attachment(
        kind=kind,
        file_id=file.file_id,
        unique_id=file.file_unique_id,
        name=file.file_name or kind + (extensions.get(kind) or media_types.extension_of(file.mime_type or "")),
        media_type=file.mime_type,
        size=file.file_size,
        seconds=file.duration,
    )
