"""Masks the one-time codes and the password-reset, sign-in and verification links in a mail's text.

Whoever has one can take over an account, so the model sees none unless the person asks for it.
"""

import base64
import re
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from dormouse.accounts import masking_words as words

CODE_MASK = "[code hidden: mail_read with show_codes shows it]"
LINK_MASK = "[sign-in link hidden: mail_read with show_codes shows it]"
INVISIBLE = r"[\u200b-\u200d\u2060\ufeff\u00ad]"
URL = r"(?i:https?://|\bwww\.)[^\s<>\"()\[\]，。]++"
CANDIDATE = (
    r"(?<![0-9A-Za-z#$€£¥№+@/=&%-])(?<![0-9A-Za-z][.,_])(?<!\d[: ])(?<![$€£©] )"
    r"(?:\d(?:\s{1,2}\d){3,7}|\d(?: \| \d){3,7}|\d{3}[^\S\n]\d{3}|\d{4}[^\S\n]\d{4}|\d\d \d\d \d\d"
    r"|[0-9A-Za-z]{1,8}+(?:-[0-9A-Za-z]{3,8}+){1,4}|[0-9A-Za-z]{4,12}+)"
    r"(?![0-9A-Za-z@%/-]|[.,:_][0-9A-Za-z]| \d{2,4}\b(?! (?i:min))| ?(?:[€$£₽元年]|руб|USD|EUR))"
)
NO_CODE = r"\d{3}-\d{3}-\d{4}|1-\d{3}-.*|\d{1,4}(st|nd|rd|th|am|pm|min|px|-[a-z]+)"
SHORT_CODE = r"(?=.*\d)\w{4,8}"
DOUBTFUL = r"(19|20)\d\d|[A-Z]{4,}\d{1,4}"
"""A year, or the form of a discount code. It counts only if it is announced as a one-time code."""
TOKEN = r"[0-9A-Za-z_-]{8,}+"
NO_PROOF = r"(?i)(?<=[?&])(utm_\w{1,20}|lang|locale|hl|ref|source)=[^&]*"
"""The parts of a query that are the same for everyone."""
ANNOUNCED = r" ?([:：是为]|\b(is|ist|lautet|es|est))\W{0,8}"
SENTENCE_END = r"[.!?](?=\s)|[。！\n]"
INLINE_CHARS = 90
"""How far a code's name may be from it, within a sentence."""
NEAR_CHARS = 400
"""How far that name may be from a code that has a line of its own."""
OTHER_CHARS = 30
"""How far a word such as "order" reaches."""
TERSE_CHARS = 200
"""Up to this length, a mail may be nothing but its code."""
MAX_URL_CHARS = 4000
MAX_PASSWORDS = 5


def masked(text: str) -> str:
    """Returns a mail's subject or body with its codes and sign-in links masked."""
    return Secrets(text).masked(text)


