"""Puts held calls in words: one sentence for each, or for several like ones, and the arguments that it leaves out."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from dormouse import clock
from dormouse.approvals import argument_names, diffs, nested_arguments
from dormouse.approvals.argument_names import NAME_CHARS
from dormouse.approvals.record import PAGE_NAME, Approval, HeldCall
from dormouse.approvals.shown_text import FormattedText, escape_invisible, one_line, plain_words
from dormouse.formats.local_time import zone_label
from dormouse.i18n import repeats, times, tr, translatable
from dormouse.identity import Caller, Conversation
from dormouse.text import shorten
from dormouse.tools.sentence import PLACEHOLDER

VALUE_CHARS = 120
TIME_ARGUMENTS = ("trigger_at", "in_seconds", "cron_expr", "timezone")
TEXTS = ("text", "message", "content", "body")
TITLE, RECIPIENT, SUBJECT = "title", "recipient", "subject"
BY_TITLE = {
    (True, True): translatable("{title} to {recipient}: {subject}"),
    (True, False): translatable("{title} to {recipient}"),
    (False, True): translatable("{title}: {subject}"),
    (False, False): "{title}",
}
"""The sentences of a tool that declares none, by whether the call has a recipient and a subject."""


@dataclass(frozen=True)
class Reader:
    """The person for whom a request is put in words, and the conversation in which they read it."""

    person: Caller
    place: Conversation

    @property
    def zone(self) -> str:
        return self.person.timezone or "UTC"


@dataclass(frozen=True)
class Value:
    """One argument in words."""

    label: str
    text: str
    is_ours: bool = False
    """Whether our own code wrote it, as it does a time."""
    is_audience: bool = False
    needs_label: bool = False
    """Whether it is listed although the sentence has it, since that does not say what it is."""

    @property
    def fits_sentence(self) -> bool:
        return self.is_ours or (len(self.text) <= VALUE_CHARS and "\n" not in self.text)


@dataclass(frozen=True)
class Description:
    """One call, or several like ones, in words."""

    template: str
    values: dict[str, Value]
    """The values by their placeholders. Those that the template lacks are listed under the sentence."""
    notes: tuple[str, ...] = ()
    count: int = 1
    quoted_notes: tuple[str, ...] = ()
    """The notes that may hold other people's words."""
    is_shown_whole: bool = False

    @property
    def listed(self) -> list[Value]:
        """The values that the sentence does not give whole, with the recipients first."""
        told = PLACEHOLDER.findall(self.template)
        keys = sorted(self.values, key=lambda key: self.is_shown_whole and key in TEXTS)  # It may fill messages.
        rest = [
            each for key in keys if (each := self.values[key]).needs_label or key not in told or not each.fits_sentence
        ]
        return sorted(rest, key=lambda each: not each.is_audience)

    def write_sentence(self, out: FormattedText) -> None:
        """Writes the sentence, which is always one line."""
        for place, part in enumerate(PLACEHOLDER.split(self.template)):
            value = self.values.get(part) if place % 2 else Value("", part, is_ours=True)
            if value is None or value.is_ours:
                out.add(value.text if value else "…")
            else:
                first_line, _, rest = value.text.strip().partition("\n")
                out.quote(shorten(first_line + (" …" if rest else ""), VALUE_CHARS))
        if self.count > 1:
            out.add(" " + tr("({count} in all)", count=self.count))

    @property
    def sentence(self) -> str:
        self.write_sentence(out := FormattedText())
        return out.text

    @property
    def summary(self) -> str:
        """The sentence, with the short values after it if it names none itself."""
        told = [] if PLACEHOLDER.search(self.template) else [each for each in self.listed if each.fits_sentence]
        values = ", ".join(f"{each.label}: {escape_invisible(each.text)}" for each in told)
        return f"{self.sentence} ({values})" if values else self.sentence


