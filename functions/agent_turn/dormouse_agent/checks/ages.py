"""Reads ages such as "5 minutes ago", so that one that only grew is told from one of a new event."""

import math
import re
from typing import NamedTuple

from dormouse_agent.checks.noise import DAY, LABEL, MASK

STALE_SECONDS = 600
"""How long ago a page may have been made, since sites keep copies."""
UNITS = {
    1: r"s|secs?|se[ckg][ou]nd\w*|секунд\w*|秒|초",
    60: r"m|mins?|minu\w+|минут\w*|分[钟鐘]?|분",
    3600: r"h|hrs?|hours?|stunden?|std|heures?|horas?|or[ae]|uur|час\w*|時間|小[时時]|시간",
    DAY: r"d|days?|tag(?:en)?|jours?|d[ií]as?|giorn[oi]|dag(?:en)?|день|дн\w+|[日天일]",
    7 * DAY: r"w|weeks?|wochen?|semaines?|semanas?|settiman[ae]|weken|недел\w+|週間?|[周주]",
    30.44 * DAY: r"mo|months?|monat(?:en)?|mois|m[eê]s(?:es|e|i)?|maand(?:en)?|месяц\w*|[かヶ个個]月|개월",
    365.25 * DAY: r"y|years?|jahr(?:en)?|ans?|a[ñn]os?|ann[oi]|jaar|год\w*|лет|[年년]",
}
"""The words for each unit, by its seconds."""
AGE = re.compile(
    rf"(?P<label>\b(?:{LABEL})[:* ]{{1,6}})?"
    r"(?:\bjust now\b|(?P<before>\b(?:vor|il y a|hace|há) )?(?:\b(?:about|over|almost|less than) )?"
    r"(?:(?<![\d.,])(?P<count>\d{1,3}) ?|\b(?:an?|a few|eine[mr]|un[ae]?|uma?) )"
    rf"(?P<unit>{'|'.join(UNITS.values())})(?(before)\b|(?: (?:ago|fa|geleden|назад)\b| ?[前전])))",
    re.IGNORECASE,
)


class Span(NamedTuple):
    """The times between which an event lies, going by its age."""

    earliest: float
    latest: float

    def overlaps(self, other: "Span") -> bool:
        return self.earliest <= other.latest and other.earliest <= self.latest


def taken_out(line: str, at: float) -> tuple[str, tuple[Span, ...]]:
    """Returns a line with its ages masked, and when their events were. `at` is when it was fetched."""
    spans = tuple(_span(found, at) for found in AGE.finditer(line))
    return AGE.sub(rf"\g<label>{MASK}", line) if spans else line, spans


def _span(found: re.Match[str], at: float) -> Span:
    """Returns an age's span. That of a stamp, as in "updated 5 minutes ago", has no end, since it keeps moving."""
    word = found["unit"] or "s"
    unit = next(seconds for seconds, words in UNITS.items() if re.fullmatch(words, word, re.IGNORECASE))
    age = int(found["count"] or 1) * unit
    is_stamp = age < (DAY if found["label"] else 60)
    return Span(at - age - unit - STALE_SECONDS, math.inf if is_stamp else at - age + unit)
