"""Writes a MathML formula on one line, so that a half is not read as 12."""

import re

from lxml.html import HtmlElement

from dormouse.reading import marks

LAYOUTS = {
    "mfrac": "{0}/{1}",
    "msup": "{0}^{1}",
    "mover": "{0}^{1}",
    "msub": "{0}_{1}",
    "munder": "{0}_{1}",
    "msubsup": "{0}_{1}^{2}",
    "munderover": "{0}_{1}^{2}",
    "mroot": "{0}^(1/{1})",
}
"""How each element with a fixed number of children is written."""
LISTS = {"mtable": "[; ]", "mtr": "(, )", "mfenced": "(, )", "mmultiscripts": "(, )"}
"""The opening bracket, the separator and the closing bracket of each element that lists its children."""
INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), " ")


def text_of(math: HtmlElement) -> str:
    """Returns the formula's TeX if the page gives it, and otherwise a notation such as `(a+b)/2`."""
    annotations = (each.text for each in math.iter("annotation") if "tex" in each.get("encoding", "").lower())
    tex = math.get("alttext") or next(annotations, "") or ""
    return " ".join((f"${tex.strip()}$" if tex.strip() else _linear(math).translate(INVISIBLE_OPERATORS)).split())


def _linear(element: HtmlElement) -> str:
    tag = element.tag.rpartition(":")[2]
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [_linear(child) for child in element]
    if tag in LAYOUTS and len(parts) == LAYOUTS[tag].count("{"):
        is_binomial = tag == "mfrac" and re.fullmatch(r"0[a-z]*", element.get("linethickness", ""))
        return f" {('({0} choose {1})' if is_binomial else LAYOUTS[tag]).format(*map(_grouped, parts))} "
    if tag in LISTS:
        brackets = LISTS[tag]
        return f"{element.get('open', brackets[0])}{brackets[1:-1].join(parts)}{element.get('close', brackets[-1])}"
    tails = ((child.tail or "").strip() for child in element)
    text = (element.text or "").strip() + "".join(part + tail for part, tail in zip(parts, tails, strict=True))
    if tag == "menclose" and "strike" in element.get("notation", ""):
        return marks.labelled("struck", text)
    return {"msqrt": f"√({text.strip()})", "mtext": f" {text} ", "mspace": " "}.get(tag, text)


def _grouped(text: str) -> str:
    text = text.strip()
    return text if len(text) == 1 or text.isdecimal() else f"({text})"
