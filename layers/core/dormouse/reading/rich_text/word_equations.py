"""Writes one of Word's equations on a single line, as `(a+b)/(2)` or `∑_(i=1)^(n)(x_(i))`."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

TextOf = Callable[[Element], str]
PATTERNS = {
    "sSup": "{e}^({sup})",
    "sSub": "{e}_({sub})",
    "sSubSup": "{e}_({sub})^({sup})",
    "sPre": " _({sub})^({sup}){e}",
    "limLow": "{e}_({lim})",
    "limUpp": "{e}^({lim})",
    "func": " {fName}({e})",
    "bar": "bar({e})",
}
STRUCTURES = frozenset((*PATTERNS, "f", "rad", "nary", "acc", "d", "m", "eqArr", "oMathPara"))
PARTS = ("e", "sub", "sup", "lim", "fName", "num", "den", "deg")


def text(structure: Element, text_of: TextOf) -> str:
    """Returns one of the `STRUCTURES`, without namespaces, as text. `text_of` gives that of an element inside it."""
    tag = structure.tag
    if tag == "m":
        rows = (", ".join(map(text_of, row.findall("e"))) for row in structure.findall("mr"))
        return f"matrix({'; '.join(rows)})"
    if tag in ("eqArr", "oMathPara"):
        return "; ".join(text_of(line) for line in structure if line.tag in ("e", "oMath"))
    if tag == "d":
        inside = _setting(structure, "sepChr", "|").join(map(text_of, structure.findall("e")))
        return _setting(structure, "begChr", "(") + inside + _setting(structure, "endChr", ")")
    parts = dict.fromkeys(PARTS, "") | {part.tag: text_of(part) for part in structure if part.tag in PARTS}
    return PATTERNS[tag].format_map(parts) if tag in PATTERNS else _with_settings(structure, parts)


def _with_settings(structure: Element, parts: dict[str, str]) -> str:
    if structure.tag == "f":
        sign = " over " if _setting(structure, "type", "") == "noBar" else "/"
        return f"({parts['num']}){sign}({parts['den']})"
    if structure.tag == "rad":
        return f"({parts['e']})^(1/({parts['deg']}))" if parts["deg"] else f"√({parts['e']})"
    if structure.tag == "acc":
        return parts["e"] + _setting(structure, "chr", "\N{COMBINING CIRCUMFLEX ACCENT}")
    limits = "".join(f"{sign}({parts[name]})" for sign, name in (("_", "sub"), ("^", "sup")) if parts[name])
    return f"{_setting(structure, 'chr', '∫')}{limits}({parts['e']})"


def _setting(structure: Element, name: str, default: str) -> str:
    found = structure.find(f"{structure.tag}Pr/{name}")
    return default if found is None else found.get("val", found.text or "")
