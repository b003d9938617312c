"""Reads a vCard file: one contact, or a whole address book."""

import re
from collections.abc import Iterator
from io import StringIO
from typing import Any

from vobject.base import VObjectError, getLogicalLines, textLineToContentLine
from vobject.icalendar import stringToTextValues

from dormouse.reading import paging
from dormouse.reading.conversion import WholeSource
from dormouse.reading.organizer import content_lines

LABELS = {"TEL": "Phone", "ADR": "Address", "BDAY": "Birthday", "ORG": "Organization", "X-ABDATE": "Date"}
IGNORED = re.compile(r"VERSION|PRODID|REV|UID|FN|N|X-AB(?:LABEL|ADR|UID|SHOWAS)|X-(?:IMAGE|SHARED-PHOTO|ADDRESSING).*")
"""What only programs need. The name is in the contact's first line."""
FILES = ("PHOTO", "LOGO", "SOUND", "KEY")
# Apple writes a date with no year as one in 1604.
DATE_WITHOUT_YEAR = re.compile(r"(?:--|1604-?)(\d\d)-?(\d\d)")
USUAL_TYPES = ("internet", "voice")
NAME_PARTS = ("family", "given", "middle", "prefix", "suffix")


def source(data: bytes, pages: str) -> WholeSource:
    paging.refuse_pages(pages, "a contacts file")
    cards = list(content_lines.entries(content_lines.text_of(data), "VCARD"))
    return WholeSource(f"[Contacts: {len(cards):,}]", map(_contact, cards))


def _contact(card: str) -> str:
    try:
        fields = [textLineToContentLine(line) for line, _ in getLogicalLines(StringIO(card))]
    except (VObjectError, UnicodeError, LookupError, TypeError):
        return content_lines.as_written(card)
    if fields[-1].name != "END":
        return content_lines.as_written(card)
    if any(field.name == "VERSION" and field.value.strip() == "2.1" for field in fields):
        for field in fields:  # That version escapes only a semicolon.
            field.value = re.sub(r"\\(?!;)", r"\\\\", field.value)
    return "\n" + "\n".join(_lines(fields[1:-1])) + "\n"


def _lines(fields: list[Any]) -> Iterator[str]:
    values = {field.name: field.value for field in reversed(fields)}
    yield f"[Contact] {_unescaped(values.get('FN', ''))}".rstrip()
    parts = zip(NAME_PARTS, _parts(values.get("N", "")), strict=False)
    if name := "; ".join(f"{label} {part}" for label, part in parts if part):
        yield f"Name: {name}"
    # Apple and Google put a field's label in a second field of the same group.
    labels = {field.group: field.value for field in fields if field.name == "X-ABLABEL" and field.group}
    for field in fields:
        if not IGNORED.fullmatch(field.name) and (text := _value(field).strip()):
            yield f"{_label(field, labels.get(field.group, ''))}: " + re.sub(r"\r?\n", "\n  ", text)


def _label(field: Any, own_label: str) -> str:
    name = LABELS.get(field.name) or field.name.removeprefix("X-").replace("-", " ").capitalize()
    types = [*field.params.get("TYPE", []), *field.singletonparams, *field.params.get("X-SERVICE-TYPE", [])]
    if field.params.get("PREF") == ["1"]:
        types.append("pref")
    shown = [each.lower() for each in types if each.lower() not in USUAL_TYPES and field.name not in FILES]
    if own_label:
        shown.insert(0, _unescaped(own_label).removeprefix("_$!<").removesuffix(">!$_"))
    return f"{name} ({', '.join(shown)})" if shown else name


def _value(field: Any) -> str:
    if field.name in FILES and not field.value.startswith("http"):
        return "[not read]"
    if field.name in ("ADR", "ORG", "X-ANDROID-CUSTOM"):
        return ", ".join(filter(None, _parts(field.value))) or _unescaped(",".join(field.params.get("LABEL", [])))
    if field.name in ("BDAY", "ANNIVERSARY", "X-ABDATE") and (day := DATE_WITHOUT_YEAR.match(field.value)):
        return f"month {day[1]}, day {day[2]}, year not known"
    return _unescaped(field.value.replace("\\://", "://"))  # Google escapes a link's colon.


def _parts(value: str) -> list[str]:
    return [_unescaped(part).strip() for part in stringToTextValues(value, listSeparator=";", charList=";")]


def _unescaped(value: str) -> str:
    return str(stringToTextValues(value, listSeparator=None)[0])
