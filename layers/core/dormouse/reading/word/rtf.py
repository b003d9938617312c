"""Extracts the text of an RTF file, with the same marks as a Word document's.

striprtf reads struck, deleted, hidden and raised text as ordinary text, and rtfparse depends on a GPL library.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement

from dormouse.reading import marks, paging
from dormouse.reading.conversion import WholeSource
from dormouse.reading.rich_text import spans, word_equations
from dormouse.reading.rich_text.list_labels import MEANINGFUL_BULLETS, format_number
from dormouse.reading.rich_text.spans import Look
from dormouse.reading.word import rtf_fonts
from dormouse.reading.word.rtf_tables import RowLayout, Story
from dormouse.reading.word.rtf_tokens import TEXT, Tokens
from dormouse.reading.word.word_fields import Field
from dormouse.tools.wire import ToolError

MAX_DEPTH = 1000
SIGNS = {"tab": "\t", "line": "\n", "emdash": "—", "endash": "\u2013", "bullet": "•", "~": "\xa0", "_": "-"}
SIGNS |= {"lquote": "\u2018", "rquote": "\u2019", "ldblquote": "“", "rdblquote": "”", "zwj": "\u200d", "zwnj": "\u200c"}
SIGNS |= dict.fromkeys(("emspace", "enspace", "qmspace"), " ") | dict.fromkeys(("page", "column"), "\n")
SIGNS |= dict.fromkeys(("pindtabql", "pindtabqc", "pindtabqr", "pmartabql", "pmartabqc", "pmartabqr"), "\t")
LABELS = {"revised": "inserted", "mvt": "inserted", "deleted": "deleted", "mvf": "deleted", "v": "hidden"}
LABELS |= {"strike": "struck", "striked": "struck"}
SCRIPTS = {"super": "^", "sub": "_", "nosupersub": ""}
MARGINS = {f"{kind}{pages}": kind for kind in ("header", "footer") for pages in ("", "l", "r", "f")}
SKIPPED = {"colortbl", "stylesheet", "info", "listtable", "listoverridetable", "revtbl", "filetbl", "xe", "tc", "pn"}
SKIPPED |= {"nonshppict", "shprslt", "nonesttables", "mmathPict", "ftnsep", "ftnsepc", "aftnsep", "aftnsepc"}
OPTIONAL_BUT_READ = {"shppict", "shpinst", "picprop", "formfield", "nesttableprops", "do"}
"""Groups that are read although they start with `\\*`, which says that a reader may skip them."""
UNSET = 25
"""The value of a form field that still has its default."""


@dataclass
class _Group:
    """The settings inside a pair of braces. They start as those of the group around it."""

    story: Story
    destination: str = ""
    """What the text is for, if it is not ordinary text."""
    opened: str = ""
    """The destination that this very group started."""
    switches: frozenset[str] = frozenset()
    look: Look = spans.PLAIN
    font: int | None = None
    text_kind: str = ""
    associated_fonts: dict[str, int] = field(default_factory=dict)
    fallback_length: int = 1
    table_depth: int = 0
    list_depth: int = 0
    is_list_item: bool = False
    current_field: Field = field(default_factory=Field)
    equation: Element | None = None


def source(data: bytes, pages: str) -> WholeSource:
    paging.refuse_pages(pages, "an RTF document")
    return WholeSource("[RTF document]", _Reader(data).lines())


class _Reader:
    """An RTF file in the middle of being read."""

    def __init__(self, data: bytes) -> None:
        self._tokens = Tokens(data.lstrip())
        self._fonts = rtf_fonts.Fonts()
        self._body = Story()
        self._group = _Group(self._body)
        self._outer: list[_Group] = []
        self._layouts = {False: RowLayout(), True: RowLayout()}
        """The layout of the current row, by whether it is in a nested table."""
        self._values: dict[str, str] = {}
        """What has been read for the note, picture or object that is about to end."""
        self._note_counts = Counter[str]()
        self._notes: list[str] = []
        self._margins: dict[str, str] = {}
        self._endings: dict[str, Callable[[str, _Group], None]] = {
            "footnote": self._end_note,
            **dict.fromkeys(MARGINS, self._end_margin),
            **dict.fromkeys(("listtext", "pntext"), self._end_list_label),
            **dict.fromkeys(("annotation", "shptxt", "dptxbxtext", "objclass", "NeXTGraphic"), self._end_inset),
            **dict.fromkeys(("atnauthor", "sn", "sv", "fldinst", "ffl"), self._end_value),
            **dict.fromkeys(("pict", "moMath", "moMathPara", "upr"), self._end_object),
        }
        """The destinations that have a story of their own, and what becomes of it."""
        self._words: dict[str, Callable[[str, int | None], None]] = {
            **dict.fromkeys(self._endings, self._start_story),
            **dict.fromkeys(("fonttbl", "nesttableprops", "shp", "field", "fldrslt", "ud"), self._start_destination),
            **dict.fromkeys((*LABELS, *SCRIPTS, "up", "dn", "plain"), self._set_look),
            **dict.fromkeys(("f", "af", "loch", "hich", "dbch", "ltrch", "rtlch", "uc"), self._set_font),
            **dict.fromkeys(rtf_fonts.WORDS, lambda word, number: self._fonts.set(word, number or 0, self._group.font)),
            **dict.fromkeys(("pard", "intbl", "itap", "ilvl", "ls"), self._set_paragraph),
            **dict.fromkeys(("par", "sect", "\n", "\r", "cell", "nestcell", "row", "nestrow"), self._end_block),
            **dict.fromkeys(("trowd", "trleft", "trwWidthB", "cellx", "clvmrg"), self._set_layout),
            **dict.fromkeys(("ffres", "ffdefres", "chftn", "ftnalt", "ftnstart", "aftnstart"), self._set_value),
            **dict.fromkeys(SIGNS, lambda word, _: self._write(SIGNS[word])),
            "u": self._unicode,
            "{": self._open,
            "}": self._close,
        }

    def lines(self) -> Iterator[str]:
        """Yields the text: headers and the body, then notes and footers."""
        start = ""  # `{` or `{*` if the next word is the first of its group.
        for word, number, data in self._tokens:
            if word == TEXT:
                self._text(data)
            elif handle := self._words.get(word):
                handle(word, number)
            elif self._group.equation is not None and word.startswith("m") and word not in SKIPPED and start:
                self._group.equation = SubElement(self._group.equation, word[1:])
            elif start and (word in SKIPPED or (start == "{*" and word not in OPTIONAL_BUT_READ)):
                self._tokens.skip_group()
            start = "{" if word == "{" else "{*" if start and word == "*" else ""
            if self._body.lines:
                yield from map(_finished, self._body.lines)
                self._body.lines.clear()
        yield from map(_finished, self._last_lines())

    def _last_lines(self) -> list[str]:
        cut = ["[The file ends early, so text may be missing. Ask for it to be sent again.]"] if self._outer else []
        while self._outer:
            self._close()
        footers = [line for line, kind in self._margins.items() if kind == "footer"]
        return [*self._body.finish(), *cut, *self._notes, *footers]

    def _open(self, *_: object) -> None:
        if len(self._outer) >= MAX_DEPTH:
            raise ToolError(f"The file's groups are nested over {MAX_DEPTH:,} deep. Ask for it as docx or PDF.")
        self._outer.append(self._group)
        self._group = _Group(**vars(self._group))
        self._group.opened = ""

    def _close(self, *_: object) -> None:
        if not self._outer:
            return
        inner, self._group = self._group, self._outer.pop()
        if inner.opened in self._endings:
            self._endings[inner.opened](inner.opened, inner)
        elif inner.opened == "field":
            self._write(inner.current_field.text(), inner.look._replace(link=""))
            self._group.current_field.has_result |= inner.current_field.has_result
        elif inner.opened == "shp":
            description = self._values.pop("wzDescription", "")
            self._insert(_picture(description) if self._values.pop("pib", None) is not None else "")
            self._insert(marks.labelled("watermark or WordArt", self._values.pop("gtextUNICODE", "")))

    def _text(self, data: bytes) -> None:
        group = self._group
        if group.destination == "fonttbl":
            self._fonts.add_to_name(group.font, data)
        elif group.destination == "fldinst" and data.isascii():  # A SYMBOL field's own words may be in that font.
            self._write(data.decode("ascii"))
        elif group.destination != "pict":
            self._write(self._fonts.decode(data, group.font, group.associated_fonts.get(group.text_kind)))

    def _unicode(self, _: str, number: int | None) -> None:
        if self._group.destination != "fonttbl":
            self._write(self._fonts.character(number or 0, self._group.font).replace("\u2028", "\n"))
        self._tokens.to_skip = self._group.fallback_length

    def _write(self, text: str, look: Look | None = None) -> None:
        group = self._group
        if group.equation is not None:
            SubElement(group.equation, "t").text = group.equation.attrib["val"] = text
        elif text:
            group.story.spans.append((look or group.look, text))
            if group.destination == "fldrslt" and text.strip():
                group.current_field.has_result = True

    def _insert(self, mark: str) -> None:
        self._write(mark, self._group.look._replace(script=""))

    def _start_story(self, word: str, _: int | None) -> None:
        group = self._group
        if group.equation is not None and word == "moMath":
            group.equation = SubElement(group.equation, "oMath")
            return
        group.equation = Element(word[1:]) if word.startswith("moMath") else None
        group.story, group.table_depth, group.is_list_item = Story(), 0, False
        group.switches, group.look = frozenset(), spans.PLAIN
        group.opened = group.destination = word

    def _start_destination(self, word: str, _: int | None) -> None:
        group = self._group
        if word == "ud" and len(self._outer) > 1:  # The Unicode form of the text before it, which is left out.
            group.story, group.destination = self._outer[-2].story, self._outer[-2].destination
            return
        group.opened = word
        if word == "field":
            group.current_field = Field()
        elif word != "shp":
            group.destination = word
        if word == "fldrslt":
            group.look = group.look._replace(link=group.current_field.link() or group.look.link)

    def _set_look(self, word: str, number: int | None) -> None:
        group, script = self._group, self._group.look.script
        if word == "plain":
            group.switches, group.font, group.associated_fonts, group.text_kind, script = frozenset(), None, {}, "", ""
        elif word in LABELS:
            group.switches = group.switches - {word} if number == 0 else group.switches | {word}
        elif word in SCRIPTS:
            script = "" if number == 0 else SCRIPTS[word]
        elif not group.switches & SCRIPTS.keys():
            script = spans.script_of((6 if number is None else number) * (1 if word == "up" else -1))
        if word in SCRIPTS:
            group.switches = (group.switches - SCRIPTS.keys()) | ({word} if script else set())
        labels = dict.fromkeys(label for name, label in LABELS.items() if name in group.switches)
        group.look = Look(tuple(labels), group.look.link, script)

    def _set_font(self, word: str, number: int | None) -> None:
        group = self._group
        if word == "uc":
            group.fallback_length = max(number or 0, 0)
        elif word not in ("f", "af"):
            group.text_kind = word
        elif group.text_kind in ("dbch", "rtlch"):
            group.associated_fonts = group.associated_fonts | {group.text_kind: number or 0}
        if word == "f":
            group.font = number

    def _set_paragraph(self, word: str, number: int | None) -> None:
        group = self._group
        if word == "pard":
            group.table_depth, group.list_depth, group.is_list_item = 0, 0, False
        elif word == "intbl":
            group.table_depth = max(group.table_depth, 1)
        elif word == "itap":
            group.table_depth = number or 0
        elif word == "ilvl":
            group.list_depth = min(number or 0, 8)
        else:
            group.is_list_item = bool(number)

    def _end_block(self, word: str, _: int | None) -> None:
        group, story = self._group, self._group.story
        depth = max(group.table_depth, 2) if word.startswith("nest") else 1
        if word.endswith("row"):
            story.end_row(depth, self._layouts[word == "nestrow"])
            return
        if story.label or group.is_list_item:
            story.label = "  " * group.list_depth + (story.label or "- ")
        if word.endswith("cell"):
            story.end_cell(depth)
            return
        if "deleted" in group.look.labels and any("deleted" not in look.labels for look, _ in story.spans):
            story.spans.append((Look(("deleted",)), "¶"))
        story.end_paragraph(group.table_depth)

    def _set_layout(self, word: str, number: int | None) -> None:
        is_nested = self._group.destination == "nesttableprops"
        if word == "trowd":
            self._layouts[is_nested] = RowLayout()
        else:
            self._layouts[is_nested].set(word, number or 0)

    def _set_value(self, word: str, number: int | None) -> None:
        if word.endswith("start"):
            self._note_counts["footnote" if word == "ftnstart" else "endnote"] = (number or 1) - 1
        elif word.startswith("ff"):
            if word == "ffres" and number != UNSET:
                self._values[word] = ""
                self._group.current_field.chosen = number or 0
            elif "ffres" not in self._values:
                current = self._group.current_field
                current.chosen = (number if word == "ffdefres" else current.chosen) or 0
        else:
            self._values[word] = ""

    def _end_note(self, _: str, inner: _Group) -> None:
        kind = "footnote" if self._values.pop("ftnalt", None) is None else "endnote"
        text = " ".join(inner.story.finish()).strip()
        if self._values.pop("chftn", None) is None:  # It has a sign of its own, which is in the text.
            self._insert(marks.labelled(kind, text))
            return
        self._note_counts[kind] += 1
        reference = f"[{kind} {format_number(self._note_counts[kind], 'lowerRoman' if kind == 'endnote' else '')}]"
        self._insert(reference)
        self._notes.append(f"{reference} {text}")

    def _end_margin(self, word: str, inner: _Group) -> None:
        text, kind = " ".join(inner.story.finish()).strip(), MARGINS[word]
        if text and (line := f"[{kind}] {text}") not in self._margins:
            self._margins[line] = kind
            self._body.lines += [line] if kind == "header" else []

    def _end_list_label(self, _: str, inner: _Group) -> None:
        label = _unmarked(inner.story).strip()
        is_bullet = label == "o" or label.startswith("[symbol") or not any(map(str.isalnum, label))
        self._group.story.label = f"{label} " if label in MEANINGFUL_BULLETS or not is_bullet else "- " if label else ""

    def _end_inset(self, word: str, inner: _Group) -> None:
        text = " / ".join(inner.story.finish()).strip()
        if word == "annotation":
            author = self._values.pop("atnauthor", "")
            self._write(marks.labelled(f"comment by {author}" if author else "comment", text), spans.PLAIN)
        elif word in ("objclass", "NeXTGraphic"):
            self._insert(f"[embedded {text}, not read]")
        else:
            self._insert(marks.labelled("text box", text))

    def _end_value(self, word: str, inner: _Group) -> None:
        text = _unmarked(inner.story)
        if word == "fldinst":
            inner.current_field.instruction.append(text)
            self._values.pop("ffres", None)
        elif word == "ffl":
            inner.current_field.choices.append(text)
        else:
            self._values[self._values.get("sn", "") if word == "sv" else word] = text.strip()

    def _end_object(self, word: str, inner: _Group) -> None:
        if inner.equation is not None:
            self._insert(_equation_text(inner.equation))
        elif word == "pict" and self._group.destination != "sv":
            self._insert(_picture(self._values.pop("wzDescription", "")))


def _finished(line: str) -> str:
    """Joins the two halves in which a character beyond the first 65,536 is written, and ends the line."""
    return line.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace") + "\n"


def _unmarked(story: Story) -> str:
    return "".join([*story.lines, *(text for _, text in story.spans)])


def _picture(description: str) -> str:
    return marks.labelled("picture", description) or "[picture]"


def _equation_text(element: Element) -> str:
    if element.tag in word_equations.STRUCTURES:
        return word_equations.text(element, _equation_text)
    return (element.text or "") + "".join(_equation_text(child) for child in element if not child.tag.endswith("Pr"))
