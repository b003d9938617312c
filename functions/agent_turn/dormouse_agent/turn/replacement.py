"""Decides whether a new call takes the place of one that waits for approval, as after "make it shorter".

The model may not say so, so the two calls and the person's words in between decide. Where they leave it open, the old
call is withdrawn: that is shown and can be mended, which two mails in place of one cannot.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dormouse.approvals import argument_names
from dormouse.tools.spec import ToolSpec
from dormouse_agent.turn.steps import Message

SAME, ALIKE = 0.75, 0.5
OPENING_CHARS = 30
INPUT_TAGS = ("<msg ", "<edit ", "<button_press ")
QUOTED = re.compile(r"<(reply_to|quote|forwarded)\b.*?</\1>|<[^>]*>", re.DOTALL)
TERM = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af]|[^\W_]+")
CORRECTS = re.compile(
    r"^\W*(no|nope|too|more|less|nein|zu|нет)\b|^\W*不|改|短一?点|错了"
    r"|\b(actually|rather|wrong|i meant|make (it|that|this)|shorte[nr]"
    r"|longer|(change|fix) (it|that|the)|re(write|phrase|word|do)|lieber|doch|kürzer|länger|falsch|änder\w*|mejor"
    r"|más (cort|larg)\w|cambia\w*|hazlo|лучше|короче|длиннее|измени|исправь|перепиши)\b"
)
"""Words with which a correction opens, in the bot's languages."""
INSTEAD = re.compile(r"\b(instead(?! of)|stattdessen|en (su )?lugar|en vez|вместо)\b|换成")
ANOTHER = re.compile(
    r"\b(another|separate|a second|one more|noch eine?n?|weitere[ns]?|otr[oa]|ещ[её] одн\w*)\b|另|再发"
)
ALSO = re.compile(
    r"^\W*(and|now|then|next|und|jetzt|y|ahora|и|теперь)\b|也|\b(also|too|as well|the same|auch|también|тоже|также)\b"
)
NEW_REQUEST = re.compile(
    r"^\W*((please|can you|could you) )?(send|e?mail|write|tell|ask|message|text|remind)\b(?! (it|that|this)\b)"
)


@dataclass(frozen=True)
class _Parts:
    """A call's arguments, sorted by what they say."""

    people: frozenset[str]
    """Who gets it."""
    things: frozenset[str]
    """What it acts on, and how."""
    subject: frozenset[str]
    content: frozenset[str]


def since(messages: Sequence[Message], marker: str) -> Sequence[Message] | None:
    """Returns the messages from the last tool result with this text on, or None if the model no longer sees one."""
    for place in reversed(range(len(messages))):
        results = (block for block in messages[place]["content"] if block["type"] == "tool_result")
        if any(marker in str(block.get("content")) for block in results):
            return messages[place:]  # In a message, the results come first.
    return None


def words_in(messages: Sequence[Message]) -> list[str]:
    """Returns people's own words in these messages, in lower case."""
    return [QUOTED.sub(" ", text).strip().lower() for text in _inputs(messages) if text.startswith(INPUT_TAGS)]


def has_edit(messages: Sequence[Message]) -> bool:
    """Returns whether Edit was pressed during these messages, so that a correction is about that request."""
    return any(text.startswith("<withdrawn_call ") for text in _inputs(messages))


def likeness(spec: ToolSpec, old: Mapping[str, Any], new: Mapping[str, Any], words: str, *, is_latest: bool) -> float:
    """Returns 0 if a new call of the same tool is another matter than the old, and more the surer it replaces it.

    `words` are the person's latest. Only the latest request can be what a bare correction is about.
    """
    before, after = _parts(spec, old), _parts(spec, new)
    is_same_place = before.things == after.things and bool(
        before.people == after.people or before.people & after.people
    )
    is_new_request = bool(NEW_REQUEST.search(words))
    opens_as_correction = CORRECTS.search(words[:OPENING_CHARS]) and (is_same_place or not is_new_request)
    if not (is_latest and (opens_as_correction or INSTEAD.search(words))):
        is_added = is_new_request or bool(ALSO.search(words))
        if ANOTHER.search(words) or not _is_new_draft(before, after, is_same_place=is_same_place, is_added=is_added):
            return 0
    return 1 + is_same_place + _shared(before.subject | before.content, after.subject | after.content)


def _inputs(messages: Sequence[Message]) -> list[str]:
    return [block.get("text", "") for each in messages if each["role"] == "user" for block in each["content"]]


def _is_new_draft(before: _Parts, after: _Parts, *, is_same_place: bool, is_added: bool) -> bool:
    """Returns whether two calls are too alike for both to be wanted. `is_added` says that the person asked for more."""
    if before.things != after.things:
        return False
    if before.subject != after.subject:
        return is_same_place and not is_added and bool(before.content) and before.content == after.content
    shared = _shared(before.content, after.content) if before.content or after.content else float(bool(before.subject))
    if not is_same_place or not (before.people or before.things):
        return not is_added and shared >= SAME
    return shared >= SAME if is_added else bool(before.subject) or shared >= ALIKE


def _parts(spec: ToolSpec, arguments: Mapping[str, Any]) -> _Parts:
    kinds = {subject.argument: subject.kind for subject in spec.subjects}
    people, things, subject, content = (set[str]() for _ in range(4))
    for name, value in arguments.items():
        listed = [
            json.dumps(each, ensure_ascii=False).lower() for each in (value if isinstance(value, list) else [value])
        ]
        terms = TERM.findall(" ".join(listed).replace("\\n", " "))
        if argument_names.is_recipient(name) or kinds.get(name) == "chat":
            people.update(listed)
        elif argument_names.is_identifier(name) or name in ("action", "operation", "node", "selector"):
            things.update(f"{name}={each}" for each in listed)
        elif argument_names.is_subject(name):
            subject.update(term for term in terms if term not in ("re", "fwd"))
        elif isinstance(value, str | dict | list) and not _is_setting(spec, name):
            content.update(terms)
    return _Parts(*map(frozenset, (people, things, subject, content)))


def _is_setting(spec: ToolSpec, name: str) -> bool:
    """Returns whether an argument says when, how or to whom else a thing is done, and not what."""
    rule = spec.input_schema.get("properties", {}).get(name)
    is_choice = isinstance(rule, dict) and "enum" in rule
    return is_choice or argument_names.is_audience(name) or name in ("trigger_at", "cron_expr", "timezone", "until")


def _shared(first: frozenset[str], second: frozenset[str]) -> float:
    """Returns how much of the shorter text is in the other."""
    return len(first & second) / min(len(first), len(second)) if first and second else 0
