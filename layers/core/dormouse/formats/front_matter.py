"""Parses and writes Markdown with YAML front matter, as memories and skills have it. Needs the `text` layer."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

MAX_CHARS = 8000
MAX_DEPTH = 10
BLOCK = re.compile(r"\ufeff?\s*---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE)
FIELD = re.compile(r"^[\w-]+:", re.MULTILINE)
# Text copied from a web page has no-break spaces, which YAML takes for letters.
SPACING = re.compile(r"^[ \xa0]*(?:[\w-]+:[ \xa0]+)?", re.MULTILINE)
# People write `description: Trips: past and planned`, which is not YAML.
BARE_TEXT = re.compile(r"""^(name|description):[ \t]+([^\s"'|>].*?)[ \t\r]*$(?!\n[ \t])""", re.MULTILINE)


class FrontMatterError(ValueError):
    """The front matter is not valid, or is over a limit."""


@dataclass(frozen=True)
class Document:
    """A Markdown file, split into its front matter and its body."""

    fields: dict[str, Any]
    """The front matter. Every scalar is a string: `true` is "true"."""
    body: str

    def line(self, name: str) -> str:
        """Returns a field as one line of text, or "" if it is missing or is no text."""
        value = self.fields.get(name)
        return " ".join(value.split()) if isinstance(value, str) else ""


def parse(text: str) -> Document:
    """Splits a file into front matter and body.

    A file with no front matter, or with two horizontal rules at its top, is all body.
    """
    found = BLOCK.match(text)
    if not found or (found[1].strip() and not FIELD.search(found[1])):
        return Document({}, text.removeprefix("\ufeff"))
    if len(found[1]) > MAX_CHARS:
        raise FrontMatterError(f"the front matter is over {MAX_CHARS:,} characters")
    source = SPACING.sub(lambda spacing: spacing[0].replace("\xa0", " "), found[1])
    source = BARE_TEXT.sub(lambda bare: "{}: '{}'".format(bare[1], bare[2].replace("'", "''")), source)
    try:
        _check_shape(source)
        fields = yaml.load(source, yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "it is not YAML"
        place = f"line {text.count(chr(10), 0, found.start(1)) + mark.line + 1}, in " if mark else ""
        raise FrontMatterError(f"{place}the front matter: {problem}") from None
    if not isinstance(fields, dict):
        raise FrontMatterError("the front matter must be lines of `key: value`")
    return Document(fields, text[found.end() :])


def compose(fields: dict[str, Any], body: str) -> str:
    return f"---\n{yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=MAX_CHARS)}---\n{body}"


def _check_shape(source: str) -> None:
    """Refuses YAML that has aliases or is nested too deeply."""
    depth = 0
    for event in yaml.parse(source, yaml.BaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
            raise FrontMatterError(f"the front matter may hold no aliases, and {MAX_DEPTH} levels at most")
