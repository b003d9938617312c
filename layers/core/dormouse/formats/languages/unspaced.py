"""Stands in for the words of scripts without spaces, by overlapping groups of characters.

Korean has spaces, but joins endings to its words, and is treated alike.
"""

import re

SYLLABLES = r"\u3005\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
LETTERS = r"\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
"""Thai, Lao, Burmese and Khmer, where a character is one sound and two say little."""

STOP_PHRASES = re.compile(
    "为什么|為什麼|什么时候|什麼時候|什么|什麼|怎么样|怎么|怎麼|哪里|哪裡|哪儿|哪个|多少|我们|我們|你们|他们|她们|这个|那个"
    "|這個|那個|是不是|有没有|请问|ですか|でした|ました|ません|ください|について|です|ます|いつ(?!も)|どこ|だれ|なぜ|どうして"
    "|อะไร|ที่ไหน|เมื่อไหร่|เมื่อไร|อย่างไร|ยังไง|ทำไม|เท่าไหร่|ใคร|ไหม|ครับ|ค่ะ|ของฉัน|ฉัน|เกี่ยวกับ"
)
GRAMMAR = frozenset("的了是在我你他她它吗嗎呢吧和与與也都就很把被这這那哪谁誰私何はがをにのでともへか")
"""Chinese and Japanese characters that are mostly grammar."""
KOREAN_ENDING = re.compile(
    "(?<=..)(?:에서는|에게|한테|으로|부터|까지|입니다|이에요|예요|했어요|합니다|해요|하다|[이가의도로와과])$"
    "|(?<=.)(?:에서|[었았]어요|[었았]다|습니다|[은는을를])$"
)
KOREAN_AFTER_ONE = frozenset("이가에의도로과와다어아고으")
"""What follows a word of one syllable as its ending, but may as well be the second half of a longer word."""

_LETTER = re.compile(f"[{LETTERS}]")
_CHARACTER = re.compile(f"[{SYLLABLES}{LETTERS}]")


def is_unspaced(word: str) -> bool:
    """Says whether a word is in one of these scripts."""
    return bool(_CHARACTER.match(word))


def indexed(run: str) -> list[str]:
    """Returns every group that a query may ask for, in the order of the text."""
    sizes = (2, 3) if _LETTER.match(run) else (1, 2)
    return [run[at : at + size] for at in range(len(run)) for size in sizes if at + size <= len(run)] or [run]


def queried(run: str) -> list[str]:
    """Returns the groups to look up for a run of a query, without those that are only grammar."""
    size = 3 if _LETTER.match(run) else 2
    parts = STOP_PHRASES.split(KOREAN_ENDING.sub("", run))
    groups = [part[at : at + size] for part in parts for at in range(max(len(part) - size + 1, 1))]
    return [group for group in groups if not GRAMMAR.issuperset(group)]


def single_words(pair: str) -> list[str]:
    """Returns the character of a pair that may be a word by itself, because the other is grammar or an ending."""
    if len(pair) != 2 or _LETTER.match(pair):
        return []
    first, second = pair
    if first >= "\u3400" and first not in GRAMMAR and (second in GRAMMAR | KOREAN_AFTER_ONE or "ぁ" <= second <= "ゖ"):
        return [first]
    return [second] if first in GRAMMAR and second >= "\u3400" and second not in GRAMMAR else []
