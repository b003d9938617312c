"""Parser rules for backslashes, code, addresses and links within a line.

They replace CommonMark's, which take characters out of paths, regular expressions, URLs and `calls[0](x)`.
"""

import re

from markdown_it.rules_inline import StateInline, backtick

from dormouse.telegram.emphasis import CONTEXT, is_in_word

ESCAPED = re.compile(
    r"""
    (?<![^\s(]) ((?:\\[*_~`]){1,3}) \w [^\\\n*`\[]{0,200}? \1 (?=[.,:;!?)]*(?:\s|$))  # \*not italic\*
    | (?<!\S) \\\[ \d+ \\\] (?=[.,:;]?(?:\s|$))  # \[1\]
    | (?:(?<![^\s(*~<–-])|(?<=\bUS)) \\\$ (?=\d)  # \$5
    | (?<![^\n]) \\ (?: [-+*>\#] (?=\ ) | \* (?=[A-Z][a-z]+\ ) )  # \# not a heading, \*Terms apply
    | (?:(?<=^\d)|(?<=^\d\d)|(?<=^\d{4})) \\\. (?=\ )  # 1986\. Not a list
    """,
    re.VERBOSE | re.MULTILINE,
)
TIMES = re.compile(r"\\\*(?= ?[$€£]?\d)")
FACTOR = re.compile(r"(?<![^\s(*])[$€£]?\d[\d.,]*%? ?\Z")
# From the colon on. It ends before bold's closing mark, a link, or the punctuation of Chinese and Japanese.
ADDRESS = re.compile(r"://(?:(?!\*\*|\[[^\[\]]*\]\(http)[^\s<>`\u3000-\u303f\uff01-\uff20])+")
AFTER_ADDRESS = "*_~|.,:;!?)\"'”’»"
LINK = re.compile(
    r"""
    !? \[ (?P<label> (?: [^\[\]]++ | \[ (?: [^\[\]]++ | \[ [^\[\]]*+ \] )*+ \] )*+ ) \]
    \( \ *+ (?: < (?P<enclosed> [^<>\n]++ ) > | (?P<url> (?: [^\s()]++ | \( [^\s()]*+ \) )++ ) )
    (?: \ ++ (?P<quote> ["'] ) (?P<title> [^\n]{0,300}? ) (?P=quote) )? \ *+ \)
    """,
    re.VERBOSE,
)
WEB_ADDRESS = re.compile("https?://", re.IGNORECASE)
OTHER_ADDRESS = re.compile(r"[a-z]+://|mailto:|tel:|www\.|\.{0,2}/\w")


def escape(state: StateInline, silent: bool) -> bool:
    """Drops the backslashes that can only be there to prevent formatting. Any other is text."""
    found = ESCAPED.match(state.src, state.pos, state.posMax) or _times_sign(state)
    if found is None:
        return False
    state.append_pending(found[0].replace("\\", ""))
    state.pos = found.end()
    return True


def _times_sign(state: StateInline) -> re.Match[str] | None:
    """Matches an escaped asterisk between two numbers. The shell's `expr` needs its backslash."""
    found, start = TIMES.match(state.src, state.pos, state.posMax), max(0, state.pos - CONTEXT)
    is_product = found and FACTOR.search(state.src, start, state.pos) and "expr " not in state.src[start : state.pos]
    return found if is_product else None


def address(state: StateInline, silent: bool) -> bool:
    """Takes a bare URL as text, so that nothing in it is markup."""
    found = ADDRESS.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    text = found[0] if state.src.startswith(">", found.end()) else found[0].rstrip(AFTER_ADDRESS)
    state.append_pending(text)
    state.pos += len(text)
    return True


def code(state: StateInline, silent: bool) -> bool:
    """Parses code between backticks. One that stands for an apostrophe, a quotation mark or itself is text."""
    start = state.pos
    if not backtick(state, True):
        return False
    source = state.src[start : state.pos]
    mark = source[: len(source) - len(source.lstrip("`"))]
    content = source[len(mark) : -len(mark)]
    before, after = state.src[start - 1] if start else " ", state.src[state.pos : state.pos + 1] or " "
    if not content.strip() or before == "\\" or _is_stray(mark, before, content, after):
        state.append_pending(mark)
        state.pos = start + len(mark)
    else:
        is_padded = len(mark) > 1 and content[0] == content[-1] == " "
        state.push("code_inline", "code", 0).content = content[1:-1] if is_padded else content
    return True


def _is_stray(mark: str, before: str, content: str, after: str) -> bool:
    if len(mark) > 1:
        return "''" in content and after.isalnum()  # ``Quoted'' and ``quoted''
    closes_nothing = content[-1] in " (\n" and len(content) > 2 and (is_in_word(after) or "' " in content)
    opens_nothing = content[0] in " )" and len(content.split()) > 1 and content[-1] in " ("
    spans_lines = "\n" in content and (content.count("\n") > 1 or content != content.strip())
    return is_in_word(before) or spans_lines or closes_nothing or opens_nothing


def link(state: StateInline, silent: bool) -> bool:
    """Parses a link or an image, if what is in its round brackets is an address. That is taken as it was typed."""
    found = LINK.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    url, before = found["url"] or found["enclosed"], state.src[state.pos - 1] if state.pos else " "
    is_joined = before.isalnum() or before in ")]"
    is_address = WEB_ADDRESS.match(url) or (OTHER_ADDRESS.match(url) and not is_in_word(before))
    if not is_address or (is_joined and found[0][0] == "!"):
        return False
    # Without its brackets, the note in `2020[1](…)` would become part of the number.
    is_note = not before.isspace() and found["label"].isdigit()
    state.push("link_open", "a", 1).attrs = {"href": url, "title": found["title"] or ""}
    if is_note:
        state.append_pending(f"[{found['label']}]")
    else:
        end = state.posMax
        state.pos, state.posMax = found.span("label")
        state.md.inline.tokenize(state)
        state.posMax = end
    state.push("link_close", "a", -1)
    state.pos = found.end()
    return True
