"""Folds the quoted text in a reply, as far as the thread's earlier mails show it."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

WROTE = re.compile(
    r"(?i)(\b(wrote|writes|schrieb|escribió|a écrit|ha scritto|escreveu|schreef|napisał\w?|skrev|пишет|(на)?писал\w?)\b"
    r".{0,160}|写道|\d:\d\d.{0,120}@.{0,120})[:：]\W{0,4}$"
)
STARTS_WITH_DATE = re.compile(r"(?i)\W*(on|am|el|le|il|em|op) .*\d")
SENDER = re.compile(r"(?i)[\s*>]*(from|von|de|da|van|od|от|от кого|发件人|寄件者|差出人)[\s*]*[:：]")
HEADER = re.compile(
    r"(?i)[\s*>]*(sent|date|to|cc|subject|importance|gesendet|datum|an|betreff|enviad[oa]( el| em)?|fecha|para|asunto"
    r"|envoyé|à|objet|inviato|a|oggetto|assunto|verzonden|aan|onderwerp|отправлено|дата|кому|копия|тема|发送时间|日期"
    r"|收件人|抄送|主题)[\s*]*[:：]"
)
RULE = re.compile(r"[\s>]*(_{5,}|-{3,}[^-]{0,40}-*)\s*$")
FORWARD = re.compile(
    r"(?im)\A(fwd?|wg|rv|tr|enc|пересл|转发) ?[:：]|^\W*(forwarded message|begin forwarded|weitergeleitete nachricht"
    r"|mensaje reenviado|message transféré|пересылаемое сообщение|转发的?邮件)"
)
MAX_LINE_CHARS = 500
"""A longer line is no "… wrote:"."""
MAX_KNOWN_CHARS = 300_000
MIN_FOLDED_LETTERS = 40
"""Inside a quotation that is new, a shorter passage is known only by chance, as "Thanks" is."""
MAX_NEW_CHARS = 2000
"""How much of a reply's quotation is shown if no earlier mail shows it."""
CONTEXT_CHARS = 200


class Fold(str):
    """Our own line in the place of text that is left out."""

    __slots__ = ()


SHOWN_ABOVE = Fold("[quoted text folded: it is shown above]")
TOO_LONG = Fold("[more quoted text folded: mail_read with this mail's id and full=true shows it]")


@dataclass
class _Line:
    text: str
    kind: Literal["own", "blank", "introduction", "known", "new"]


class Quotations:
    """Folds the mails of one thread, which it must be given the oldest first."""

    def __init__(self) -> None:
        self._known = ""

    def folded(self, text: str, subject: str) -> list[str]:
        """Returns a mail's lines, with a `Fold` for each passage that is left out."""
        lines = self._classified(text.splitlines())
        blocks = [list(block) for _, block in groupby(lines, lambda line: line.kind == "own")]
        has_inline_answers = sum(any(line.kind in ("known", "new") for line in each) for each in blocks[:-1]) > 1
        is_forward = bool(FORWARD.search(f"{subject}\n{text}"))
        shown: list[str] = []
        for block in blocks:
            is_last = block is blocks[-1]
            folded = _without_known(block, is_answered=has_inline_answers and not is_last)
            is_history = is_last and len(blocks) > 1 and block[0].kind != "own" and not is_forward
            shown += _cut(folded) if is_history else folded
        return shown

    def remember(self, text: str) -> None:
        self._known = (self._known + _letters(text))[-MAX_KNOWN_CHARS:]

    def _classified(self, texts: list[str]) -> list[_Line]:
        lines, is_below_headers, is_in_headers = [], False, False
        for index, text in enumerate(texts):
            is_in_headers = _starts_headers(texts, index) or (is_in_headers and bool(HEADER.match(text) or not text))
            is_below_headers |= is_in_headers and not text.startswith(">")
            if not text.strip("> \t\u00a0"):
                lines.append(_Line(text, "blank"))
            elif is_in_headers or _introduces(texts, index):
                lines.append(_Line(text, "introduction"))
            elif is_below_headers or text.lstrip().startswith(">"):
                lines.append(_Line(text, "known" if self._known and _letters(text) in self._known else "new"))
            else:
                lines.append(_Line(text, "own"))
        return lines


def _letters(text: str) -> str:
    """Returns what stays the same when a text is wrapped again, or goes from HTML to plain text."""
    return re.sub(r"(?:https?://|mailto:)[^\s)>]*|\(long link\)|[\W_]", "", text).lower()


def _starts_headers(texts: list[str], index: int) -> bool:
    """Returns whether the block of From, Sent, To and Subject begins here that Outlook puts above a quotation."""
    return bool(SENDER.match(texts[index])) and sum(map(bool, map(HEADER.match, texts[index + 1 : index + 7]))) >= 2


def _introduces(texts: list[str], index: int) -> bool:
    """Returns whether a line is "On … wrote:", the first half of that, or the rule above a block of headers."""
    text, following = (
        texts[index],
        [each for each in range(index + 1, min(index + 5, len(texts))) if texts[each].strip()],
    )
    if not following or len(text) > MAX_LINE_CHARS:
        return False
    if RULE.match(text):
        return _starts_headers(texts, following[0])
    if STARTS_WITH_DATE.match(text) and not WROTE.search(text) and following[0] == index + 1:
        text, following = f"{text} {texts[index + 1][:MAX_LINE_CHARS]}", following[1:]
    return bool(following and texts[following[0]].lstrip().startswith(">") and WROTE.search(text))


def _without_known(block: list[_Line], *, is_answered: bool) -> list[str]:
    """Folds the known passages of a quotation. The end of one stays if an answer follows it."""
    runs = [list(run) for _, run in groupby(block, lambda line: line.kind == "new")]
    shown: list[str] = []
    for run in runs:
        known = [index for index, line in enumerate(run) if line.kind == "known"]
        letters = sum(len(_letters(run[index].text)) for index in known)
        rest = run[known[-1] + 1 :] if known else run
        is_followed = is_answered if run is runs[-1] else all(line.kind == "blank" for line in rest)
        if not known or (len(runs) > 1 and letters < MIN_FOLDED_LETTERS) or (is_followed and letters < CONTEXT_CHARS):
            shown += [line.text for line in run]
            continue
        question = [run[known[-1]].text[-CONTEXT_CHARS:]] if is_followed else []
        shown += [SHOWN_ABOVE, *question, *(line.text for line in rest)]
    return shown


def _cut(lines: list[str]) -> list[str]:
    length = 0
    for index, line in enumerate(lines):
        if length > MAX_NEW_CHARS:
            return [*lines[:index], TOO_LONG]
        length += len(line)
    return lines