def describe(approval: Approval, reader: Reader) -> list[Description]:
    """Describes a request's calls in order. Neighbours that differ in one short value share a description."""
    described: list[Description] = []
    for _, calls in groupby(approval.calls, key=lambda call: call.name):
        each = [
            replace(_describe_call(call, approval, reader), quoted_notes=call.notes, is_shown_whole=call.is_shown_whole)
            for call in calls
        ]
        described += [merged] if (merged := _merged(each)) else each
    return described


def title_of(call: HeldCall) -> tuple[str, str]:
    """Returns a tool's name in words, and the name of its MCP server if it has one."""
    server, own_name = argument_names.split_tool_name(call.name)
    title = plain_words(call.title, NAME_CHARS)
    is_identifier = " " not in call.title and ("_" in call.title or call.title[:1].islower())
    return argument_names.in_words(title or own_name) if is_identifier or not title else title, call.server or server


def chat_name(approval: Approval) -> str:
    """Returns the name of the chat in which a request was made."""
    if approval.conversation.is_private:
        return one_line(approval.caller.name, NAME_CHARS)
    return one_line(approval.chat_name, NAME_CHARS) or str(approval.conversation.chat_id)


def _describe_call(call: HeldCall, approval: Approval, reader: Reader) -> Description:
    title, server = title_of(call)
    notes = tuple(map(escape_invisible, call.targets))
    if server:
        call = call.model_copy(update={"arguments": nested_arguments.flattened(call.arguments)})
    values = _servers_values(call) if server else _own_values(call, approval, reader)
    known = _implied_values(call, approval, reader) | values
    for sentence in call.sentences:
        if all(name in known and _is_given(call, name) for name in sentence.placeholders):
            shown = {key: each for key, each in known.items() if key in values or key in sentence.placeholders}
            return Description(tr(sentence.text), {k: v for k, v in shown.items() if k not in sentence.when}, notes)
    if server and " " not in title:
        title = f"{title} ({server})"
    elif server:
        notes += (tr("Connection: {server}", server=server),)
    return _by_title(title, call, values, notes)


def _by_title(title: str, call: HeldCall, values: dict[str, Value], notes: tuple[str, ...]) -> Description:
    """Describes a call whose tool has no sentence for it, by the argument that is its recipient and its subject."""
    names = [name for name in values if _is_given(call, name)]
    recipient = next(filter(argument_names.is_recipient, names), None)
    names = [name for name in names if not argument_names.is_audience(name)]
    subject = next(filter(argument_names.is_subject, names), None)
    words = [name for name in names if _is_words(call, name)]
    texts, ids = [name for name in words if name in TEXTS], list(filter(argument_names.is_identifier, words))
    # Of several ids, the last is the most exact, as an event's comes after its calendar's.
    if subject is None and (subject := next(iter(texts or ids[::-1] or words), None)):
        is_plain = len(names) == 1 or subject in texts or ids == [subject]
        values = values | {subject: replace(values[subject], needs_label=not is_plain)}
    keys = {recipient: RECIPIENT, subject: SUBJECT}
    # The colon keeps an argument's name from passing for a placeholder.
    shown = {keys.get(name, f":{name}"): each for name, each in values.items()}
    template = tr(BY_TITLE[recipient is not None, subject is not None])
    return Description(template, {TITLE: Value("", title, is_ours=True)} | shown, notes)


def _servers_values(call: HeldCall) -> dict[str, Value]:
    titles = dict(call.parameters)
    return {
        name: _value(name, argument_names.server_label(name, titles.get(name, "")), value)
        for name in dict.fromkeys((*titles, *call.arguments))
        if (value := call.arguments.get(name)) is not None
    }


