"""Finds the CSS that changes what an element's text means: struck, raised, lowered, hidden or set apart.

It reads `style` attributes, and rules whose selector is one class, id or tag, as Excel, Word and e-books write them.
"""

import re
from collections.abc import Iterator, Mapping

Declarations = dict[str, str]

COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
DECLARATION = re.compile(
    r"(?:^|;)\s*+(display|visibility|float|position|top|margin|padding|vertical-align|white-space|text-decoration"
    r"|font-family|font-size|list-style)(?:-line|-type|-left|-right)?\s*+:([^;!]*+)"
)
SIMPLE_SELECTOR = re.compile(r"[a-z][a-z\d]*+|(?:[a-z][a-z\d]*+)?[.#][\w-]++")
EVERY_SCREEN = re.compile(r"@media\s+(?:screen|all)|@layer\b.*")
# These are known by name, since their rules are in style sheets that are not fetched.
STRUCK_CLASS = re.compile(r"(?:[\w-]*[-_])?(?:line-?through|strike-?(?:through|out)|strike)|(?:old|was)[-_]?price")
TAG_LABELS = {"del": "struck", "s": "struck", "strike": "struck", "ins": "inserted", "rt": "reading"}
UNMOVED = re.compile(r"none|static|baseline|inherit|initial|(?:0[a-z]*+ *+)*+")
LENGTH = re.compile(r"-?+(?=[0.]*+[1-9])[\d.]++(?:em|ex|pt|%)")
RAISABLE = ("a", "b", "em", "font", "i", "small", "span", "strong")
RAISED, LOWERED = "raised", "lowered"


class Styles:
    """The simple rules of a page's style sheets."""

    def __init__(self, css: str = "") -> None:
        self._rules: dict[str, Declarations] = {}
        shown_sometimes = set()
        for selector, declarations, is_conditional in _rules(css):
            if not is_conditional and SIMPLE_SELECTOR.fullmatch(selector):
                self._rules.setdefault(selector, {}).update(declarations)
            elif declarations.get("display", "none") != "none" or "visibility" in declarations:
                shown_sometimes.update(re.findall(r"[.#][\w-]+", selector))
        for selector, declarations in self._rules.items():
            # A bare tag is hidden only until a script or another rule shows it.
            name = re.sub(r"^[a-z\d]*", "", selector)
            if _is_hidden(declarations) and (not name or name in shown_sometimes):
                declarations.update(display="", visibility="")

    def of(self, tag: str, attributes: Mapping[str, str]) -> Declarations:
        """Returns the declarations that apply to an element."""
        found = dict(self._rules.get(tag, ()))
        for name in attributes.get("class", "").lower().split():
            if len(name) < 60 and STRUCK_CLASS.fullmatch(name):
                found["text-decoration"] = "line-through"
            found.update(self._rules.get(f".{name}", ()))
            found.update(self._rules.get(f"{tag}.{name}", ()))
        if name := attributes.get("id", "").lower():
            found.update(self._rules.get(f"#{name}", ()))
            found.update(self._rules.get(f"{tag}#{name}", ()))
        if style := attributes.get("style"):
            found.update(_declarations(style.lower()))
        return found

    def knows(self, tag: str, classes: str) -> bool:
        """Returns whether there is a rule for each of an element's classes."""
        return all(f".{name}" in self._rules or f"{tag}.{name}" in self._rules for name in classes.lower().split())


def labels(tag: str, attributes: Mapping[str, str], style: Declarations) -> list[str]:
    """Returns the marks that an element's text needs, the outermost first."""
    kinds = f"{attributes.get('epub:type', '')} {attributes.get('role', '')}".replace("doc-", "").split()
    position = _position(style) if tag in RAISABLE else ""
    is_hidden = _is_hidden(style) or (
        attributes.get("hidden", "until-found") != "until-found" and "display" not in style
    )
    needed = {
        "hidden": is_hidden or (tag == "dialog" and "open" not in attributes),
        "note": any(kind in ("footnote", "endnote", "rearnote") for kind in kinds),
        "struck": "line-through" in style.get("text-decoration", ""),
        RAISED: tag == "sup" or position == "super" or "noteref" in kinds,
        LOWERED: tag == "sub" or position == "sub",
    }
    if tag in TAG_LABELS:
        needed[TAG_LABELS[tag]] = True
    return [label for label, is_needed in needed.items() if is_needed]


def is_set_apart(style: Declarations) -> bool:
    """Returns whether an element in a line is moved, or has room beside it."""
    moved = ("float", "position", "margin", "padding", "vertical-align")
    return any(not UNMOVED.fullmatch(style[name]) for name in moved if name in style)


def _position(style: Declarations) -> str:
    """Returns "super" or "sub" also for small text that is moved by a length, as e-books and Word do it."""
    aligned = style.get("vertical-align", "")
    if "font-size" in style and style.get("position") == "relative" and LENGTH.fullmatch(top := style.get("top", "")):
        return "super" if top.startswith("-") else "sub"
    if "font-size" in style and LENGTH.fullmatch(aligned):
        return "sub" if aligned.startswith("-") else "super"
    return aligned.partition(" ")[0]


def _is_hidden(style: Declarations) -> bool:
    return style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")


def _declarations(block: str) -> Declarations:
    return {name: value.strip() for name, value in DECLARATION.findall(block)}


def _rules(css: str) -> Iterator[tuple[str, Declarations, bool]]:
    """Yields each selector with its declarations, and whether it is inside a condition such as a screen's width."""
    opened: list[tuple[str, bool]] = []
    parts = re.split(r"([{}])", COMMENT.sub("", css.lower()))
    for text, brace in zip(parts[::2], parts[1::2], strict=False):
        if brace == "{":
            is_conditional = bool(opened) and (opened[-1][1] or not EVERY_SCREEN.fullmatch(opened[-1][0]))
            opened.append((text.rpartition(";")[2].strip(), is_conditional))
        elif opened:
            selectors, is_conditional = opened.pop()
            declarations = _declarations(text)
            yield from ((selector.strip(), declarations, is_conditional) for selector in selectors.split(","))
