"""Formatting and rich messages, as the webhook writes them for the model."""

import random
import re

import pytest

from dormouse.storage.config_table import BotIdentity
from dormouse.text import utf16_length
from dormouse_webhook import message_content
from dormouse_webhook.updates import Message

BOT = BotIdentity(id=99, username="the_bot")
KEY = "ghp_" + "a1" * 18
BO = {"id": 7, "is_bot": False, "first_name": "Bo"}


def message(**fields):
    return Message.model_validate({"message_id": 1, "date": 1, "chat": {"id": 1}} | fields)


def read(**fields):
    return message_content.read(message(**fields), BOT, "Europe/Berlin")


def entity(text, part, kind, **fields):
    return {"type": kind, "offset": utf16_length(text[: text.index(part)]), "length": utf16_length(part)} | fields


def marked(text, *spans):
    return read(text=text, entities=[entity(text, part, kind, **dict(*more)) for part, kind, *more in spans]).text


def rich(*blocks):
    return read(rich_message={"blocks": list(blocks)}).text


def paragraph(*text):
    return {"type": "paragraph", "text": list(text)}


@pytest.mark.parametrize(
    ("kind", "fields", "written"),
    [
        ("strikethrough", {}, "[struck: 5]"),
        ("spoiler", {}, "[spoiler: 5]"),
        ("bold", {}, "[bold: 5]"),
        ("italic", {}, "[italic: 5]"),
        ("underline", {}, "[underlined: 5]"),
        ("code", {}, "`5`"),
        ("pre", {"language": "c"}, "\n```c\n5\n```\n"),
        ("blockquote", {}, "\n> 5\n\n"),
        ("expandable_blockquote", {}, "\n> 5\n\n"),
        ("text_link", {"url": "https://a.org/"}, "[5](https://a.org/)"),
        ("text_mention", {"user": BO}, "5 [mentions: Bo, user 7]"),
        ("date_time", {"unix_time": 1_798_192_800}, "5 [time: Fri 2026-12-25 11:00 Europe/Berlin]"),
        *[(kind, {}, "5") for kind in ("mention", "hashtag", "cashtag", "bot_command", "url", "email", "phone_number")],
        ("custom_emoji", {"custom_emoji_id": "1"}, "5"),
    ],
)
def test_each_entity_is_on_the_right_words_after_emoji(kind, fields, written):
    text = "👨‍👩‍👧 Meet at 5 6"
    entities = [entity(text, "5", kind, **fields)]
    assert read(text=text, entities=entities).text == f"👨‍👩‍👧 Meet at {written} 6"
    assert read(caption=text, caption_entities=entities).text == f"👨‍👩‍👧 Meet at {written} 6"


def test_nested_overlapping_and_adjacent_entities():
    assert marked("a b c", ("a b", "bold"), ("b c", "strikethrough")) == "[bold: a] [struck: [bold: b] c]"
    assert marked("ab", ("a", "strikethrough"), ("b", "strikethrough")) == "[struck: ab]"
    quote = marked("x\ny\nmine", ("x\ny", "blockquote"), ("y\nmine", "strikethrough"))
    assert quote == "> x\n> [struck: y]\n\n[struck: mine]"


def test_nothing_inside_a_quotation_or_code_ends_it():
    assert marked("a]\n\nb\u2028c\nmine", ("a]\n\nb\u2028c", "blockquote")) == "> a]\n> \n> b\n> c\n\nmine"
    assert marked("a\n```\nb", ("a\n```\nb", "pre")) == "````\na\n```\nb\n````"
    assert marked("a`b", ("a`b", "code")) == "`` a`b ``"


def test_every_character_keeps_its_place_and_its_marks():
    chance, labels = random.Random(1), {"strikethrough": "struck", "spoiler": "spoiler", "bold": "bold"}
    for _ in range(300):
        text = "".join(chance.choices("xy😀語 \n", k=20)) + "z"
        spans = [(*sorted(chance.sample(range(22), 2)), chance.choice([*labels])) for _ in range(5)]
        entities = [
            {"type": kind, "offset": utf16_length(text[:start]), "length": utf16_length(text[start:end])}
            for start, end, kind in spans
        ]
        found, open_marks = [], []
        for label, character in re.findall(r"\[(\w+): |(\S)", read(text=text, entities=entities).text):
            if label:
                open_marks.append(label)
            elif character == "]":
                open_marks.pop()
            else:
                found.append((character, set(open_marks)))
        assert found == [
            (character, {labels[kind] for start, end, kind in spans if start <= place < end})
            for place, character in enumerate(text)
            if not character.isspace()
        ]


