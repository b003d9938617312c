"""Fills a form's fields, in a copy of the file."""

import io
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from pypdf import PdfWriter
from pypdf.generic import ArrayObject, BooleanObject, NameObject, NumberObject, TextStringObject

from dormouse.credentials.redaction import redact
from dormouse.reading.pdf.pdf_fields import PASSWORD, entry
from dormouse.reading.tables.cells import text_of
from dormouse.text import shorten, well_formed
from dormouse.tools.wire import ToolError, ToolResult
from dormouse_tools.documents import file_results, fonts
from dormouse_tools.documents.pdf import appearances, fields, labels, listing, opening
from dormouse_tools.documents.pdf.fields import Field

MAX_CHARS = 10_000
MAX_PROBLEMS = 10
TICKED, UNTICKED = {"true", "yes", "on", "x", "1", "checked", "ticked"}, {"", "false", "no", "off", "0", "unchecked"}

Given = str | bool | int | float | list[str] | None


def fill(files: Sequence[bytes], values: dict[str, Given], name: str) -> ToolResult:
    """Returns the filled copy. If any value is refused, all the refusals are named and no file is made."""
    opened = opening.open_pdf(files[0])
    with opening.as_damage():
        form = _Form(opened)
        problems = []
        for key, value in values.items():
            try:
                form.set(form.field(key), value)
            except ToolError as error:
                problems.append(f"{shorten(key, 100)}: {error}")
        if problems:
            raise ToolError(redact("\n".join(["Nothing was filled.", *problems[:MAX_PROBLEMS]])))
        data = form.finish()
    text = " ".join(filter(None, (f"Fields filled: {len(values)}.", *form.notes, *opened.notes)))
    return ToolResult(text=redact(text), made=(file_results.made(name, data),))


