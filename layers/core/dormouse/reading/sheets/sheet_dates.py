"""Shows a spreadsheet's dates, times and durations in one notation, whatever their format's order and language."""

import datetime
import re
from dataclasses import dataclass

from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from dormouse.reading import marks

ELAPSED = re.compile(r"\[(?:h+|m+|s+)\]")
DAYS_IN_A_TOTAL = 3650
"""Up to this many days, a value that is shown as a time of day is a sum of times. Past it, it is a date."""


@dataclass(frozen=True)
class DateFormat:
    """What a date format shows of a value."""

    parts: str
    """Letters for the year (y), month (m), day (d), weekday (w), time of day (t) and elapsed time (e)."""
    before: str = ""
    after: str = ""

    def days(self, value: float, is_1904: bool) -> str:
        """Returns the text for a count of days."""
        try:
            if "e" in self.parts or (value < 0 and self.parts == "t"):
                return self._worded(_duration(value))
            if value < 0 and not is_1904:  # Only Excel refuses these. Other programs count back from its first day.
                return f"{self.moment(WINDOWS_EPOCH + datetime.timedelta(value))} [stored: {value:.15g}]"
            moment = from_excel(value, MAC_EPOCH if is_1904 else WINDOWS_EPOCH)
        except (OverflowError, ValueError):
            return f"{value:.15g} [not a valid date]"
        if not isinstance(moment, datetime.datetime):
            return self._worded(_trimmed(str(moment)))
        if self.parts == "t" and value < DAYS_IN_A_TOTAL:
            return f"{self._worded(_trimmed(str(moment.time())))} {marks.labelled('stored', _duration(value))}"
        return self.moment(moment)

    def moment(self, moment: datetime.datetime) -> str:
        full = _trimmed(str(moment)).removesuffix(" 00:00:00")
        pattern = {"ym": "%Y-%m", "y": "%Y", "m": "%B", "w": "%A"}.get(self.parts)
        if not pattern:
            return self._worded(full)
        shown = moment.strftime(pattern)
        if full == f"{shown}-01":
            return self._worded(shown)
        return f"{self._worded(shown)} {marks.labelled('stored', full)}"

    def _worded(self, text: str) -> str:
        return f"{self.before} {text} {self.after}".strip()


FULL = DateFormat("ymdt")


def format_of(tokens: list[str], literals: list[str]) -> DateFormat | None:
    """Returns the date format that a format code's tokens make, if any. `literals` has each token as text."""
    codes = [token.lower() for token in tokens]
    if any(map(ELAPSED.fullmatch, codes)):
        return DateFormat("e")
    places = [index for index, code in enumerate(codes) if code in (*"ymdhsegba0", "am/pm", "a/p")]
    letters = "".join(code if code in tuple("ymdhseba") else " " for code in codes)
    has_time = "h" in letters or "s" in letters
    shown = {
        "y": re.search("[ye]|bb", letters),
        "m": "mmm" in letters or ("m" in letters and not has_time),
        "d": re.search("(?<!d)dd?(?!d)", letters),
        "w": re.search("ddd|aaa", letters),
        "t": has_time,
    }
    if not (parts := "".join(part for part, is_shown in shown.items() if is_shown)):
        return None
    return DateFormat(parts, _words(literals[: places[0]]), _words(literals[places[-1] + 1 :]))


def _words(literals: list[str]) -> str:
    """Returns the text beside a date if it is a word, such as UTC. One letter, such as 日, only names a part."""
    text = "".join(literals).strip()
    return text if sum(map(str.isalpha, text)) > 1 else ""


def _duration(days: float) -> str:
    minutes, milliseconds = divmod(round(abs(days) * 86_400_000), 60_000)
    text = f"{'-' if days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
    return _trimmed(text)


def _trimmed(time: str) -> str:
    return time.rstrip("0").rstrip(".") if "." in time else time
