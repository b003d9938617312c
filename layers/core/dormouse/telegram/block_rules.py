"""Parser rules for paragraphs, headings, quotes, fences, dividers and tables.

Each is the library's rule, kept from lines that only look like its markup, and from dropping any of their text.
"""

import re

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine

MAX_COLUMNS = 20
LANGUAGE = re.compile(r"[\w+#.-]{0,32}")
HEADING = re.compile(r"(#{1,6})[ \t]++(?!of |[-=:#] |-\*-)(?=.*[^#\s])")
COMMENT = re.compile(r"#(?:[ !]|$)")
CODE_LINE = re.compile(r"[a-z][a-z\d_.-]*(?:[ (=]|$)|\$ |\./|[A-Z_]+=")
QUOTE_START = re.compile(r">[ \t]+\S")
QUOTE_LINE = re.compile(r">(?:>?[ \t]|$)")
COMPARISON = re.compile(r">[ \t]+(?:= |[-+−$€£¥]?\d++(?![.)] ))")
CLOSING_FENCE = re.compile(r"[\s>]*+(```+|~~~+)\s*")
# A cell runs to the next pipe that is not escaped, nor part of code, a formula or a spoiler.
CELL = re.compile(
    r"((?:\\\||``[^\n]{1,200}?``|`[^`]*+`|\$(?![\s\d])[^$]{1,200}+(?<!\s)\$"
    r"|(?<= )\|\|(?!\s)[^|]++(?<!\s)\|\||[^|])*+)\|"
)
RULE_ROW = re.compile(r"[-:|\s]+")


def paragraph(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parses a paragraph, with the indentation of its lines."""
    rules_block.paragraph(state, start, end, silent)
    lines = [getLine(state, start), *(state.getLines(n, n + 1, 0, False) for n in range(start + 1, state.line))]
    state.tokens[-2].content = "\n".join(line.rstrip(" \t") for line in lines)
    return True


def heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parses a heading. `# of guests` and a script's comments are none, and in `# Press #` the last sign is text."""
    line = getLine(state, start).rstrip()
    found = HEADING.match(line)
    if not found or (found[1] == "#" and _is_comment(state, start, end)):
        return False
    if not rules_block.heading(state, start, end, silent):
        return False
    if not silent and (found[1] == "#" or not line.endswith(f" {found[1]}")):
        state.tokens[-2].content = line[found.end() :]
    return True


def _is_comment(state: StateBlock, line: int, end: int) -> bool:
    """Returns whether a line with one `#` is beside another, or right above what starts like a command."""
    if line + 1 < end and CODE_LINE.match(getLine(state, line + 1)):
        return True
    return any(COMMENT.match(getLine(state, other)) for other in (line - 1, line + 1) if 0 <= other < end)


def quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parses the lines that start with `> `. Telegram nests no quotes, so an inner one keeps its sign."""
    if state.env.get("is_in_quote") or not QUOTE_START.match(getLine(state, start)):
        return False
    if COMPARISON.match(getLine(state, start)) and (
        not _is_quoted(state, start + 1, end) or COMPARISON.match(getLine(state, start + 1))
    ):
        return False
    if silent:
        return rules_block.blockquote(state, start, end, silent)
    stop, last = start + 1, state.lineMax
    while _is_quoted(state, stop, end):
        stop += 1
    state.lineMax, state.env["is_in_quote"] = stop, True
    is_quote = rules_block.blockquote(state, start, stop, silent)
    state.lineMax, state.env["is_in_quote"] = last, False
    return is_quote


def _is_quoted(state: StateBlock, line: int, end: int) -> bool:
    return line < end and state.sCount[line] >= state.blkIndent and bool(QUOTE_LINE.match(getLine(state, line)))


def fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parses a block of code. Only backticks with at most a language need no closing line, as in a draft."""
    line = getLine(state, start).rstrip()
    if not line.startswith(("```", "~~~")):
        return False
    is_closed = _last_closing_fences(state).get(line[0], 0) > start
    is_bare = bool(LANGUAGE.fullmatch(line.lstrip(line[0]).strip()))
    if line[0] == "`":
        is_fence = is_closed or (is_bare and start + 1 < end)
    else:
        # A row of tildes is more often an ornament, or a line under a title.
        is_underline = line == "~~~" and start > 0 and len(getLine(state, start - 1)) == len(line)
        is_fence = is_closed and is_bare and not line.startswith("~~~~") and not is_underline
    return is_fence and rules_block.fence(state, start, end, silent)


def _last_closing_fences(state: StateBlock) -> dict[str, int]:
    """Returns the number of the last line that could close a fence, for backticks and for tildes."""
    if "closing_fences" not in state.env:
        lines = enumerate(map(CLOSING_FENCE.fullmatch, state.src.split("\n")))
        state.env["closing_fences"] = {found[1][0]: number for number, found in lines if found}
    fences: dict[str, int] = state.env["closing_fences"]
    return fences


def divider(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parses a row of dashes, asterisks or underscores, and keeps it as the token's content."""
    is_divider = rules_block.hr(state, start, end, silent)
    if is_divider and not silent:
        state.tokens[-1].content = getLine(state, start).rstrip()
    return is_divider


def table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parses a table, and joins the cells that a row has too many of to its last. The library's rule drops them."""
    first, rule = len(state.tokens), getLine(state, start + 1)
    columns = len(re.findall("-+", rule)) if RULE_ROW.fullmatch(rule) else 0
    if not 0 < columns <= MAX_COLUMNS or "|" not in getLine(state, start):
        return False
    source, header = state.src, getLine(state, start)
    if len(_without_edges(escapedSplit(header))) > columns:
        # The library would count the pipes inside the header's cells too.
        masked = "|".join(cell.replace("|", "/") for cell in CELL.findall(header + "|"))
        state.src = source[: state.eMarks[start] - len(header)] + masked + source[state.eMarks[start] :]
    is_table = rules_block.table(state, start, end, silent)
    state.src = source
    if silent or not is_table:
        return is_table
    tokens = [token for token in state.tokens[first:] if token.type == "inline"]
    lines = (start, *range(start + 2, state.line))
    cells = (cell for line in lines for cell in _cells(getLine(state, line).strip(), columns))
    for token, cell in zip(tokens, cells, strict=True):
        token.content = cell.strip()
    return True


def ends_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Ends a table at a line without a pipe, which the library would put into the first column."""
    return silent and state.parentType == "table" and "|" not in getLine(state, start)


def _cells(row: str, columns: int) -> list[str]:
    cells = _without_edges(escapedSplit(row))
    if len(cells) > columns:
        cells = _without_edges([cell.replace("\\|", "|") for cell in CELL.findall(row + " |")])
    cells += [""] * (columns - len(cells))
    return [*cells[: columns - 1], "|".join(cells[columns - 1 :])]


def _without_edges(cells: list[str]) -> list[str]:
    """Removes the empty cell that a pipe at either end of a row leaves."""
    return cells[0 if cells[0] else 1 : None if cells[-1].strip() else -1]
