"""The Markdown parser: the part of CommonMark that is plainly meant, with spoilers, tables and formulas."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import getLine
from markdown_it.rules_inline import StateInline

from dormouse.telegram import block_rules, emphasis, inline_rules
from dormouse.telegram.block_rules import MAX_COLUMNS as MAX_COLUMNS

MAX_NESTING = 40  # The parser drops what lies deeper, so such text is sent as typed.
MAX_FORMULA_LINES = 60
INLINE_FORMULA = re.compile(
    r"(?<![A-Za-z0-9$\\])(\$\$?)(?![\s/),\"])([^$`\n]{1,500})(?<![\s\\/:=,(\"])\1(?![A-Za-z0-9${(])"
    r"|(?<![A-Za-z0-9\\/^'\"])\\\(([^`\n]{1,500}?)\\\)(?![\\*+$0-9])"
)
FORMULA_FENCES = {"$$": "$$", "\\[": "\\]"}
LATEX = re.compile(r"\\[A-Za-z]|[\^_=]")
PRICE_OR_VARIABLE = re.compile(r"(?:\d|[A-Z]{4})(?=[^{]*$).* [^\W\d_]{3}")  # With words after it.
REGULAR_EXPRESSION = re.compile(r"(?<!\\)\\[dDwWsS](?![A-Za-z])|\.[*+]|\[\^|\[(?:a-z|A-Z|0-9)")


@cache
def parser() -> MarkdownIt:
    """Returns the parser. It has no HTML, entities, link definitions or underlined headings: those are text."""
    markdown = MarkdownIt("zero", {"maxNesting": MAX_NESTING})
    blocks, inline = markdown.block.ruler, markdown.inline.ruler
    interrupts = ["paragraph", "blockquote", "list"]  # A table is ended by the rules that end a quote.
    blocks.at("table", block_rules.table, {"alt": ["paragraph"]})
    blocks.at("fence", block_rules.fence, {"alt": interrupts})
    blocks.at("blockquote", block_rules.quote, {"alt": interrupts})
    blocks.at("hr", block_rules.divider, {"alt": interrupts})
    blocks.at("heading", block_rules.heading, {"alt": ["paragraph", "blockquote"]})
    blocks.at("paragraph", block_rules.paragraph)
    blocks.before("table", "formula_block", _formula_block, {"alt": interrupts})
    blocks.before("paragraph", "ends_table", block_rules.ends_table, {"alt": ["blockquote"]})
    # No inline rule looks ahead through the others, so none is ever called with `silent`.
    inline.before("escape", "formula", _formula)
    inline.before("escape", "address", inline_rules.address)
    inline.at("escape", inline_rules.escape)
    inline.at("backticks", inline_rules.code)
    inline.at("emphasis", emphasis.tokenize)
    inline.at("link", inline_rules.link)
    markdown.inline.add_terminator_char("|")
    markdown.inline.ruler2.at("emphasis", emphasis.pair)
    markdown.enable(["table", "code", "fence", "blockquote", "hr", "list", "heading"])
    return markdown.enable(["escape", "backticks", "emphasis", "link"])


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
            if rest.strip() or not (_is_formula(formula) and (closing == "$$" or LATEX.search(formula))):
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
    state.push("formula", "", 0).content = formula
    state.pos = found.end()
    return True


def _is_formula(source: str) -> bool:
    """Returns whether text between delimiters is a formula.

    What lies between two prices has words in it, or is a bare amount. A regular expression escapes brackets too.
    """
    if REGULAR_EXPRESSION.search(source) or re.fullmatch("[a-z]{4,}", source):
        return False
    if PRICE_OR_VARIABLE.match(source):
        return False
    has_words = re.search(r" [^\W\d]{2}|[^\W\d]{2} ", source)
    return bool(LATEX.search(source) or (re.search("[A-Za-z]|[-+*/<>] ?[0-9]", source) and not has_words))
