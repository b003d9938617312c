"""Decides whether a new call takes the place of one that waits for approval, as after "make it shorter".

The model may not say so, so the two calls and the person's words in between decide. Where they leave it open, the old
call is withdrawn: that is shown and can be mended, which two mails in place of one cannot.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dormouse.approvals import argument_names, nested_arguments
from dormouse.tools.spec import ToolSpec
from dormouse_agent.turn import correction_words
from dormouse_agent.turn.steps import Message

SAME, ALIKE = 0.75, 0.5
INPUT_TAGS = ("<msg ", "<edit ", "<button_press ")
QUOTED = r"(?s)<(reply_to|quote|forwarded)\b.*?</\1>|<[^>]*>|(?<!\w)@\w+[bB][oO][tT]\b"
"""What in a message is not its writer's own words: quotations, markup, and the bot's name in a group."""
TERM = r"[\u2e80-\u9fff\uac00-\ud7af]|[^\W_]+"
DATE = r'(?<=")\d{4}-\d\d-\d\d[\dt:]*'
MAIL_ADDRESS = r"[\w.+'-]{1,64}@[\w.-]+"
NAME_CHARS = 3


@dataclass(frozen=True)
class _Parts:
    """A call's arguments, sorted by what they say."""

    people: frozenset[str]
    """Who gets it."""
    things: frozenset[str]
    """What it acts on, and how."""
    subject: frozenset[str]
    content: frozenset[str]
    dates: frozenset[str]


def since(messages: Sequence[Message], marker: str) -> Sequence[Message] | None:
    """Returns the messages from the last tool result with this text on, or None if the model no longer sees one."""
    for place in reversed(range(len(messages))):
        results = (block for block in messages[place]["content"] if block["type"] == "tool_result")
        if any(marker in str(block.get("content")) for block in results):
            return messages[place:]  # In a message, the results come first.
    return None


def words_in(messages: Sequence[Message]) -> list[str]:
    """Returns people's own words in these messages, in lower case."""
    return [re.sub(QUOTED, " ", text).strip().lower() for text in _inputs(messages) if text.startswith(INPUT_TAGS)]


def has_edit(messages: Sequence[Message]) -> bool:
    """Returns whether Edit was pressed during these messages, so that a correction is about that request."""
    return any(text.startswith("<withdrawn_call ") for text in _inputs(messages))


def likeness(spec: ToolSpec, old: Mapping[str, Any], new: Mapping[str, Any], words: str, *, is_latest: bool) -> float:
    """Returns 0 if a new call of the same tool is another matter than the old, and more the surer it replaces it.

    `words` are the person's latest. Only the latest request can be what a bare correction is about.
    """
    before, after = _parts(spec, old), _parts(spec, new)
    if correction_words.wants_both(words):
        return 0
    if not (is_latest and _is_correction(before, after, words)) and not _is_new_draft(before, after, words, is_latest):
        return 0
    return 1 + _is_same_place(before, after) + _shared(before.subject | before.content, after.subject | after.content)


def _inputs(messages: Sequence[Message]) -> list[str]:
    return [block.get("text", "") for each in messages if each["role"] == "user" for block in each["content"]]


def _is_correction(before: _Parts, after: _Parts, words: str) -> bool:
    """Returns whether the words take the old call back, whatever the new one is."""
    if correction_words.says_instead(words):
        return True
    if correction_words.asks_for_another(words) or not correction_words.opens_as_correction(words):
        return False
    return _is_same_place(before, after) or not _asks_for_more(words)


def _is_new_draft(before: _Parts, after: _Parts, words: str, is_latest: bool) -> bool:
    """Returns whether two calls are too alike for both to be wanted."""
    if before.things != after.things:
        return False
    is_same_subject = before.subject == after.subject
    shared = _shared(before.content, after.content) if before.content or after.content else float(bool(before.subject))
    if before.people and _is_same_place(before, after):
        return _is_new_message(before, after, words, is_latest)
    if correction_words.asks_for_another(words):
        return False
    if before.things and not after.people:
        if _asks_for_more(words):
            return is_same_subject and shared >= SAME and before.dates == after.dates
        return (bool(before.subject) or shared >= ALIKE) if is_same_subject else _is_same_text(before, after)
    if _asks_for_more(words):
        return False
    return (bool(before.subject) or shared >= SAME) if is_same_subject else _is_same_text(before, after)


def _is_new_message(before: _Parts, after: _Parts, words: str, is_latest: bool) -> bool:
    """Returns whether a message to the same people is a new draft. It is, unless something shows a second matter."""
    is_same_subject, shared = before.subject == after.subject, _shared(before.content, after.content)
    is_more = _asks_for_more(words)
    if correction_words.asks_for_another(words) or (is_more and before.dates != after.dates):
        return is_same_subject and shared >= SAME and before.dates == after.dates
    if (before.subject and is_same_subject) or _is_same_text(before, after):
        return True
    if is_more:
        return is_same_subject and shared >= SAME
    # In any language, someone who corrects a draft seldom names its recipient again.
    names = {name for each in before.people for name in re.findall(TERM, each.partition("@")[0])}
    is_named = any(len(name) >= NAME_CHARS for name in names.intersection(re.findall(TERM, words)))
    return shared >= (ALIKE if is_same_subject else SAME) or (is_latest and bool(words) and not is_named)


def _asks_for_more(words: str) -> bool:
    return correction_words.is_new_request(words) or correction_words.says_also(words)


def _is_same_place(before: _Parts, after: _Parts) -> bool:
    return before.things == after.things and bool(before.people == after.people or before.people & after.people)


def _is_same_text(before: _Parts, after: _Parts) -> bool:
    return bool(before.content) and before.content == after.content


def _parts(spec: ToolSpec, arguments: Mapping[str, Any]) -> _Parts:
    kinds = {subject.argument: subject.kind for subject in spec.subjects}
    people, things, subject, content, dates = (set[str]() for _ in range(5))
    for name, value in nested_arguments.flattened(arguments).items():
        listed = [
            json.dumps(each, ensure_ascii=False).lower() for each in (value if isinstance(value, list) else [value])
        ]
        terms = re.findall(TERM, " ".join(listed).replace("\\n", " "))
        dates.update(re.findall(DATE, " ".join(listed)))
        if argument_names.is_recipient(name) or kinds.get(name) == "chat":
            people.update(listed, re.findall(MAIL_ADDRESS, " ".join(listed)))
        elif argument_names.is_identifier(name) or name in ("action", "operation", "node", "selector"):
            things.update(f"{name}={each}" for each in listed)
        elif argument_names.is_subject(name):
            subject.update(term for term in terms if term not in ("re", "fwd"))
        elif isinstance(value, str | dict | list) and not _is_setting(spec, name):
            content.update(terms)
    return _Parts(*map(frozenset, (people, things, subject, content, dates)))


def _is_setting(spec: ToolSpec, name: str) -> bool:
    """Returns whether an argument says when, how or to whom else a thing is done, and not what."""
    rule = spec.input_schema.get("properties", {}).get(name)
    is_choice = isinstance(rule, dict) and "enum" in rule
    return is_choice or argument_names.is_audience(name) or name in ("trigger_at", "cron_expr", "timezone", "until")


def _shared(first: frozenset[str], second: frozenset[str]) -> float:
    """Returns how much of the shorter text is in the other."""
    return len(first & second) / min(len(first), len(second)) if first and second else 0