class _Form:
    """A copy of a form, while it is being filled."""

    def __init__(self, opened: opening.OpenPdf) -> None:
        self._writer = PdfWriter(clone_from=opened.reader)
        self._fields = {field.name: field for field in fields.of(self._writer.pages, self._writer.root_object)}
        labels.add(self._fields.values(), opened.document)
        self._settings = entry(self._writer.root_object, "/AcroForm")
        self._shown: dict[str, str] = {}
        """The text to draw, by the name of its field."""
        self.notes: list[str] = []

    def field(self, key: str) -> Field:
        """Returns the field with this name, or else the only one that has it as its name's end or as its label."""
        found = [self._fields[key]] if key in self._fields else []
        wanted = key.strip().rstrip(":").casefold()
        for spellings in (_endings, _labels):
            found = found or [field for field in self._fields.values() if wanted and wanted in spellings(field)]
        if len(found) > 1:
            raise ToolError(f"several fields fit. Give the name of one: {', '.join(each.name for each in found[:5])}.")
        if not found:
            near = get_close_matches(key[:100], self._fields, 3)
            raise ToolError(
                "there is no such field. "
                + (f"Did you mean {' or '.join(near)}?" if near else "pdf_fields lists them.")
            )
        if found[0].has(fields.READ_ONLY) or found[0].kind == "signature":
            raise ToolError(
                "it is a signature, which only the person can make."
                if found[0].kind == "signature"
                else "it is read-only."
            )
        return found[0]

    def set(self, field: Field, value: Given) -> None:
        texts = value if isinstance(value, list) else [] if value is None else [text_of(value)]
        texts = [well_formed(text).replace("\r\n", "\n").replace("\r", "\n") for text in texts]
        if len(texts) > 1 and not (field.kind == "choice" and field.has(fields.MULTIPLE)):
            raise ToolError("it takes one value, not a list.")
        if field.kind == "choice":
            self._choose(field, list(filter(None, texts)))
        elif field.kind != "text":
            self._tick(field, "".join(texts))
        elif isinstance(value, bool):
            raise ToolError("it takes text, not true or false.")
        else:
            self._type(field, "".join(texts))

    def _type(self, field: Field, text: str) -> None:
        if not field.has(fields.MULTILINE):
            text = text.replace("\n", " ")
        if len(text) > (most := int(field.get("/MaxLen") or MAX_CHARS)):
            raise ToolError(f"it takes {most:,} characters at most, and this has {len(text):,}.")
        _store(field, TextStringObject(text))
        self._shown[field.name] = "•" * len(text) if field.has(PASSWORD) else text

    def _choose(self, field: Field, texts: list[str]) -> None:
        options = field.options
        indexes = [_index_of(text, options) for text in texts]
        if None in indexes and not field.has(fields.EDITABLE):
            raise ToolError(f"give one of {listing.options_of(field)}.")
        chosen = [(text, text) if at is None else options[at] for text, at in zip(texts, indexes, strict=True)]
        stored = [TextStringObject(value) for value, _ in chosen]
        _store(field, ArrayObject(stored) if len(stored) > 1 else stored[0] if stored else TextStringObject(""))
        if not field.has(fields.COMBO):
            field.widgets[0].holder[NameObject("/I")] = ArrayObject(map(NumberObject, sorted({*indexes} - {None})))  # type: ignore[type-var]
        self._shown[field.name] = "\n".join(shown for _, shown in chosen)

    def _tick(self, field: Field, text: str) -> None:
        options, word = field.options, text.strip().removeprefix("/").casefold()
        index = _index_of(text.removeprefix("/"), options) if text else None
        if field.kind == "checkbox" or len(options) == 1:
            index = None if word == "false" else 0 if word in TICKED else index
        elif index is None and word in ("true", "false"):
            index = _index_of("yes" if word == "true" else "no", options)
        if index is None and word not in (UNTICKED if field.kind == "checkbox" else ("", "off", "false")):
            raise ToolError(
                "give true or false." if field.kind == "checkbox" else f"give one of {listing.options_of(field)}."
            )
        for widget, (state, _) in zip(field.widgets, options, strict=True):
            if not widget.on_state:
                appearances.add_tick(self._writer, widget, "Yes" if field.kind == "checkbox" else state)
        state = "/Off" if index is None else field.widgets[index].on_state
        _store(field, NameObject(state))
        for widget in field.widgets:
            widget.annotation[NameObject("/AS")] = NameObject(state if widget.on_state == state else "/Off")

    def finish(self) -> bytes:
        """Draws the values, so that no viewer needs to, and returns the file."""
        if getattr(entry(self._settings, "/NeedAppearances"), "value", False):
            self._keep_earlier_values()
        shown = [(self._fields[name], text) for name, text in self._shown.items()]
        self.notes.append(fonts.remark_on(appearances.draw(self._writer, shown, self._settings)))
        if self._settings is not None:
            # A viewer would draw the values again in a font that lacks their letters, or prefer the XFA form's own.
            self._settings[NameObject("/NeedAppearances")] = BooleanObject(False)
            self._settings.pop("/XFA", None)
            if entry(self._settings, "/CO"):
                self.notes.append("Fields that the form calculates were not updated.")
        self._writer.root_object.pop("/Perms", None)  # Adobe's Reader refuses a changed file that claims its rights.
        if empty := [each.name for each in self._fields.values() if each.has(fields.REQUIRED) and not each.values]:
            self.notes.append(f"Required, and still empty: {shorten(', '.join(empty), 1000)}.")
        file = io.BytesIO()
        self._writer.write(file)
        return file.getvalue()

    def _keep_earlier_values(self) -> None:
        """Draws the values that the form had left for the viewer to draw."""
        for field in self._fields.values():
            if field.name in self._shown or field.kind == "signature" or field.has(PASSWORD):
                continue
            if field.kind == "checkbox":
                self._tick(field, text_of(bool(field.values)))
            elif field.kind == "radio":
                self._tick(field, next((state for state, _ in field.options if state in field.values), ""))
            else:
                stored = field.get("/V")
                shown = dict(field.options) if field.kind == "choice" else {}
                texts = [str(stored)] if isinstance(stored, str) and field.kind == "text" else field.values
                self._shown[field.name] = "\n".join(shown.get(text, text) for text in texts).replace("\r", "\n")


def _store(field: Field, value: Any) -> None:
    for widget in field.widgets:
        for key in ("/V", "/RV", "/I"):
            widget.annotation.pop(key, None)
            widget.holder.pop(key, None)
    for widget in field.widgets:
        widget.holder[NameObject("/V")] = value


def _index_of(text: str, options: list[tuple[str, str]]) -> int | None:
    """Returns the option with this stored value or these shown words."""
    for fold in (str, lambda each: each.strip().casefold()):
        for side in (0, 1):
            for index, option in enumerate(options):
                if fold(option[side]) == fold(text):
                    return index
    return None


def _endings(field: Field) -> set[str]:
    parts = field.name.casefold().split(".")
    return {".".join(parts[start:]) for start in range(len(parts))} | {parts[-1].removesuffix("[0]")}


def _labels(field: Field) -> set[str]:
    printed = field.question if field.kind == "radio" else field.widgets[0].label
    return {field.tooltip.rstrip(":").casefold(), printed.casefold()}
