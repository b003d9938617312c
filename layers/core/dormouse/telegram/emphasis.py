"""Parser rules for bold, italics, strikethrough and spoilers.

They replace CommonMark's, which take the asterisks out of `x**2 + y**2`, and leave them in `**注意：**明天`.
"""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

TYPES = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "s", "||": "spoiler"}
MARKS = {*TYPES, "***", "___"}
RUN = re.compile(r"([*_~|])\1*")
NO_MARKS = re.compile(
    r"""
    (?<![^\s/"'(=]) \*\*/ (?: \*(?!\*) | [^\s*]{1,200} /\*\* )  # **/*.py, **/build/**
    | (?<![\w*]) \* [_.] \* (?!\*)  # *.*, *_*
    | (?<=\w) \*{3} (?=@|\.[a-z]) | \*{3} -\*+  # j***@g***.com, ***-**-1234
    | \* \w{1,30} ,\ \*\* \w{1,30} \) | \*args\b (?!\*) | \*\*kw(?:args)?\b (?!\*)  # f(*a, **b)
    """,
    re.VERBOSE,
)
CONTEXT = 80  # How many characters beside a mark are looked at.
# Scripts that put no space between words, or join particles to them: Hebrew, Arabic, Thai to Khmer, and CJK.
UNSPACED = re.compile("[\u0590-\u06ff\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff66-\uffdc]")
ENCLOSURES = {'""', "''", "()", "[]", "{}", "<>", "“”", "‘’", "„“", "«»", "（）", "「」", "--", "^^"}
FILE_COMMAND = re.compile(
    r"""
    (?: \b (?: rm|ls|cp|mv|del|dir|grep|rg|du|scp|rsync|unzip|(?:chmod|chown|tar)\ \S+
             | git\ (?:add|diff|log|checkout|restore|reset|branch|tag) )
        (?: \ -[\w-]+ | \ [\w~*]*[./*]\S*(?<![.,:;]) )*  # Options and paths.
      | \ -i?(?:name|path) | \ --(?:in|ex)clude
    ) \ ["']?$
    """,
    re.VERBOSE,
)
OPERAND_BEFORE = re.compile(r"(?:\b[^\W\d]|[\d)=]) $")
OPERAND_AFTER = re.compile(r" (?:[^\W\d]\b|\d|\([\w.]+ ?[-+*/])")
POWER_BASE = re.compile(r"(?:(?<![\w*])(?:[A-Za-z]|\d+)|\))$")
EXPONENT = re.compile(r"-\d|\(-?[\w.]+ ?[-+*/]")
NAME_GOES_ON = re.compile(r"\.[a-z0-9*]|[@\\({=^]|/(?![*_])|\[[^\]]*\](?!\()")


@dataclass
class _Run:
    """Marks of one kind in a row, at `start`. It has a token for each that is not paired yet."""

    start: int
    tokens: list[Token]

    @property
    def mark(self) -> str:
        return self.tokens[0].content * len(self.tokens)

    @property
    def end(self) -> int:
        return self.start + len(self.tokens)


def is_in_word(character: str) -> bool:
    """Returns whether this is a digit or a letter of a script that has spaces between its words."""
    is_letter = character.isalnum() or unicodedata.category(character) in ("Mn", "Mc")
    # The last two end an emoji.
    return is_letter and not UNSPACED.match(character) and character not in "\ufe0e\ufe0f"


def tokenize(state: StateInline, silent: bool) -> bool:
    """Takes a run of marks as text, which `pair` may turn into formatting."""
    found = NO_MARKS.match(state.src, state.pos, state.posMax) or RUN.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    if found.re is RUN and found[0] in MARKS:
        run = _Run(state.pos, [state.push("text", "", 0) for _ in found[0]])
        for token in run.tokens:
            token.content = found[1]
        run.tokens[0].meta["run"] = run
    else:
        state.append_pending(found[0])
    state.pos = found.end()
    return True


def pair(state: StateInline) -> None:
    """Turns the marks that plainly enclose text into formatting. A pair lies wholly inside or outside a link."""
    scopes = [_Openers(state.src)]
    for token in state.tokens:
        if token.type == "link_open":
            scopes.append(_Openers(state.src))
        elif token.type == "link_close":
            scopes.pop()
        elif run := token.meta.pop("run", None):
            scopes[-1].take(run)


