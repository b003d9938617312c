"""Tells a list's bullets from the signs that look like them: minus, plus, a footnote's star and a cron line's."""

import re
from collections.abc import Sequence

from markdown_it.tree import SyntaxTreeNode

NUMBER = re.compile(r"[$€£¥]? ?\d")
# A number with at most a unit, and then perhaps the result of the sum.
AMOUNT = re.compile(r"[$€£¥]? ?\d[\d.,]*+ ?(?:[$€£¥%]|°[CF]?)?(?:\n\s*=.*)?", re.DOTALL)
SIGNS = re.compile(r"\s*[-*](?:\s*$|\s+[-+*](?:\s|$))|\s*\*(?:\s+[\d*][\d*,/-]*+){4}")


def are_meant(node: SyntaxTreeNode, nearby: Sequence[SyntaxTreeNode]) -> bool:
    """Returns whether a list's markers are plainly bullets. Plus signs never are, nor the dashes near them.

    `nearby` is the list with the blocks around it.
    """
    if node.type != "bullet_list" or any(each.markup == "+" for each in nearby):
        return False
    texts = [_first_paragraph(item) for item in node.children]
    if len(texts) == 1 and node.level == 0 and (node.markup == "*" or NUMBER.match(texts[0])):
        return len(node.children[0].children) > 1
    return not all(map(AMOUNT.fullmatch, texts))


def starts_item(line: str) -> bool:
    """Returns whether the marker that starts this line has an item after it, and not more signs or nothing."""
    return not SIGNS.match(line)


def _first_paragraph(item: SyntaxTreeNode) -> str:
    first = item.children[0] if item.children else item
    return first.children[0].content if first.type == "paragraph" else ""
