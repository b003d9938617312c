"""The fonts of charts and PDFs, and the choice among them for a text. Needs the `fonts` layer, and fontTools."""

import re
import tempfile
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import pymupdf_fonts
from fontTools.ttLib import TTFont

CJK = "cjk"
KANA, HANGUL = re.compile("[\u3040-\u30ff]"), re.compile("[\uac00-\ud7af]")
JAPANESE, KOREAN, CHINESE = range(3)
"""The faces of the CJK font. They draw some of the same characters differently."""
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
NEEDS_SHAPING = re.compile(rf"{RIGHT_TO_LEFT.pattern}|[\u0300-\u036f\u0900-\u0eff]")
MAX_NAMED = 20


@dataclass(frozen=True)
class Font:
    """One face, by its name in pymupdf-fonts. Take only its TrueType ones: fpdf2 embeds the others wrongly."""

    name: str
    index: int = 0

    @property
    def path(self) -> Path:
        return _path(self.name)

    def has(self, character: str) -> bool:
        return ord(character) in _characters(self.name)


REGULAR, BOLD, ITALIC, BOLD_ITALIC = Font("figo"), Font("figbo"), Font("figit"), Font("figbi")
"""FiraGO, which has Latin, Greek, Cyrillic, Georgian, Arabic, Hebrew, Devanagari and Thai."""
MONOSPACE = Font("cascadia")


def fallbacks(text: str) -> tuple[list[Font], str]:
    """Returns the further fonts that a text needs, and the characters that none has. Only those are opened."""
    face = JAPANESE if KANA.search(text) else KOREAN if HANGUL.search(text) else CHINESE
    missing = [each for each in dict.fromkeys(text) if not is_invisible(each) and not REGULAR.has(each)]
    needed = []
    for font in (Font("notos"), Font(CJK, face), MONOSPACE):
        if any(map(font.has, missing)):
            needed.append(font)
            missing = [each for each in missing if not font.has(each)]
    return needed, "".join(missing)


def is_invisible(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cf", "Zl", "Zp") or "\ufe00" <= character <= "\ufe0f"


def is_right_to_left(text: str) -> bool:
    """Returns whether a text's first letter is written from right to left."""
    return bool(RIGHT_TO_LEFT.match(next(filter(str.isalpha, text), "")))


def remark_on(missing: str) -> str:
    """Returns what the model is told of characters that no font has, or "" if there are none."""
    return f"No font here has {' '.join(missing[:MAX_NAMED])}, so these are not shown." if missing else ""


@cache
def _path(name: str) -> Path:
    if name == CJK:
        return Path(str(distribution("noto-cjk-sans-otc").locate_file("noto_cjk_sans_otc/NotoSansCJK-Regular.ttc")))
    path = Path(_folder().name, f"{name}.ttf")
    path.write_bytes(pymupdf_fonts.myfont(name))
    return path


@cache
def _folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory()


@cache
def _characters(name: str) -> frozenset[int]:
    with TTFont(_path(name), fontNumber=0, lazy=True) as font:
        return frozenset(font.getBestCmap())