class Secrets:
    """The codes and links that a mail's whole text holds. Each is then masked wherever it stands."""

    def __init__(self, text: str) -> None:
        self._text = text
        # A link's address says nothing of the numbers around it, and would count as distance.
        self._prose = re.sub(INVISIBLE, "", re.sub(URL, "URL", text))
        self._lower = _lower(self._prose)
        self._keeps_secret = bool(re.search(words.KEEP_SECRET, self._lower))

    def masked(self, text: str) -> str:
        """Returns any part of the mail's text with them masked."""
        if self._codes:
            text = re.sub(INVISIBLE, "", text)
        pieces = re.split(f"({URL})", text)
        return "".join(self._url(each) if index % 2 else self._words(each) for index, each in enumerate(pieces))

    def _words(self, text: str) -> str:
        for password in self._passwords:
            text = text.replace(password, CODE_MASK)
        if not self._codes:
            return text
        return re.sub(CANDIDATE, lambda found: CODE_MASK if _bare(found[0]) in self._codes else found[0], text)

    def _url(self, found: str) -> str:
        url = found.rstrip(".,;:!?*'")
        has_code = bool(self._codes) and not self._codes.isdisjoint(re.findall(r"[0-9A-Za-z]+", url))
        return LINK_MASK + found[len(url) :] if has_code or url in self._links else found

    @cached_property
    def _names(self) -> list[re.Match[str]]:
        """The words that say what a number is, in order: `one_time`, `any` or `other`."""
        pattern = f"(?P<one_time>{words.ONE_TIME_CODE})|(?P<any>{words.ANY_CODE})|(?P<other>{words.OTHER_THING})"
        return list(re.finditer(pattern, self._lower))

    @cached_property
    def _is_about_signing_in(self) -> bool:
        if any(name["one_time"] for name in self._names):
            return True
        is_yours = re.search(words.YOUR_CODE, self._lower)
        if self._has_other_topic:
            return bool(is_yours and (self._keeps_secret or re.search(words.IS_YOUR_CODE, self._lower)))
        return bool(self._keeps_secret or is_yours or re.search(words.SIGNING_IN, self._lower))

    @cached_property
    def _has_other_topic(self) -> bool:
        return bool(re.search(words.OTHER_TOPIC, self._lower))

    @cached_property
    def _delivers_code(self) -> bool:
        """Whether the mail was sent to deliver a code, so that six digits are one wherever they stand."""
        beginning = self._lower[:TERSE_CHARS]
        says_so = re.search(words.SIGNING_IN, beginning) or re.search(words.ONE_TIME_CODE, beginning)
        return self._is_about_signing_in and bool(self._keeps_secret or says_so)

    @cached_property
    def _codes(self) -> set[str]:
        starts = [name.start() for name in self._names]
        candidates = []
        for found in re.finditer(CANDIDATE, self._prose):
            if _has_form_of_code(found[0]):
                index = bisect_right(starts, found.start() - 1)
                near = self._names[max(index - 6, 0) : index], self._names[index : index + 3]
                candidates.append(_Candidate(self._lower, found, *near))
        codes = [each for each in candidates if self._is_code(each)]
        if not codes and self._must_hold_code:
            codes = [
                each for each in candidates if re.fullmatch(SHORT_CODE, _bare(each.found[0])) and each.is_unexplained()
            ]
        return {_bare(each.found[0]) for each in codes}

    @property
    def _must_hold_code(self) -> bool:
        """Whether a short mail speaks of a code. If the wording points to none, any number may be it."""
        is_short = len(self._lower) <= 2 * TERSE_CHARS and not self._has_other_topic
        return is_short and bool(re.search(words.ANY_CODE if self._delivers_code else words.CODE_LABEL, self._lower))

    def _is_code(self, candidate: "_Candidate") -> bool:
        if self._is_about_signing_in and candidate.is_named_as_code():
            return True
        word = _bare(candidate.found[0])
        if not re.fullmatch(SHORT_CODE, word) or not candidate.is_unexplained():
            return False
        is_terse = len(self._lower) <= TERSE_CHARS and not self._has_other_topic
        if is_terse and candidate.has_own_line():
            return True
        if not word.isdecimal():
            return False
        if len(word) >= 6 and candidate.has_own_paragraph() and not self._has_other_topic:
            return True  # That is how a code is set, in any language.
        if len(word) >= 6 and (self._delivers_code or (is_terse and re.search(words.ANY_CODE, self._lower))):
            return True
        return candidate.has_label(words.YOUR_CODE if self._has_other_topic else words.CODE_LABEL)

    @cached_property
    def _delivers_link(self) -> bool:
        """Whether the mail was sent to deliver such a link, so that even "Continue" is one."""
        subject = self._lower.partition("\n")[0]
        if re.search(words.LINK_ACTION, self._lower if self._keeps_secret else subject):
            return True
        has_link = re.search(words.LINK, self._lower if self._keeps_secret else subject)
        return bool(
            re.search(words.SIGN_IN_SUBJECT, subject) or (has_link and re.search(words.SIGN_IN_ACTION, self._lower))
        )

    @cached_property
    def _passwords(self) -> list[str]:
        found = re.findall(words.GIVEN_PASSWORD, self._prose, re.IGNORECASE)
        return [
            each
            for each in found[:MAX_PASSWORDS]
            if not each.rstrip(".,!").isalpha() and not each.startswith(("URL", "["))
        ]

    @cached_property
    def _links(self) -> set[str]:
        links, end = set(), 0
        for found in re.finditer(URL, self._text):
            url, before = found[0].rstrip(".,;:!?*'"), self._text[max(end, found.start() - NEAR_CHARS) : found.start()]
            end = found.end()
            after = re.split(f"{SENTENCE_END}|http|\\[", self._text[end : end + INLINE_CHARS])[0]
            if _is_secret_link(url, before.lower(), after.lower(), is_expected=self._delivers_link):
                links.add(url)
        return links


