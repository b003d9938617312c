"""Makes the shipped skill `manual` from the docs: `questions.md` is its index, and the users' pages are its files."""

import re
from collections.abc import Mapping
from pathlib import Path

from dormouse.formats import markdown_sections
from dormouse.library.prompt_content import MANUAL, SKILL_FILE

FOLDER = f"layers/core/dormouse/library/shipped/{MANUAL}"
INDEX = "questions.md"
OVERVIEW = "overview.md"
"""The README's name in the manual."""
LEFT_OUT_PAGES = ("architecture.md", "benchmarks.md", "development.md", "tools.md")
"""The pages for developers, and the list of tools, which the model has already."""
LEFT_OUT_SECTIONS = {
    OVERVIEW: ("more-docs",),
    "adding-a-tool.md": ("to-contribute-it", "reference"),
    "safety.md": ("roles",),
    "speech.md": ("in-tests",),
}
CORRECT_THE_LIST = "Correct LEFT_OUT_SECTIONS in cli/dormouse_cli/generate/manual.py."
HEAD = f"""\
---
name: {MANUAL}
description: For any question on your own features, limits or setup.
---
<!-- `dormouse gen` writes this folder from the docs. -->
Answer from the table and from "Now" below it, which is the live state. For more, pass a link's target to skill_read
as `file`, such as `mcp.md#presets`; the person cannot open these links. Give the exact command, which only they can
send. One marked * is the owner's. Promise nothing that is not written here.
"""
LINK_OR_CODE = re.compile(r"^ *```.*?^ *```|`[^`\n]*`|\[([^\]]+)\]\(([^)\s]+)\)", re.MULTILINE | re.DOTALL)
NOT_TEXT = re.compile(r"^<!--.*?-->\n|^<p>.*?</p>\n\n(?:\*[^\n]*\*\n\n)?", re.MULTILINE | re.DOTALL)


class MissingSectionError(Exception):
    """A section that is to be left out of the manual is not in the docs."""


def render(root: Path, generated: Mapping[Path, str]) -> dict[Path, str]:
    """Returns the text of each of the manual's files, or nothing where the docs are absent, as in an installed package.

    `generated` holds the new text of the pages that are generated themselves.
    """
    if not (root / "docs" / INDEX).exists():
        return {}
    sources = {path.name: path for path in sorted(root.glob("docs/*.md")) if path.name not in LEFT_OUT_PAGES}
    sources[OVERVIEW] = root / "README.md"
    if gone := sorted(LEFT_OUT_SECTIONS.keys() - sources.keys()):
        raise MissingSectionError(f"There is no page {gone[0]}. {CORRECT_THE_LIST}")
    pages = {name: _for_users(name, generated.get(path) or path.read_text("utf-8")) for name, path in sources.items()}
    index = pages.pop(INDEX)
    table = _with_own_links(index[index.index("\n| ") :], INDEX, pages)
    others = [
        f"[{text.partition(chr(10))[0].lstrip('# ')}]({name})" for name, text in pages.items() if name not in table
    ]
    files = {name: _with_own_links(text, name, pages) for name, text in pages.items()}
    files[SKILL_FILE] = HEAD + table + (f"\nAlso: {', '.join(others)}.\n" if others else "")
    return {root / FOLDER / name: text for name, text in files.items()}


def leftovers(root: Path) -> list[Path]:
    """Returns the manual's files whose page is gone."""
    wanted = render(root, {})
    return [path for path in sorted((root / FOLDER).glob("*")) if wanted and path not in wanted]


def _for_users(name: str, text: str) -> str:
    for anchor in LEFT_OUT_SECTIONS.get(name, ()):
        if anchor not in (sections := markdown_sections.spans(text)):
            page = "README.md" if name == OVERVIEW else f"docs/{name}"
            raise MissingSectionError(f"{page} has no heading with the anchor #{anchor}. {CORRECT_THE_LIST}")
        start, end = sections[anchor]
        text = text[:start] + text[end:]
    return NOT_TEXT.sub("", text).rstrip() + "\n"


def _with_own_links(text: str, name: str, pages: Mapping[str, str]) -> str:
    """Returns a page with each link as a `file` that skill_read takes, or as plain text if it leads elsewhere."""

    def rewrite(found: re.Match[str]) -> str:
        if not found[1] or "://" in found[2]:
            return found[0]
        path, mark, anchor = found[2].partition("#")
        page = OVERVIEW if path == "../README.md" else path.removeprefix("docs/") or name
        is_there = page in pages and (not anchor or anchor in markdown_sections.spans(pages[page]))
        return f"[{found[1]}]({page}{mark}{anchor})" if is_there else found[1]

    return LINK_OR_CODE.sub(rewrite, text)
