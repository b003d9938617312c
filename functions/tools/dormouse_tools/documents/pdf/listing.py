"""Describes a form's fields for the model."""

import json
from collections.abc import Sequence
from itertools import groupby

from dormouse.credentials.redaction import redact
from dormouse.reading import paging
from dormouse.reading.pdf.pdf_fields import PASSWORD
from dormouse.text import shorten
from dormouse.tools.wire import ToolResult
from dormouse_tools.documents.pdf import fields, labels, opening
from dormouse_tools.documents.pdf.fields import Field

MAX_LABEL, MAX_VALUE = 160, 300
MAX_OPTIONS = 60
HEADING = "Each line has the name, the kind, the label, and any options and value. A label in “” is the nearest text."


def describe(files: Sequence[bytes], pages: str) -> ToolResult:
    opened = opening.open_pdf(files[0])
    numbers = paging.parse_ranges(pages, len(opened.document), "page")
    with opening.as_damage():
        found = fields.of(opened.reader.pages, opened.reader.root_object)
        chosen = [field for field in found if field.widgets[0].page in numbers]
        labels.add(chosen, opened.document)
        lines = [f"[Fields: {len(found)}. {HEADING}]"]
        for page, group in groupby(chosen, lambda field: field.widgets[0].page):
            lines += [f"[Page {page}]", *map(_line, group)]
    return ToolResult(text=redact("\n".join(lines)))


def options_of(field: Field) -> str:
    """Returns the options of a choice or a group of buttons, each with its label if that differs."""
    options = list(dict.fromkeys(field.options))
    texts = [
        _quoted(value) + (f" ({shorten(shown, 80)})" if shown not in ("", value) else "") for value, shown in options
    ]
    more = f" and {len(texts) - MAX_OPTIONS} more" if len(texts) > MAX_OPTIONS else ""
    return ", ".join(texts[:MAX_OPTIONS]) + more


def _line(field: Field) -> str:
    printed = field.question if field.kind == "radio" else field.widgets[0].label
    label = [shorten(field.tooltip, MAX_LABEL)] if field.tooltip not in ("", field.name) else []
    if printed and printed.lower() not in " ".join(label).lower():
        label.append(f"“{shorten(printed, MAX_LABEL)}”")
    parts = [field.name, ", ".join(_facts(field)), " ".join(label) or "no label"]
    if field.kind in ("radio", "choice"):
        parts.append(f"options: {options_of(field)}")
    if field.values and field.kind in ("checkbox", "signature"):
        parts.append("ticked" if field.kind == "checkbox" else "signed")
    elif field.values and not field.has(PASSWORD):
        parts.append("value: " + ", ".join(_quoted(shorten(redact(value), MAX_VALUE)) for value in field.values))
    return " | ".join(parts)


def _facts(field: Field) -> list[str]:
    facts = {
        field.kind: True,
        "several lines": field.kind == "text" and field.has(fields.MULTILINE),
        f"up to {field.get('/MaxLen')} characters": bool(field.get("/MaxLen")),
        "one or several": field.kind == "choice" and field.has(fields.MULTIPLE),
        "or any text": field.kind == "choice" and field.has(fields.EDITABLE),
        "required": field.has(fields.REQUIRED),
        "read-only": field.has(fields.READ_ONLY),
    }
    return [fact for fact, holds in facts.items() if holds]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
