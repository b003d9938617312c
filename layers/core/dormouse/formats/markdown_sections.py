"""Finds the sections of a Markdown text, by the anchors that GitHub gives their headings."""

import re

HEADING_OR_CODE = re.compile(r"^ *```.*?^ *```|^(#{1,6}) ([^\n]+)", re.MULTILINE | re.DOTALL)


def spans(text: str) -> dict[str, tuple[int, int]]:
    """Returns where each section starts and ends, with its subsections, by its anchor."""
    headings = [found for found in HEADING_OR_CODE.finditer(text) if found[1]]
    sections: dict[str, tuple[int, int]] = {}
    for place, heading in enumerate(headings):
        ends = (later.start() for later in headings[place + 1 :] if len(later[1]) <= len(heading[1]))
        sections.setdefault(anchor(heading[2]), (heading.start(), next(ends, len(text))))
    return sections


def anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")
