"""Describes the fields of a PDF's form, from pypdf's dictionaries."""

from typing import Any

from defusedxml import ElementTree
from pypdf import PdfReader
from pypdf.generic import NullObject, StreamObject, create_string_object

from dormouse.reading import marks

PASSWORD, RADIO, PUSH_BUTTON = 1 << 13, 1 << 15, 1 << 16
MAX_PARENTS = 32
MAX_LABEL = 100
XFA_DATA = "{http://www.xfa.org/schema/xfa-data/1.0/}data"


def entry(dictionary: Any, *keys: str) -> Any:
    """Returns the value at this path of keys, or None."""
    for key in keys:
        dictionary = dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None
    return None if isinstance(dictionary, NullObject) else dictionary


def string(value: Any) -> str:
    """Returns a PDF's string, name or text stream on one line."""
    if isinstance(value, StreamObject):
        value = create_string_object(value.get_data())
    if isinstance(value, bytes):
        return "[text in an unknown encoding]" if value else ""
    lines = str("" if value is None else value).replace("\0", "").strip().splitlines()
    return " / ".join(line.strip() for line in lines if line.strip())


def describe(widget: Any) -> str:
    """Returns a field's label and value, or nothing for a button that holds no value."""
    kind, flags, value = (inherited(widget, key) for key in ("/FT", "/Ff", "/V"))
    label = string(inherited(widget, "/TU")) or string(inherited(widget, "/T"))
    if len(label) > (most := MAX_LABEL if value or kind == "/Btn" else MAX_LABEL // 2):
        label = f"{label[: most // 2]}…{label[-most // 2 :]}"
    if kind == "/Btn":
        return "" if (flags or 0) & PUSH_BUTTON else _checkbox(widget, label, value)
    if kind == "/Sig":
        return marks.labelled(f"Field {label}", _signature(value))
    values = [string(item.get_object()) for item in value] if isinstance(value, list) else [string(value)]
    shown = dict(options_of(widget)) if kind == "/Ch" else {}
    text = "; ".join(shown.get(item, item) for item in values)
    if text and (flags or 0) & PASSWORD:
        text = "a password, not shown"
    return marks.labelled(f"Field {label}", text) or f"[Empty field {label}]"


def inherited(widget: Any, key: str) -> Any:
    """Returns a widget's own value at this key, or that of its nearest parent with one."""
    for _ in range(MAX_PARENTS):
        if (value := entry(widget, key)) is not None or widget is None:
            return value
        widget = entry(widget, "/Parent")
    return None


def options_of(widget: Any) -> list[tuple[str, str]]:
    """Returns each choice's stored value, and the text that is shown for it."""
    options = [option.get_object() for option in inherited(widget, "/Opt") or []]
    pairs = [option if isinstance(option, list) else [option] for option in options]
    return [(string(pair[0].get_object()), string(pair[-1].get_object())) for pair in pairs if pair]


def _checkbox(widget: Any, label: str, value: Any) -> str:
    looks = entry(widget, "/AP", "/N")
    states = [] if isinstance(looks, StreamObject) else [state for state in looks or [] if state != "/Off"]
    own = string(states[0]).removeprefix("/") if states else ""
    # A viewer draws the state in /AS. Programs that fill forms often set only the value.
    drawn, chosen = (string(state).removeprefix("/") for state in (entry(widget, "/AS"), value))
    is_ticked = drawn not in ("", "Off") or (chosen == own if own else not drawn and chosen not in ("", "Off"))
    own = {str(index): shown for index, (_, shown) in enumerate(options_of(widget))}.get(own, own)
    is_one_of_several = (inherited(widget, "/Ff") or 0) & RADIO or entry(widget, "/T") is None
    name = f"{label} ({own})" if own and not own.isdigit() and is_one_of_several else label
    return marks.labelled(f"Field {name}", marks.checkbox(is_ticked))


def _signature(value: Any) -> str:
    if not isinstance(value, dict):
        return "not signed"
    name, time, reason = (string(entry(value, key)) for key in ("/Name", "/M", "/Reason"))
    day = time.removeprefix("D:")[:8]
    parts = [f"signed by {name}" if name else "signed", day and f"{day[:4]}-{day[4:6]}-{day[6:]}", reason]
    return ", ".join(part for part in [*parts, "signature not checked"] if part)


def xfa_values(reader: PdfReader) -> list[str]:
    """Returns the filled fields of a form that is kept as XML."""
    packets = entry(reader.root_object, "/AcroForm", "/XFA")
    if isinstance(packets, list):
        packets = dict(zip(packets[::2], packets[1::2], strict=False)).get("datasets")
    if packets is None:
        return []
    root = ElementTree.fromstring(packets.get_object().get_data())
    return [
        marks.labelled(f"Field {element.tag.rpartition('}')[2]}", string(element.text))
        for data in root.iter(XFA_DATA)
        for element in data.iter()
        if string(element.text)
    ]
