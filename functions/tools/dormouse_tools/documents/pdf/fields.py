"""Finds a form's fields through the widgets that its pages show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pypdf.generic import StreamObject

from dormouse.reading.pdf import pdf_fields
from dormouse.reading.pdf.pdf_content import Box
from dormouse.reading.pdf.pdf_fields import MAX_PARENTS, PUSH_BUTTON, RADIO, entry, inherited, string
from dormouse.tools.wire import ToolError
from dormouse_tools.documents.pdf.opening import XFA

MAX_WIDGETS = 5000
READ_ONLY, REQUIRED, MULTILINE = 1, 1 << 1, 1 << 12
COMBO, EDITABLE, MULTIPLE, COMB = 1 << 17, 1 << 18, 1 << 21, 1 << 24
Kind = Literal["text", "checkbox", "radio", "choice", "signature"]


@dataclass
class Widget:
    """The place where a field shows on a page."""

    annotation: Any
    page: int
    label: str = ""
    """The words that are printed beside it."""

    @property
    def box(self) -> Box:
        x1, y1, x2, y2 = (float(each.get_object()) for each in entry(self.annotation, "/Rect") or ())
        return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))

    @property
    def holder(self) -> Any:
        """The dictionary that has the field's name and value."""
        node = self.annotation
        for _ in range(MAX_PARENTS):
            if entry(node, "/T") is not None or entry(node, "/Parent") is None:
                break
            node = entry(node, "/Parent")
        return node

    @property
    def on_state(self) -> str:
        """The name of a button's state when it is ticked, or "" if it has no appearance for that."""
        looks = entry(self.annotation, "/AP", "/N")
        states = () if isinstance(looks, StreamObject) else looks or ()
        return next((str(state) for state in states if state != "/Off"), "")


@dataclass
class Field:
    """A field of a form. It may show in several places, as a group of radio buttons does."""

    name: str
    widgets: list[Widget] = field(default_factory=list)
    question: str = ""
    """The words that are printed before a group of buttons."""

    def get(self, key: str) -> Any:
        return inherited(self.widgets[0].annotation, key)

    def has(self, flag: int) -> bool:
        return bool(int(self.get("/Ff") or 0) & flag)

    @property
    def kind(self) -> Kind:
        if self.get("/FT") != "/Btn":
            return "choice" if self.get("/FT") == "/Ch" else "signature" if self.get("/FT") == "/Sig" else "text"
        is_group = self.has(RADIO) or len({widget.on_state for widget in self.widgets}) > 1
        return "radio" if is_group else "checkbox"

    @property
    def tooltip(self) -> str:
        return string(self.get("/TU"))

    @property
    def options(self) -> list[tuple[str, str]]:
        """Each option's stored value, and the words that are shown for it."""
        listed = pdf_fields.options_of(self.widgets[0].annotation)
        if self.kind == "choice":
            return listed
        states = [widget.on_state[1:] or str(index) for index, widget in enumerate(self.widgets)]
        named = {str(index): shown for index, (_, shown) in enumerate(listed)}
        return [(state, named.get(state) or each.label) for state, each in zip(states, self.widgets, strict=True)]

    @property
    def values(self) -> list[str]:
        """Its stored value, or several for a list. A button that is off has none."""
        value = self.get("/V")
        texts = [string(each.get_object()) for each in value] if isinstance(value, list) else [string(value)]
        if self.get("/FT") == "/Btn":
            texts = [text.removeprefix("/") for text in texts if text.removeprefix("/") != "Off"]
        return list(filter(None, texts))


def of(pages: Sequence[Any], root: Any) -> list[Field]:
    """Returns the fields in the order of the pages. Raises `ToolError` if there are none."""
    found: dict[str, Field] = {}
    for count, widget in enumerate(_widgets(pages), 1):
        if count > MAX_WIDGETS:
            raise ToolError(f"The form has over {MAX_WIDGETS:,} fields, which is the limit.")
        if name := _name(widget.annotation):
            found.setdefault(name, Field(name)).widgets.append(widget)
    if not found and entry(root, "/AcroForm", "/XFA") is not None:
        raise ToolError(XFA)
    if not found:
        raise ToolError("The PDF has no fields that can be filled: it is made to be printed and written on.")
    return list(found.values())


def _widgets(pages: Sequence[Any]) -> Iterator[Widget]:
    for number, page in enumerate(pages, 1):
        for annotation in (each.get_object() for each in entry(page, "/Annots") or ()):
            kind = inherited(annotation, "/FT") if entry(annotation, "/Subtype") == "/Widget" else None
            is_push_button = kind == "/Btn" and int(inherited(annotation, "/Ff") or 0) & PUSH_BUTTON
            if kind and not is_push_button and len(entry(annotation, "/Rect") or ()) == 4:
                yield Widget(annotation, number)


def _name(node: Any) -> str:
    parts = []
    for _ in range(MAX_PARENTS):
        parts.append(string(entry(node, "/T")))
        if (node := entry(node, "/Parent")) is None:
            break
    return ".".join(filter(None, reversed(parts)))
