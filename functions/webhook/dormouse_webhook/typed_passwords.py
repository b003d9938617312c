"""Tells whether a message holds a password, for the minutes in which a person has been asked for one."""

import re

from dormouse.accounts import connect_words

MAX_CHARS = 300
FOUR_GROUPS = r"(?i)(?<![\w-])(?=([a-z]{4}(?:[\s-][a-z]{4}){3})(?![\w-]))"
"""An app password as Google, Apple and Yahoo show it. So is "what does that mean"."""
CONSONANTS = r"(?i)[b-df-hj-np-tv-xz]{3}"
LABELLED = r"(?i)(?:password|passwort|contraseña|пароль|密码)\W*(?:(?:is|ist|es|是)\W+)?(\S+)\s*$"
LETTERS = r"[A-Za-z]{16}"
MIXED = r"(?=.*[A-Za-z])(?=.*\d|.*[a-z][A-Z].*[a-z][A-Z])[!-~]{8,}"


def is_in(text: str) -> bool:
    """Returns whether a short message is a password, names one, or has an app password in it."""
    if len(text) > MAX_CHARS:
        return False
    labelled = re.search(LABELLED, text)
    return _is_one_word(labelled[1] if labelled else text) or any(
        _is_random(groups, is_alone=groups == text) for groups in re.findall(FOUR_GROUPS, text)
    )


def _is_one_word(word: str) -> bool:
    if "://" in word or word.startswith("/") or connect_words.address_in(word):
        return False
    return bool(re.fullmatch(MIXED, word) or (re.fullmatch(LETTERS, word) and not _count_common([word])))


def _is_random(groups: str, *, is_alone: bool) -> bool:
    parts = re.split(r"[\s-]", groups)
    if is_alone or groups.count("-") == len(parts) - 1:
        return _count_common(parts) <= 1
    return not _count_common(parts) and any(re.search(CONSONANTS, each) for each in parts)


def _count_common(words: list[str]) -> int:
    # Imported late, since few messages need the lists of words.
    from dormouse.formats import short_answers
    from dormouse.formats.languages import stop_words

    return sum(short_answers.is_common(word) or word.lower() in stop_words.of("english") for word in words)
