"""Compares two results of a check: a page line by line, and a feed or a search by its items."""

import hashlib
import html
import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from dormouse.reminders.checks import Check
from dormouse_agent.checks import ages, new_mail, noise

CONTEXT_LINES = 2
LONG_LINE = 400
MAX_ALIGNED = 3000
"""The most lines that are aligned, which takes quadratic time at worst. More are only counted."""
FEED = re.compile(r"\s*(?:<[?!][^>]{0,2000}>\s*){0,10}<(?:rss|feed|rdf:RDF)[\s>]")
ITEM_START = re.compile(r"(?=<(?:item|entry)[\s>])")
ITEM_END = re.compile(r"</(?:item|entry)\s*>")
ITEM_NAME = re.compile(r"<(guid|id|link|title)(?:\s[^<>]{0,500})?(?<!/)>((?:<!\[CDATA\[)?[^<]{1,2000})")
ITEM_BODY = re.compile(
    r"<(?:description|summary|content)\b[^<>]{0,500}(?<!/)>(.*?)(?:</(?:desc|summ|cont)|\Z)", re.DOTALL
)
NOT_WORDING = re.compile(r"<!\[CDATA\[|<[^<>]*>|https?://\S+")
DIVIDERS = (re.compile(r"(?<=[.!?;] )|(?<=[。\uff01\uff1f])|(?<=>)(?=<)"), re.compile(r"(?<=[,|)])"))
"""Where a long line is divided: after sentences and tags, and if that is not enough, after commas and the like."""


class Unit(NamedTuple):
    """A line or an item as it is shown, and what of it is compared."""

    text: str
    key: str
    spans: tuple[ages.Span, ...] = ()
    """When the events were whose ages the key leaves out."""


@dataclass(frozen=True)
class Reading:
    """One result of a check, with when it was taken and the task's time zone."""

    check: Check
    text: str
    at: float
    zone: str

    @cached_property
    def fingerprint(self) -> str:
        """A hash that is the same for results that differ only by noise. Only `difference` can judge an age."""
        if new_mail.is_watch(self.check.tool, self.text):
            keys = [self.text]  # Each result is kept, since it says from when on mail is new.
        elif self.items is None:
            keys = [line.text if line.spans else line.key for line in self.lines]
        else:
            keys = sorted(item.key for item in self.items)
        return hashlib.sha256(json.dumps(keys).encode()).hexdigest()[:32]

    @cached_property
    def lines(self) -> list[Unit]:
        """The lines that count. A long one is divided, so that a difference shows only the part that changed."""
        parts = [" ".join(line.split()) for line in self.text.splitlines()]
        for divider in DIVIDERS:
            parts = [part for line in parts for part in (divider.split(line) if len(line) > LONG_LINE else [line])]
        kept = (part.strip() for part in parts if part.strip() and not self.is_ignored(part))
        return [Unit(part, *ages.taken_out(noise.masked(part, self.at, self.zone), self.at)) for part in kept]

    @cached_property
    def items(self) -> list[Unit] | None:
        """The items of a feed or a search, or None for any other result."""
        if self.check.tool == "web_search":
            hits = (hit for hit in self.text.split("\n\n") if "\n" in hit)
            found = [Unit(hit, hit.split("\n")[1]) for hit in hits]
        elif FEED.match(self.text):
            ends = ((item, ITEM_END.search(item)) for item in ITEM_START.split(self.text)[1:])
            found = [_feed_item(item[: end.end()]) for item, end in ends if end]
        elif (listed := _json_feed_items(self.text)) is not None:
            found = listed
        else:
            return None
        return [item for item in found if not self.is_ignored(item.text)]

    def is_ignored(self, text: str) -> bool:
        return any(each.casefold() in text.casefold() for each in self.check.ignore)