def _own_values(call: HeldCall, approval: Approval, reader: Reader) -> dict[str, Value]:
    """Returns the arguments of one of the bot's own tools, with ids, times and edits as a person can judge them."""
    given = diffs.in_place_of_edits(call.arguments) | call.names
    given = {name: each for name, each in given.items() if name not in (PAGE_NAME, *call.hidden)}
    values = {name: _value(name, argument_names.label(name), each) for name, each in given.items() if each is not None}
    if when := _when(call, reader):
        values = {name: each for name, each in values.items() if name not in TIME_ARGUMENTS or given[name] == ""}
        values["when"] = Value(argument_names.label("when"), when, is_ours=True)
    if call.ends_at:
        values["until"] = Value(argument_names.label("until"), times.short_time(call.ends_at, reader.zone), True)
    if "chat_id" not in call.names and given.get("chat_id") in approval.conversation.chat_ids:
        values["chat_id"] = _own_chat(approval, reader)
    return values


def _implied_values(call: HeldCall, approval: Approval, reader: Reader) -> dict[str, Value]:
    """Returns the values that are shown only where a sentence names them."""
    values = {"chat_id": _own_chat(approval, reader)}
    if site := call.names.get(PAGE_NAME):
        values["site"] = Value("", site)
    if approval.caller.user_id != reader.person.user_id:
        values["person"] = Value("", one_line(approval.caller.name, NAME_CHARS))
    return values


def _own_chat(approval: Approval, reader: Reader) -> Value:
    is_here = reader.place.scope == approval.conversation.scope
    return Value(argument_names.label("chat_id"), tr("this chat") if is_here else chat_name(approval), is_ours=is_here)


def _when(call: HeldCall, reader: Reader) -> str:
    """Returns when a reminder fires and how it repeats, or nothing for a call that sets no time."""
    now, parts = clock.now(), []
    seconds = call.arguments.get("in_seconds")
    is_from_earlier_release = call.name.startswith("reminder_") and not call.sentences
    due = now + seconds if is_from_earlier_release and isinstance(seconds, int) and 0 < seconds < 2**32 else call.due
    if due:
        parts.append(f"{times.relative(due - now)} ({times.short_time(due, reader.zone)})")
    if call.cron:
        parts.append(repeats.in_words(call.cron))
    when = tr("{first}, and then {repeats}", first=parts[0], repeats=parts[1]) if len(parts) > 1 else "".join(parts)
    return f"{when} ({zone_label(call.zone)})" if call.cron and call.zone != reader.zone else when


def _value(name: str, label: str, value: Any) -> Value:
    is_audience = argument_names.is_audience(name)
    if isinstance(value, bool):
        return Value(label, tr("yes") if value else tr("no"), is_ours=True)
    if value in ("", [], {}):
        return Value(label, tr("(empty)"), is_ours=True)
    if isinstance(value, list) and all(type(each) in (str, int) and "," not in str(each) for each in value):
        return Value(label, ", ".join(map(str, value)), is_audience=is_audience)
    return Value(label, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), False, is_audience)


def _is_given(call: HeldCall, name: str) -> bool:
    return call.arguments.get(name) not in ("", [], {})


def _is_words(call: HeldCall, name: str) -> bool:
    """Returns whether an argument can stand in a sentence without its label, as a bare number or a `yes` cannot."""
    value = call.arguments.get(name)
    return isinstance(value, str | list) or (type(value) is int and argument_names.is_identifier(name))


def _merged(like: Sequence[Description]) -> Description | None:
    """Returns one description of calls that differ in one short value at most, or else None."""
    first = like[0]
    if any((each.template, each.values.keys()) != (first.template, first.values.keys()) for each in like):
        return None
    differing = [key for key, value in first.values.items() if any(each.values[key] != value for each in like)]
    if len(differing) > 1 or not all(each.values[key].fits_sentence for each in like for key in differing):
        return None
    joined = {
        key: replace(first.values[key], text=", ".join(each.values[key].text for each in like), is_ours=False)
        for key in differing
    }
    notes = tuple(dict.fromkeys(note for each in like for note in each.notes))
    quoted_notes = tuple(dict.fromkeys(note for each in like for note in each.quoted_notes))
    return replace(first, values=first.values | joined, notes=notes, count=len(like), quoted_notes=quoted_notes)
