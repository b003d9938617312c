"""Looks up cities, states and countries by name, in an index that `layers/build_places.py` builds.

Its data are from GeoNames (CC BY 4.0) and the Unicode CLDR: see places.LICENSE. It is a zip file of sorted lines, so
that a look-up unpacks only the names that begin alike.
"""

import re
import unicodedata
import zipfile
import zlib
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

INDEX = Path(__file__).with_name("places.zip")
MEMBERS = 64
OTHER_NAME = "*"
"""The mark of a name that is not a place's main one."""
OTHER_NAME_SHARE = 0.01
MAX_QUALIFIER_WORDS = 4
PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "&": "and"})
SHORT_WORDS = {"saint": "st", "sankt": "st", "fort": "ft", "mount": "mt", "the": ""}


class Place(NamedTuple):
    """A city, or the part of a state or a country that is in one time zone."""

    label: str
    path: str
    """`COUNTRY/` for a country, `COUNTRY/STATE/` for a state, and `COUNTRY/STATE/ID` for a city."""
    zone: str
    weight: float
    """How likely it is to be the one meant, compared with others of its name."""

    @property
    def is_region(self) -> bool:
        return self.path.endswith("/")

    def is_called(self, name: str) -> bool:
        """Returns whether this is its main name."""
        return spelling(self.label.partition(",")[0]) == spelling(name)

    def is_in(self, other: "Place") -> bool:
        """Returns whether this lies in a region, or in the same state as a city."""
        return self.path.startswith(other.path.rpartition("/")[0] + "/")


def spelling(name: str) -> str:
    """Returns a name without case, accents, spaces and punctuation."""
    plain = re.sub(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]", "", unicodedata.normalize("NFKD", name.casefold()))
    words = "".join(
        each if unicodedata.category(each)[0] in "LMN" and each not in "ʻʼ" else " "
        for each in unicodedata.normalize("NFC", plain).translate(PLAIN_LETTERS)
    )
    return "".join(SHORT_WORDS.get(word, word) for word in words.split())


def member_of(key: str) -> str:
    """Returns the name of the index's member that holds a spelling."""
    return str(zlib.crc32(key[:2].encode()) % MEMBERS)


def named(name: str) -> list[Place]:
    """Returns the places that have exactly this name, in any language."""
    key = spelling(name)
    numbers = _read(member_of(key)).partition(f"\n{key}\t".encode())[2].partition(b"\n")[0].decode().split()
    found = []
    for number in numbers:
        label, path, zone, weight = _places()[int(number.rstrip(OTHER_NAME))].decode().split("\t")
        found.append(Place(label, path, zone, float(weight) * (OTHER_NAME_SHARE if OTHER_NAME in number else 1)))
    return found


def qualified(text: str) -> list[Place]:
    """Returns the places for a name that is followed by its state or country, such as `Portland, Maine`.

    For a town that the index lacks, it returns the state or country, if a comma sets that off.
    """
    if "," in text:
        name, *qualifiers = text.split(",")
        found, known = named(name), list(filter(None, map(named, qualifiers)))
        for outer in known:
            # The name may be the wider one, as in "Germany, Berlin".
            found = _within(found, outer) or _within(outer, [each for each in found if each.is_region]) or outer
        return found if known else []
    words = text.split()
    for count in range(1, min(len(words), MAX_QUALIFIER_WORDS + 1)):
        start, end = named(" ".join(words[:-count])), named(" ".join(words[-count:]))
        if found := _within(start, end) or _within(end, [each for each in start if each.is_region]):
            return found
    return []


def similar(name: str) -> str | None:
    """Returns the name of a well-known place that `name` may be a misspelling of, if there is one."""
    known = {spelling(each): each for each in _read("well-known").decode().split("\n")}
    key = spelling(name)
    alike = [each for each in known if each[:1] == key[:1] and abs(len(each) - len(key)) <= 1]
    near = get_close_matches(key, alike, n=1, cutoff=0.82)
    return known[near[0]] if near and len(key) > 4 else None


def _within(found: list[Place], outer: list[Place]) -> list[Place]:
    return [place for place in found if any(place.is_in(each) for each in outer)]


@cache
def _places() -> list[bytes]:
    return _read("places").split(b"\n")[1:]


def _read(member: str) -> bytes:
    with zipfile.ZipFile(INDEX) as archive:
        return b"\n" + archive.read(member)