class _Openers:
    """The runs that wait for a closing one, by their mark and in order."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._waiting: dict[str, list[_Run]] = defaultdict(list)

    def take(self, run: _Run) -> None:
        mark, (before, after) = run.mark, _sides(self._source, run.start, run.end)
        if before[-1] + after[0] in ENCLOSURES:
            return
        can_close, can_open = _can_close(mark, before, after), _can_open(mark, before, after)
        while can_close and run.tokens and (opener := self._pop(run.mark)):
            is_paired = self._close(opener, run)
            can_open = can_open and not is_paired and mark != "*"
            # The last marks of `**x**2 + y**2**` go past those of the powers. A run within a word goes past none.
            can_close = not is_in_word(after[0]) and (is_paired or mark[0] == "*")
        if can_open:
            self._waiting[mark].append(run)

    def _pop(self, mark: str) -> _Run | None:
        """Takes the latest opener that this mark can close. Three marks are bold and italics in one."""
        lengths = (1, 2, 3) if len(mark) == 3 else (len(mark), 3)
        stacks = [stack for length in lengths if (stack := self._waiting[mark[0] * length])]
        return max(stacks, key=lambda stack: stack[-1].start).pop() if stacks else None

    def _close(self, opener: _Run, closer: _Run) -> bool:
        """Pairs as many marks as both runs have, if they are meant as formatting. Returns whether they are."""
        size = min(len(opener.tokens), len(closer.tokens))
        before, _ = _sides(self._source, opener.start, opener.end)
        _, after = _sides(self._source, closer.start, closer.end)
        start, end = opener.end, closer.start
        inner = self._source[start:end] if end - start <= 2 * CONTEXT else self._excerpt(start, end)
        if not _is_meant(closer.mark[:size], before, inner, after):
            return False
        for stack in self._waiting.values():
            while stack and stack[-1].start > opener.start:
                stack.pop()
        for length in (2, 1) if size == 3 else (size,):
            kind = TYPES[closer.mark[:length]]
            _convert([opener.tokens.pop() for _ in range(length)], f"{kind}_open")
            _convert([closer.tokens.pop(0) for _ in range(length)], f"{kind}_close")
            closer.start += length
        if opener.tokens:
            self._waiting[opener.mark].append(opener)
        return True

    def _excerpt(self, start: int, end: int) -> str:
        return f"{self._source[start : start + CONTEXT]} {self._source[end - CONTEXT : end]}"


def _convert(tokens: list[Token], kind: str) -> None:
    for token in tokens:
        token.content = ""
    tokens[0].type, tokens[0].nesting = kind, 1 if kind.endswith("_open") else -1


def _sides(source: str, start: int, end: int) -> tuple[str, str]:
    """Returns the text before and after a run. The text's own start and end count as spaces."""
    return " " + source[max(0, start - CONTEXT) : start], source[end : end + CONTEXT] + " "


def _can_open(mark: str, before: str, after: str) -> bool:
    last, first = before[-1], after[0]
    if first.isspace() or first in ",;)]}" or last == "\\" or (mark[0] == "*" and FILE_COMMAND.search(before)):
        return False
    if mark[0] == "_" or mark == "*":
        starts_word = last.isspace() or last in "([{\"'*_~|>-" or not (last.isascii() or is_in_word(last))
        return (starts_word or before.endswith(f"{mark}/")) and not _starts_name(mark, after)
    return not (is_in_word(last) if mark == "||" else last == "/" and first in "./")


def _starts_name(mark: str, after: str) -> bool:
    """Returns whether the mark starts a name or a pattern, such as `*.log` or `_draft_.txt`."""
    rest_of_word = after.split()[0].partition(mark)[2]
    return (after[0] in "./\\?=" and not after.startswith("...")) or bool(NAME_GOES_ON.match(rest_of_word))


def _can_close(mark: str, before: str, after: str) -> bool:
    last, first = before[-1], after[0]
    if last.isspace() or last in "([{" or (mark == "||" and is_in_word(first)):
        return False
    if mark[0] == "_" or mark == "*":
        return not (last in "/\\" or is_in_word(first) or NAME_GOES_ON.match(after))
    if POWER_BASE.search(before) and EXPONENT.match(after):
        return False
    if mark == "~~" or not is_in_word(first) or not last.isascii():
        return True
    return last in ":.!?" or (last.isalnum() and not first.isdigit() and not before[-2].isspace())


def _is_meant(mark: str, before: str, inner: str, after: str) -> bool:
    """Returns whether the marks around `inner` are formatting, and not part of a name, a pattern or a sum."""
    if inner.isascii() and not re.search("[A-Za-z0-9`]", inner):
        # One may stress a sign, as in `**+**`, but `*.*` and `***-**-1234` are no stress.
        return mark == "**" and before[-1] in " \n(" and after[0] in " \n).,:" and bool(inner.strip("./"))
    if mark == "||":
        # Anything else is a norm, such as `||x - y||`.
        return bool(re.search(r"[^\W\d_]{3}", inner) or UNSPACED.search(inner) or inner.isdigit())
    if mark[0] == "_":
        is_name = inner.isidentifier() and (mark == "__" or "_" in inner or before[-1] == "'")
        return not (is_name or before[-1].isalnum() or after[0].isalnum())
    if mark == "*":
        return not _is_product(before, inner, after)
    return _is_bold_or_struck(before, inner, after)


def _is_product(before: str, inner: str, after: str) -> bool:
    """Returns whether single asterisks multiply, as in `a*b*c`, `3 *4* 5` and `price *count + tax* 2`."""
    is_term = not re.search(r"[^\W\d]{2}", inner) or bool(re.fullmatch(r"[\w.]+(?: [-+/] [\w.]+)+", inner))
    operands = bool(OPERAND_BEFORE.search(before)), bool(OPERAND_AFTER.match(after))
    is_between_operands = any(operands) if " " in inner else all(operands)
    return (before[-1].isalnum() and after[0].isalnum()) or (is_term and is_between_operands)


def _is_bold_or_struck(before: str, inner: str, after: str) -> bool:
    """Tells `habl**o**` and `**S**pecific` from `a**b**c`, `x**2 + y**2` and `**/a,**/b`."""
    if inner[0] == after[0] == "/":
        return False
    if (is_in_word(before[-1]) or before[-1] in ")]}") and not UNSPACED.match(inner):
        is_letters = all(is_in_word(each) and not each.isdigit() for each in inner)
        is_power = is_in_word(after[0]) and not (before[-2:].isalpha() or after[:2].isalpha() or len(inner) > 1)
        return is_letters and before[-1] not in "0123456789)]}" and not is_power
    return True
