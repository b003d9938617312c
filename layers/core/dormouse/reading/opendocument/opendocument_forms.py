"""Shows the values of an OpenDocument file's form controls and form fields."""

from xml.etree.ElementTree import Element

from dormouse.reading import marks

UNREAD = ("form:password", "form:hidden", "form:image-frame", "form:grid")


def control_text(control: Element) -> str:
    """Returns a control as it stands now. An attribute without `current` gives only the value that a reset restores."""
    label = control.get("form:label", "")
    if control.tag == "form:checkbox":
        state = control.get("form:current-state", "unchecked")
        return f"{'[?]' if state == 'unknown' else marks.checkbox(state == 'checked')} {label}".strip()
    if control.tag == "form:radio":
        return f"{marks.checkbox(control.get('form:current-selected') == 'true')} {label}".strip()
    if label or control.tag in UNREAD:
        return label
    options = control.findall("form:option")
    chosen = [each for each in options if each.get("form:current-selected") == "true"]
    chosen = chosen or [each for each in options if each.get("form:selected") == "true"]
    typed = " / ".join("".join(paragraph.itertext()) for paragraph in control.findall("text:p"))
    value = ", ".join(each.get("form:label") or each.text or "" for each in chosen) or typed
    return _field(value or control.get("form:current-value", control.get("form:value", "")))


def field_text(field: Element) -> str:
    """Returns the value of a checkbox or a drop-down list that came from Word. Other fields hold their own text."""
    settings = [(each.get("field:name"), each.get("field:value", "")) for each in field]
    kind = field.get("field:type", "")
    if kind.endswith("FORMCHECKBOX"):
        return marks.checkbox(("Checkbox_Checked", "true") in settings)
    if kind.endswith("FORMDROPDOWN"):
        entries = [value for name, value in settings if name == "Dropdown_ListEntry"]
        index = dict(settings).get("Dropdown_Selected")
        return _field(next((entry for at, entry in enumerate(entries) if str(at) == index), ""))
    return ""


def _field(value: str) -> str:
    return marks.labelled("field", value) if value.strip() else "[empty field]"