def difference(old: Reading, new: Reading) -> str:
    """Returns what has changed, or "" for nothing. Items that only moved or dropped out are no change."""
    if new_mail.is_watch(new.check.tool, new.text):
        return new_mail.difference(old.text, new.text, new.is_ignored)
    if old.items is not None and new.items is not None:
        known = {item.key for item in old.items}
        added = [item.text for item in new.items if item.key not in known]
        return "\n\n".join([f"New or reworded items: {len(added)}", *added]) if added else ""
    # A time that was the present at one of the two fetches is masked in only that one.
    keys = {line.text: line.key for line in old.lines}
    lines = [line._replace(key=keys.get(line.text, line.key)) for line in new.lines]
    return "\n".join(_changed_lines(old.lines, list(_with_new_events(old.lines, lines))))


def _with_new_events(old: list[Unit], new: list[Unit]) -> Iterator[Unit]:
    """Yields the new lines, with another key for each whose age is not that of the same event as before."""
    earlier = defaultdict[str, deque[Unit]](deque)
    for line in old:
        earlier[line.key].append(line)
    for line in new:
        was = earlier[line.key].popleft() if earlier[line.key] else line
        is_same = was.text == line.text or all(map(ages.Span.overlaps, was.spans, line.spans))
        yield line if is_same else line._replace(key=line.text)


def _changed_lines(old: list[Unit], new: list[Unit]) -> Iterator[str]:
    """Yields the lines that went with `-`, those that came with `+`, and a few around them."""
    old_keys, new_keys = [line.key for line in old], [line.key for line in new]
    if old_keys == new_keys:
        return
    head = _same_at_start(old_keys, new_keys)
    tail = _same_at_start(old_keys[head:][::-1], new_keys[head:][::-1])
    start, spare = max(head - CONTEXT_LINES, 0), max(tail - CONTEXT_LINES, 0)
    old, new = old[start : len(old) - spare], new[start : len(new) - spare]
    if max(len(old), len(new)) > MAX_ALIGNED:
        yield from [*_surplus("-", old, new), *_surplus("+", new, old)] or ["The same lines are in another order."]
        return
    matcher = SequenceMatcher(None, [line.key for line in old], [line.key for line in new])
    for number, group in enumerate(matcher.get_grouped_opcodes(CONTEXT_LINES)):
        if number:
            yield "…"
        for kind, old_from, old_to, new_from, new_to in group:
            if kind != "equal":
                yield from (f"- {line.text}" for line in old[old_from:old_to])
            yield from (f"{' ' if kind == 'equal' else '+'} {line.text}" for line in new[new_from:new_to])


def _same_at_start(old: list[str], new: list[str]) -> int:
    shorter = min(len(old), len(new))
    return next((place for place in range(shorter) if old[place] != new[place]), shorter)


def _surplus(sign: str, lines: list[Unit], others: list[Unit]) -> Iterator[str]:
    """Yields the lines that the others lack, or have fewer of."""
    left = Counter(line.key for line in others)
    for line in lines:
        left[line.key] -= 1
        if left[line.key] < 0:
            yield f"{sign} {line.text}"


def _feed_item(markup: str) -> Unit:
    """Returns an RSS or Atom item. It is known by its id, its title and the wording of its text."""
    names = dict(reversed(ITEM_NAME.findall(markup)))
    id_ = names.get("guid") or names.get("id") or noise.ALWAYS.sub("", names.get("link", ""))
    key = f"{id_} {names.get('title', '')}".strip() or markup
    return Unit(" ".join(markup.split()), " ".join([*key.split(), _wording(" ".join(ITEM_BODY.findall(markup)))]))


def _json_feed_item(item: dict[str, object]) -> Unit:
    body = " ".join(str(item.get(name, "")) for name in ("summary", "content_text", "content_html"))
    return Unit(json.dumps(item, ensure_ascii=False), f"{item['id']} {item.get('title')} {_wording(body)}")


def _wording(body: str) -> str:
    """Returns an item's text without its markup, links, ages and numbers, which feeds keep rewriting."""
    return " ".join(re.findall(r"[^\W\d]+", ages.AGE.sub("", NOT_WORDING.sub(" ", html.unescape(body)))))


def _json_feed_items(text: str) -> list[Unit] | None:
    if "jsonfeed.org/version" in text:
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return [_json_feed_item(each) for each in json.loads(text)["items"]]
    return None