def test_a_mark_neither_hides_a_secret_nor_moves_because_of_one():
    text = f"{KEY} at 5 6 {KEY}"
    assert marked(text, ("a1a1", "bold"), ("5", "strikethrough")) == "[REDACTED] at [struck: 5] 6 [REDACTED]"
    assert marked("token: " + "ab12" * 5, ("ab12" * 5, "spoiler")) == "token: [spoiler: [REDACTED]]"
    split = read(rich_message={"blocks": [paragraph(KEY[:9], {"type": "bold", "text": KEY[9:]})]})
    assert "a1a1" not in split.model_dump_json()
    option = {"text": KEY, "text_entities": [entity(KEY, "a1a1", "bold")]}
    assert "a1a1" not in read(poll={"question": KEY, "options": [option]}).model_dump_json()


def test_a_table_keeps_each_cell_in_its_column():
    header = [{"text": each, "is_header": True} for each in ("Day", "Out", "In")]
    rows = [
        [{"text": "Mon", "rowspan": 2}, {}, {"text": "40"}],
        [{"text": {"type": "strikethrough", "text": "a|b"}}, {"text": "0"}],
        [{"text": "Sum", "colspan": 2}, {"text": "40"}],
    ]
    assert rich({"type": "table", "cells": [header, *rows], "caption": "May"}).split("\n") == [
        "| Day | Out | In |",
        "| --- | --- | --- |",
        "| Mon |  | 40 |",
        r"| [merged with above] | [struck: a\|b] | 0 |",
        "| Sum |  | 40 |",
        "[caption: May]",
    ]


def test_rich_blocks_and_texts():
    inner = {"type": "list", "items": [{"label": "•", "blocks": [paragraph("b")], "has_checkbox": True}]}
    item = {"label": "15.", "blocks": [paragraph("a"), inner], "has_checkbox": True, "is_checked": True}
    power = {"type": "superscript", "text": ["2", {"type": "superscript", "text": "3"}]}
    assert rich(
        {"type": "heading", "size": 2, "text": "Plan"},
        {"type": "list", "items": [item]},
        paragraph("10", power, " H", {"type": "subscript", "text": "2"}, "O"),
        {"type": "blockquote", "blocks": [paragraph("To be")], "credit": "Will"},
        {"type": "details", "summary": "More", "blocks": [{"type": "mathematical_expression", "expression": "x^2"}]},
        {"type": "photo", "photo": [{"file_id": "x"}], "caption": {"text": "A cat"}},
    ) == (
        "## Plan\n\n15. [x] a\n  \n  • [ ] b\n\n10^(2^3) H_(2)O\n\n> To be\n[credit: Will]\n\n"
        "[details: More]\n$$x^2$$\n\n"
        "[photo: a file that you cannot open]\n[caption: A cat]"
    )


def test_a_rich_message_can_mention_the_bot():
    def mentions(node):
        return message_content.mentions(message(rich_message={"blocks": [paragraph(node)]}), BOT)

    assert mentions({"type": "mention", "text": "@The_Bot", "username": "The_Bot"})
    assert mentions({"type": "text_mention", "text": "you", "user": {"id": 99, "is_bot": True}})
    assert not mentions({"type": "mention", "text": "@not_the_bot", "username": "not_the_bot"})


def test_what_is_too_long_or_malformed_is_said():
    assert rich(paragraph("a" * 48_010)).endswith("[10 more characters are left out]")
    assert "its poll could not be read" in read(text="Hi", poll={"options": 3}).other
    assert "its rich message could not be read" in rich({"text": "no type"})
    far = [{"type": "date_time", "offset": 0, "length": 2, "unix_time": 10**17}]
    assert read(text="Hi", entities=far).text == "Hi [its formatting could not be read]"


def test_a_poll_has_its_counts_and_its_answer():
    options = [{"text": "4", "voter_count": 3}, {"text": "5", "voter_count": 1}]
    quiz = {"question": "2+2?", "options": options, "type": "quiz", "is_closed": True, "correct_option_ids": [0]}
    assert read(poll=quiz).other == (
        "poll (question: 2+2?; options: 4 [3 votes; the correct answer], 5 [1 vote]; type: quiz; is_closed)"
    )
    hidden = {"question": "?", "options": [{"text": "a", "voter_count": 0}], "total_voter_count": 9}
    assert "options: a; total_voter_count: 9; votes for each option: not told" in read(poll=hidden).other


def test_a_reply_names_the_task_that_it_is_to():
    checklist = {"title": "Shop", "tasks": [{"id": 4, "text": "Milk"}, {"id": 9, "text": "Eggs"}]}
    target = {"message_id": 1, "date": 1, "chat": {"id": 1}, "checklist": checklist}
    content = read(text="Six", reply_to_message=target, reply_to_checklist_task_id=9)
    assert content.other == "in reply to number 2 of the checklist's tasks: Eggs"
