"""Stands in for the words of scripts without spaces, by overlapping groups of characters.

Korean has spaces, but joins endings to its words, and is treated alike.
"""

import re
import unicodedata

SYLLABLES = r"\u3005\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
LETTERS = r"\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
"""Thai, Lao, Burmese and Khmer, where a character is one sound and two say little."""

STOP_PHRASES = re.compile(
    "为什么|為什麼|什么时候|什麼時候|什么|什麼|怎么样|怎么|怎麼|哪里|哪裡|哪儿|哪个|多少|我们|我們|你们|他们|她们"
    "|这个|那个|這個|那個|是不是|有没有|请问|叫(?=什)"
    "|ですか|でした|ましたか|ました|ません|ください|について|です|ます|いつ(?!も)|どこ|だれ|なぜ|どうして"
    "|อะไร|ที่ไหน|เมื่อไหร่|เมื่อไร|อย่างไร|ยังไง|ทำไม|เท่าไหร่|ใคร|ไหม|ครับ|ค่ะ|ของฉัน|ฉัน|เกี่ยวกับ"
)
GRAMMAR = "的了是在我你他她它吗嗎呢吧很这這哪谁誰私何はがをにのでともへか"
"""Chinese and Japanese characters that are mostly grammar."""
KOREAN_ENDING = re.compile(
    "(?<=..)(?:에서는|에게|한테|으로|부터|까지|입니다|이에요|예요|했어요|합니다|해요|하다|[은는을를이가에의도로와과])$"
    "|(?<=.)(?:에서|[었았]어요|[었았]다|습니다)$"
)
KOREAN_AFTER_CONSONANT, KOREAN_AFTER_VOWEL = "이은을과에도다어아고으", "는를에"

_LETTER = re.compile(f"[{LETTERS}]")
_CHARACTER = re.compile(f"[{SYLLABLES}{LETTERS}]")
_HIRAGANA = re.compile("[ぁ-ゖ]")
_CONTENT = re.compile(f"[^ぁ-ゖ{GRAMMAR}]+|(?![{GRAMMAR}])[ぁ-ゖ]{{2,}}(?![{GRAMMAR}])[ぁ-ゖ]")


def is_unspaced(text: str) -> bool:
    """Says whether a text has a character of these scripts."""
    return bool(_CHARACTER.search(text))


def indexed(run: str) -> list[str]:
    """Returns every group that a query may ask for, in the order of the text."""
    sizes = (2, 3) if _LETTER.match(run) else (1, 2)
    return [run[at : at + size] for at in range(len(run)) for size in sizes if at + size <= len(run)] or [run]


def queried(run: str) -> list[str]:
    """Returns the groups to look up for a run of a query, without those that are only grammar."""
    found = []
    for part in filter(None, STOP_PHRASES.split(KOREAN_ENDING.sub("", run))):
        found += _groups(part, 3) if _LETTER.match(part) else _content_groups(part)
    return found


def korean_stems(pair: str) -> list[str]:
    """Returns the first syllable of a Korean pair, if the second may be its ending."""
    if len(pair) != 2 or not "가" <= pair[0] <= "힣":
        return []
    is_closed = len(unicodedata.normalize("NFD", pair[0])) == 3
    return [pair[0]] if pair[1] in (KOREAN_AFTER_CONSONANT if is_closed else KOREAN_AFTER_VOWEL) else []


def _content_groups(run: str) -> list[str]:
    """Returns the pairs between the grammar. One character there may be a word, or half of one such as 目的."""
    pieces = list(_CONTENT.finditer(run))
    if not pieces or (len(run) == 2 and not _HIRAGANA.search(run)):
        return [group for group in _groups(run, 2) if group.strip(GRAMMAR)]
    found = []
    for piece in pieces:
        found += _groups(piece[0], 2)
        if len(piece[0]) == 1:
            found += _groups(run[max(piece.start() - 1, 0) : piece.end() + 1], 2)
    return found


def _groups(run: str, size: int) -> list[str]:
    return [run[at : at + size] for at in range(max(len(run) - size + 1, 1))]
