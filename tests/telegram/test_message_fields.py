"""Every field of Bot API 10.1's Message, and of the types inside it, is shown to the model or ignored on purpose.

`message_fields.json` has the names and types of the fields, without the service messages'. A field counts as shown if
changing it changes the content that the webhook reads.
"""

import copy
import json
from pathlib import Path

import pytest

from dormouse.storage.config_table import BotIdentity
from dormouse_webhook import descriptions, message_content, rich_messages
from dormouse_webhook.updates import Message

TYPES = json.loads(Path(__file__).with_name("message_fields.json").read_text())
BARE = {"message_id": 1, "date": 10**9, "chat": {"id": 1}}
SCALARS = {
    "String": ("aaa", "bbb"),
    "RichText": ("aaa", "bbb"),
    "Integer": (1, 3),
    "Float": (1.5, 2.5),
    "Boolean": (True, False),
}
ROUTING = {
    "chat",
    "date",
    "edit_date",
    "message_thread_id",
    "is_topic_message",
    "is_automatic_forward",
    "media_group_id",
}
"""The fields of a Message that decide where and when it goes."""
ONLY_TOGETHER = {"entities", "caption_entities", "external_reply", "reply_to_message"}
"""The fields of a Message that other tests cover, with the fields that they need."""
NOT_WALKED = {"User", "Chat", "MessageEntity", "Message", "PaidMediaInfo"}
"""The types of which a name, a mark, or the fact that it cannot be opened is shown."""
LEFT_OUT = {
    *("LinkPreviewOptions.prefer_small_media", "LinkPreviewOptions.prefer_large_media"),
    *("LinkPreviewOptions.show_above_text", "Sticker.type"),
    *("RichTextDateTime.date_time_format", "RichTextAnchorLink.anchor_name"),
    *("RichBlockListItem.value", "RichBlockListItem.type"),  # Its label has them.
    "RichBlockTableCell.rowspan",  # It shows in the next row, which this table lacks.
}
IGNORED = message_content.IGNORED | descriptions.IGNORED_INSIDE | rich_messages.IGNORED_IN_BLOCKS


def read(fields):
    content = message_content.read(Message.model_validate(BARE | fields), BotIdentity(id=99), "UTC").model_dump()
    assert "could not be read" not in str(content)
    return content


def samples(kind, name=""):
    """Returns two values of a type that differ."""
    if name == "correct_option_ids":
        return [0], [1]
    if kind.startswith("[]"):
        return tuple([each] for each in samples(kind[2:], name))
    if kind.startswith("="):
        return kind[1:], kind[1:]
    if name.endswith(("date", "unix_time", "live_period")):
        return 10**8, 2 * 10**8
    if kind == "MessageEntity":
        return tuple({"type": each, "offset": 0, "length": 1} for each in ("bold", "spoiler"))
    if kind in SCALARS:
        return SCALARS[kind]
    if isinstance(TYPES[kind], list):
        return samples(TYPES[kind][0])
    pairs = {field: samples(each, field) for field, each in TYPES[kind].items() if each != "Message"}
    if kind == "LinkPreviewOptions":
        pairs["is_disabled"] = (False, False)
    return tuple({field: pair[index] for field, pair in pairs.items()} for index in (0, 1))


def walk(kind, place, done):
    """Yields each field under a type, with two messages that differ in it alone. `place` puts a value in a message."""
    if kind.startswith("[]"):
        yield from walk(kind[2:], lambda value: place([value]), done)
    elif kind in TYPES and kind not in done:
        done.add(kind)
        if isinstance(TYPES[kind], list):
            for subtype in TYPES[kind]:
                yield from walk(subtype, place, done)
            return
        base = samples(kind)[0]
        for name, each in TYPES[kind].items():
            if name in IGNORED or each.startswith("="):
                continue
            one, other = samples(each, name)
            is_there_or_not = name in ("photo", "callback_game")
            yield f"{kind}.{name}", [place(base | {name: value}) for value in (one, None if is_there_or_not else other)]
            if name not in descriptions.UNOPENED or kind == "ExternalReplyInfo":
                yield from walk(each, lambda value, name=name: place(base | {name: value}), done)


def cases():
    done = set(NOT_WALKED)
    for name, kind in TYPES["Message"].items():
        if name not in {*message_content.IGNORED, *ROUTING, *ONLY_TOGETHER}:
            yield f"Message.{name}", [{}, {name: samples(kind, name)[0]}]
            if name != "live_photo":  # Its photo is the message's too.
                yield from walk(kind, lambda value, name=name: {name: value}, done)
    for name, kind in TYPES["ExternalReplyInfo"].items():
        if name not in message_content.IGNORED:
            yield f"ExternalReplyInfo.{name}", [{"external_reply": each} for each in ({}, {name: samples(kind)[0]})]


def test_every_field_is_shown_or_ignored_on_purpose():
    shown = {name: read(copy.deepcopy(one)) != read(copy.deepcopy(other)) for name, (one, other) in cases()}
    assert len(shown) > 250
    assert {name for name, is_shown in shown.items() if not is_shown} == LEFT_OUT


def test_no_field_of_this_version_is_called_new_and_the_lists_name_real_fields():
    assert not [name for name, (_, fields) in cases() if "new in Telegram" in str(read(fields))]
    assert {name for fields in TYPES.values() for name in fields} >= IGNORED | message_content.DESCRIBED


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "Hi", "scent": "roses"},
        {"scent": {"of": "roses"}},
        {"location": {"latitude": 1, "longitude": 2, "scent": "roses"}},
        {"voice": {"file_id": "x", "scent": "roses"}},
        {"poll": {"question": "?", "options": [{"text": "a", "scent": "roses"}]}},
        {"rich_message": {"blocks": [{"type": "scent", "text": "roses"}]}},
        {"rich_message": {"blocks": [{"type": "paragraph", "text": "a", "scent": "roses"}]}},
        {"rich_message": {"blocks": [{"type": "paragraph", "text": {"type": "scent", "of": "roses"}}]}},
        {"text": "roses", "entities": [{"type": "scent", "offset": 0, "length": 5}]},
    ],
)
def test_a_field_that_we_have_never_seen_is_reported(fields):
    content = read(fields)
    assert all(word in f"{content['text']} {content['other']}" for word in ("scent", "roses"))