@dataclass
class _Candidate:
    """Something with the form of a code, and the names that stand before and after it."""

    text: str
    found: re.Match[str]
    before: list[re.Match[str]]
    after: list[re.Match[str]]

    def is_unexplained(self) -> bool:
        return not re.fullmatch(DOUBTFUL, self.found[0]) and not self._is_other_thing()

    def has_label(self, label: str) -> bool:
        """Returns whether it directly follows such a name, as in "PIN 1234" or "the code is 1234"."""
        left = self.text[max(self.found.start() - INLINE_CHARS, 0) : self.found.start()]
        return bool(re.search(rf"({label})({ANNOUNCED}|\W{{0,4}})\Z", left))

    def is_named_as_code(self) -> bool:
        is_yours = re.match(f" {words.IS_YOUR_CODE}", self.text[self.found.end() : self.found.end() + INLINE_CHARS])
        if self._precedes_its_name() and (is_yours or (self.after and self.after[0]["one_time"])):
            return True
        if self._is_other_thing():
            return False
        if re.fullmatch(DOUBTFUL, self.found[0]):
            name = self.before[-1] if self.before else None
            if self.found[0].isdecimal() and self.has_own_paragraph():
                return any(each["one_time"] for each in self.before)
            return bool(
                name and name["one_time"] and re.fullmatch(ANNOUNCED, self.text[name.end() : self.found.start()])
            )
        if self.has_own_line():
            near = (name for name in (*self.before, *self.after) if not name["other"])
            return any(abs(name.start() - self.found.start()) < NEAR_CHARS for name in near)
        return self._follows_its_name() or self._precedes_its_name()

    def _is_other_thing(self) -> bool:
        """Returns whether it is named as in "order 4711", "promo code: X" or "the code for the gate is 4711"."""
        start = self.found.start()
        for name in reversed(self.before):
            between = self.text[name.end() : start].rstrip(" \n*:")
            if (
                name["one_time"]
                or len(between) > OTHER_CHARS
                or re.search(r"[.!?]\s\D|[a-z]{4}[.!?]$|[。，\n]", between)
            ):
                return False
            if name["other"]:  # In "your verification code for order 4711 is 123456", the order has had its number.
                return not re.search(r"\d", between) and not self._ends_sentence_of_code(name, between)
            start = name.start()
        return False

    def _ends_sentence_of_code(self, other: re.Match[str], between: str) -> bool:
        """Returns whether it stands as in "the security code for your booking is 123456"."""
        names = [name for name in self.before if name["one_time"] and self._is_in_sentence(name)]
        return bool(names and not re.match(words.PLACE, other[0]) and re.search(r"\b(is|lautet|es|est)$", between))

    def _is_in_sentence(self, name: re.Match[str]) -> bool:
        if self.found.start() - name.end() > INLINE_CHARS:
            return False
        return not re.search(r"[.!?]\s|[。！]|[^:\s]\s*\n\n", self.text[name.end() : self.found.start()])

    def has_own_line(self) -> bool:
        start, end = self.found.span()
        left, right = self.text[max(start - 40, 0) : start], self.text[end : end + 40]
        return bool(re.search(r"(\A|[\n|])[^\w\n]*\Z", left) and re.match(r"[^\w\n]*([\n|]|\Z)", right))

    def has_own_paragraph(self) -> bool:
        start, end = self.found.span()
        left, right = self.text[max(start - 40, 0) : start], self.text[end : end + 40]
        return bool(re.search(r"\n\s*\n[ *#`]*\Z", left) and re.match(r"[ *`]*(\n\s*\n|\s*\Z)", right))

    def _follows_its_name(self) -> bool:
        name = next((name for name in reversed(self.before) if not name["other"]), None)
        if not name or not self._is_in_sentence(name):
            return False
        between = self.text[name.end() : self.found.start()]
        is_announced = bool(re.search(f"{ANNOUNCED}$", between))
        if not re.search(r"\d", self.found[0]):
            return is_announced
        return is_announced or len(between) <= (OTHER_CHARS if name["one_time"] else 4)

    def _precedes_its_name(self) -> bool:
        right = self.text[self.found.end() : self.found.end() + INLINE_CHARS]
        if not re.search(r"[\d-]", self.found[0]) and not right.startswith(" is your"):
            return False
        if re.match(words.TO_SIGN_IN, right):
            return True
        sentence = re.split(SENTENCE_END, right)[0]
        is_named = bool(self.after) and self.after[0].start() < self.found.end() + len(sentence)
        return is_named and not self.after[0]["other"] and bool(re.match(words.IS_YOUR, right))


