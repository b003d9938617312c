"""The Markdown parser: CommonMark without HTML, with strikethrough, tables and formulas."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine, table
from markdown_it.rules_inline import StateInline

MAX_NESTING = 40  # The parser drops what lies deeper, so such text is sent as typed.
MAX_COLUMNS = 20
MAX_FORMULA_LINES = 60
MAX_QUOTE_LOOKAHEAD = 10_000
INLINE_FORMULA = re.compile(
    r"(?<![A-Za-z0-9$])(\$\$?)(?!\s)([^$`\n]{1,500})(?<![\s\\])\1(?![A-Za-z0-9${(])|\\\(([^`\n]{1,500}?)\\\)"
)
FORMULA_FENCES = {"$$": "$$", "\\[": "\\]"}
LATEX = re.compile(r"\\[A-Za-z]|[\^_=]")


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_NESTING})
    markdown.block.ruler.at("table", _table, {"alt": ["paragraph"]})
    markdown.block.ruler.before("table", "formula_block", _formula_block, {"alt": ["paragraph", "blockquote", "list"]})
    markdown.block.ruler.before("paragraph", "quote_lookahead", _ends_quote_lookahead, {"alt": ["blockquote"]})
    markdown.inline.ruler.before("escape", "formula", _formula)
    return markdown.enable(["strikethrough", "table"]).disable("reference")


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parses a table, and joins the cells that a row has too many of to its last. The library's rule drops them."""
    first = len(state.tokens)
    if len(_cells(state, start)) > MAX_COLUMNS or not table(state, start, end, silent):
        return False
    if silent:
        return True
    columns = sum(token.type == "th_open" for token in state.tokens[first:])
    cells = [token for token in state.tokens[first:] if token.type == "inline"]
    for last in cells[columns - 1 :: columns]:
        if last.map:
            last.content = "|".join(_cells(state, last.map[0])[columns - 1 :]).strip()
    return True


def _cells(state: StateBlock, line: int) -> list[str]:
    cells = escapedSplit(getLine(state, line).strip())
    # A pipe at either end of the row leaves an empty string, which is no cell.
    start = 0 if cells[0] else 1
    end = len(cells) if cells[-1] else len(cells) - 1
    return cells[start:end]


def _ends_quote_lookahead(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Ends a quote at a line without `>`, once the text's quotes have looked at far more such lines than it has.

    Each quote looks ahead to the next blank line, even if it ends sooner, so many in a row take quadratic time.
    """
    if not silent or state.parentType != "blockquote":
        return False
    seen: int = state.env.get("quote_lookahead", 0) + 1
    state.env["quote_lookahead"] = seen
    return seen > MAX_QUOTE_LOOKAHEAD + 2 * len(state.bMarks)


def _formula_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    closing = FORMULA_FENCES.get(getLine(state, start)[:2])
    if closing is None or state.is_code_block(start):
        return False
    source = ""
    for line in range(start, min(end, start + MAX_FORMULA_LINES)):
        if state.isEmpty(line) or state.sCount[line] < state.blkIndent:
            return False
        source += getLine(state, line) + "\n"
        formula, is_closed, rest = source[2:].partition(closing)
        if is_closed:
            # `\[1\]` is how Markdown escapes brackets, and `$$` is also how guides rate a restaurant.
            if rest.strip() or not (LATEX.search(formula) or (closing == "$$" and _is_formula(formula))):
                return False
            if not silent:
                state.push("formula_block", "", 0).content = formula.strip()
                state.line = line + 1
            return True
    return False


def _formula(state: StateInline, silent: bool) -> bool:
    found = INLINE_FORMULA.match(state.src, state.pos, state.posMax)
    if found is None or not _is_formula(formula := (found[2] or found[3]).strip()):
        return False
    if not silent:
        state.push("formula", "", 0).content = formula
    state.pos = found.end()
    return True


def _is_formula(source: str) -> bool:
    """Returns whether text between delimiters is a formula.

    What lies between two prices has words in it, or is a bare amount.
    """
    has_words = re.search(r" [^\W\d]{2}|[^\W\d]{2} ", source)
    return bool(LATEX.search(source) or (re.search("[A-Za-z]|[-+*/<>] ?[0-9]", source) and not has_words))
