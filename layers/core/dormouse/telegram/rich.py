"""Builds the HTML of a rich message.

Every tag is ours, and all text is escaped, so a reply can hold no image or button. It marks up the very text of the
plain message, so either form can stand in for the other.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

MAX_CHARACTERS = 32_768
MAX_BLOCKS = 500
MAX_REPEATED_HEADER = 4096
BLOCKS = ("blockquote", "pre", "table", "tg-math-block")


@dataclass(frozen=True)
class Element:
    """A tag around `text[start:end]`."""

    tag: str
    start: int
    end: int
    children: Sequence["Element"] = ()
    attribute: tuple[str, str] | None = None


def html(text: str, elements: Sequence[Element], start: int, end: int) -> str | None:
    """Returns the HTML of `text[start:end]`, or None if that has no table or formula, or is over Telegram's limits."""
    markup = _Excerpt(text, start, end).blocks(elements, start, end)
    fits = (
        len(markup) <= MAX_CHARACTERS and len(re.findall("<(?:p|tr|table|blockquote|tg-math-)", markup)) <= MAX_BLOCKS
    )
    return markup if fits and re.search("<table|<tg-math", markup) else None


@dataclass(frozen=True)
class _Excerpt:
    """The part `text[start:end]` of a message, which renders the elements that overlap it."""

    text: str
    start: int
    end: int

    def blocks(self, elements: Sequence[Element], start: int, end: int) -> str:
        markup = run = ""
        for part in self._parts(elements, start, end):
            if isinstance(part, str):
                run += escape(part)
            elif part.tag in BLOCKS:
                markup, run = markup + _paragraphs(run) + self._element(part), ""
            else:
                run += self._element(part)
        return markup + _paragraphs(run)

    def _parts(self, elements: Sequence[Element], start: int, end: int) -> Iterator[str | Element]:
        start, end = max(start, self.start), min(end, self.end)
        for element in self._overlapping(elements):
            yield self.text[start : element.start]
            yield element
            start = element.end
        yield self.text[start:end]

    def _overlapping(self, elements: Sequence[Element]) -> list[Element]:
        """Returns those of these siblings, which are in order, that have text in the excerpt."""
        first = bisect_right(elements, self.start, key=lambda element: element.end)
        last = bisect_left(elements, self.end, key=lambda element: element.start)
        return [element for element in elements[first:last] if element.start < element.end]

    def _table(self, table: Element) -> str:
        """Renders a table's rows. One that goes on from the last piece gets its header again, unless that is huge."""
        header = table.children[0]
        if header.end - header.start > MAX_REPEATED_HEADER:
            return f"<table bordered>{''.join(map(self._element, self._overlapping(table.children)))}</table>"
        whole = _Excerpt(self.text, min(header.start, self.start), self.end)
        body = "".join(self._element(row) for row in self._overlapping(table.children) if row is not header)
        return f"<table bordered>{whole._element(header)}{body}</table>"

    def _element(self, element: Element) -> str:
        source = escape(self.text[max(element.start, self.start) : min(element.end, self.end)])
        match element.tag:
            case "table":
                return self._table(element)
            case "tr":
                return _tag(element, "".join(map(self._element, element.children)))
            case "blockquote":
                return _tag(element, self.blocks(element.children, element.start, element.end))
            case "pre":
                return f"<pre>{_tag(element, source, 'code')}</pre>"
            case "tg-math" | "tg-math-block":
                if self.start <= element.start and element.end <= self.end:
                    return _tag(element, source)
                # A formula that is cut is shown as its source.
                return _tag(element, source, "pre" if element.tag in BLOCKS else "code")
        parts = self._parts(element.children, element.start, element.end)
        return _tag(
            element, "".join(_lines(escape(part)) if isinstance(part, str) else self._element(part) for part in parts)
        )


def _tag(element: Element, inner: str, instead: str | None = None) -> str:
    tag = instead or element.tag
    attribute = f' {element.attribute[0]}="{escape(element.attribute[1])}"' if element.attribute else ""
    return f"<{tag}{attribute}>{inner}</{tag}>"


def _paragraphs(markup: str) -> str:
    paragraphs = (each.strip("\n") for each in markup.split("\n\n") if each.strip())
    return "".join(f"<p>{_lines(each)}</p>" for each in paragraphs)


def _lines(markup: str) -> str:
    """Keeps line breaks and indentation, which HTML would fold."""
    indented = re.sub(r"(?m)^(?:[ \t]{2,}|\t)", lambda found: "&nbsp;" * len(found[0].expandtabs(4)), markup)
    return indented.replace("\n", "<br>")