def for_card(subject: str) -> str:
    """Returns a subject with dots for its codes and links, since the model can read a card in the history."""
    return masked(subject).replace(CODE_MASK, "…").replace(LINK_MASK, "…")


def _lower(text: str) -> str:
    """Returns the text in lower case with plain spaces, and with every character in its place."""
    return text.replace("İ", "i").replace("\u00a0", " ").lower()


def _bare(code: str) -> str:
    return re.sub(r"^[A-Z]{1,2}-(?=\d+$)|[\s|-]", "", code)


def _has_form_of_code(word: str) -> bool:
    if re.fullmatch(NO_CODE, word):
        return False
    return bool(re.search(r"\d", word)) or (word.isupper() and len(word) >= 5) or word.count("-") >= 3


def _is_secret_link(url: str, before: str, after: str, *, is_expected: bool) -> bool:
    """Returns whether a link signs its holder in. `is_expected` says that the mail was sent to deliver such a link."""
    address = re.sub(r"^(\w+://)?[^/?#]*/?", "", unquote(unquote(url[:MAX_URL_CHARS])))
    address = re.sub(NO_PROOF, "", address)
    label = found[1] if (found := re.search(r"\[([^\[\]]{0,200})\]+\($", before)) else ""
    sentence = re.split(r"[.!?。]\s(?=.*\w)|\n\n(?=.*\w)", before.rstrip(" \n<"))[-1] + after
    if re.search(words.ORDINARY_LINK, label or sentence[-40:]) and not re.search(r"reset|recover|magic|verif", address):
        return False
    if any(map(_is_secret_address, _targets(address))):
        return True
    is_said = bool(re.search(words.LINK_ACTION, sentence)) or (is_expected and not before.endswith("![]("))
    return is_said and bool(re.search(r"[\dA-Z]|=\w|[a-z]{20}", address))


def _targets(address: str) -> list[str]:
    """Returns an address, and those that a click tracker holds in it as base64."""
    targets = [address]
    for token in re.findall(TOKEN, address):
        with suppress(ValueError):
            decoded = base64.urlsafe_b64decode(token + "==").decode("latin-1")
            targets += re.findall(r"https?:[\\/]+[^/\s]+(/[!-~]+)", decoded)
    return targets


def _is_secret_address(address: str) -> bool:
    """Returns whether an address names such an action, and holds anything more, which may be its token."""
    parts = re.findall(r"[^/?&=#]+", address.lower())
    is_plain = [not re.sub(rf"{words.ADDRESS_WORDS}|[\W_]", "", each) for each in parts]
    named = (
        place
        for place, each in enumerate(parts)
        if is_plain[place] and re.search(words.SECRET_ADDRESS, re.sub(r"[\W_]", "", each))
    )
    if (first := next(named, None)) is not None and not all(is_plain[first:]):
        return True
    return bool(re.search(words.SIGN_IN_ADDRESS, address.lower()))
