"""Telegram's rules for text, entities and keyboards."""

import re
from typing import Any

from dormouse.text import utf16_length
from dormouse_cli.local.telegram.errors import bad_request, require
from dormouse_cli.local.telegram.state import Json

MAX_RAW_BYTES = 32_768
MAX_ENTITIES = 100
MAX_ENTITY_BYTES = 9500  # Telegram does not publish this one. Links begin to fail at about this total.
ENTITY_TYPES = {
    *("bold", "italic", "underline", "strikethrough", "spoiler", "blockquote", "expandable_blockquote", "code", "pre"),
    *("text_link", "text_mention", "mention", "hashtag", "cashtag", "bot_command", "url", "email", "phone_number"),
    *("custom_emoji", "date_time"),
}
ENTITY_FIELDS = {"text_mention": "user", "custom_emoji": "custom_emoji_id", "date_time": "unix_time"}


def formatted(text: str, entities: list[Json] | None, *, key: str = "text") -> Json:
    """Checks a text or caption and its entities, and returns the fields that its message gets."""
    require(len(text.encode(errors="replace")) <= MAX_RAW_BYTES, "text is too long")
    require(not re.search("[\ud800-\udfff]", text), "strings must be encoded in UTF-8")
    if key == "text":
        require(text, "message text is empty")
        require(text.strip(), "text must be non-empty")
        require(len(text) <= 4096, "message is too long")
    else:
        require(len(text) <= 1024, "message caption is too long")
    for entity in entities or ():
        _check_entity(text, entity)
    kept = (entities or [])[:MAX_ENTITIES]
    require(sum(len(entity.get("url", "").encode()) for entity in kept) <= MAX_ENTITY_BYTES, "ENTITIES_TOO_LONG")
    return {key: text or None, "entities" if key == "text" else "caption_entities": kept or None}


def _check_entity(text: str, entity: Json) -> None:
    require(entity.get("type") in ENTITY_TYPES, "can't parse entities: Unsupported type specified")
    if field := ENTITY_FIELDS.get(entity["type"]):
        require(field in entity, f"can't parse MessageEntity: Can't find field \"{field}\"")
    start, end = entity["offset"], entity["offset"] + entity["length"]
    require(0 <= start < end, f"receive an entity with incorrect offset {start} or length {entity['length']}")
    require(
        end <= utf16_length(text),
        f"entity beginning at UTF-16 offset {start} ends after the end of the text at UTF-16 offset {end}",
    )
    for edge, verb in ((start, "begins"), (end, "ends")):
        try:
            text.encode("utf-16-le")[: 2 * edge].decode("utf-16-le")
        except UnicodeDecodeError:
            raise bad_request(f"entity {verb} in a middle of a UTF-16 symbol at byte offset {edge}") from None
    if entity["type"] == "text_link":
        require(_is_url(entity.get("url")), f"entity URL '{entity.get('url')}' is invalid: Wrong HTTP URL")


def _is_url(url: Any) -> bool:
    return bool(re.match(r"(https?://[^/\s]+\.[^/\s]|tg://\w)", url or "", re.IGNORECASE))


def keyboard(markup: Json | None) -> Json | None:
    """Checks an inline keyboard and returns it, or None if it has no buttons."""
    rows = (markup or {}).get("inline_keyboard") or []
    buttons = [button for row in rows for button in row]
    require(len(buttons) <= 100 and all(len(row) <= 8 for row in rows), "reply markup is too long")
    for button in buttons:
        require(button.get("text"), 'can\'t parse inline keyboard button: Field "text" must be non-empty')
        if "callback_data" in button:
            require(1 <= len(button["callback_data"].encode()) <= 64, "BUTTON_DATA_INVALID")
        else:
            require("url" in button, "text buttons are unallowed in the inline keyboard")
            require(_is_url(button["url"]), f"inline keyboard button URL '{button['url']}' is invalid: Wrong HTTP URL")
    return {"inline_keyboard": rows} if buttons else None
