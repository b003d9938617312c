"""Writes a page of search results for the model, with what was and was not searched."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from dormouse.accounts.masking import masked
from dormouse.formats import time_zones
from dormouse.sdk import CallContext
from dormouse.tools.wire import NotRunError
from dormouse_tools.mail import folder_search, summaries
from dormouse_tools.mail.account_search import Findings, Row
from dormouse_tools.mail.arrivals import Position
from dormouse_tools.mail.criteria import END_OF_TIME, Criteria
from dormouse_tools.mail.folders import Folder

PAGE = 20
MAX_NAMED = 40
FOLDER_CHARS = 100
CURSOR = re.compile(r"([0-9]{1,10})\.([0-9a-f-]{0,20})\.([0-9]{1,10})")
MAY_BE_A_GUESS = re.compile(r"[\d=/]")
"""What a query needs in order to try out a code or a link, piece by piece."""


def start_of(page: str, wanted: Criteria) -> Position:
    """Returns the position before which a page begins. Unlike a number, it holds while mail comes and goes."""
    end = Position(wanted.until + 1, "", 0)
    if page.strip() in ("", "1"):
        return end
    if not (found := CURSOR.fullmatch(page.strip())):
        raise NotRunError("page: give the value at the end of the previous result, or leave it out.")
    return min(end, Position(min(int(found[1]), END_OF_TIME), found[2], int(found[3])))


@dataclass(frozen=True)
class Listing:
    """The findings of all accounts that answered."""

    context: CallContext
    wanted: Criteria
    findings: Sequence[Findings]

    @property
    def rows(self) -> list[Row]:
        """The mails that were found, the newest first."""
        return sorted((row for each in self.findings for row in each.rows), key=lambda row: row.position, reverse=True)

    def shown(self, count: int) -> list[Row]:
        return [row for row in self.rows[:count] if not self._would_reveal_code(row)]

    def line(self, row: Row) -> str:
        has_folders = len({folder.name for each in self.findings for folder in each.hits}) > 1
        place = [row.folder] if has_folders else []
        place += [row.account] if len(self.findings) > 1 else []
        zone, where = time_zones.of(self.context.caller), summaries.field(" of ".join(place), 2 * FOLDER_CHARS)
        return row.mail.line(zone, where, with_codes=self.context.asks_for_codes)

    def page(self, *, is_first: bool) -> str:
        hits = [each for found in self.findings for each in found.hits.values()]
        rows, shown, total = self.rows[:PAGE], self.shown(PAGE), sum(each.total for each in hits)
        reached = max((each.reached for each in hits if each.reached), default=None)
        last = rows[-1].position if rows and total > len(rows) else None
        end = max(filter(None, (last, reached)), default=None)
        total -= len(rows) - len(shown)
        lines = [self._heading(total, len(shown), is_first=is_first, is_whole=not reached), *map(self.line, shown)]
        if reached and end == reached:
            day = datetime.fromtimestamp(reached.arrived, time_zones.of(self.context.caller))
            lines.append(f"[Mail from before {day:%Y-%m-%d %H:%M} is not fully searched yet, so more may match.]")
        lines += self.notes(with_others=is_first)
        if end:
            lines.append(f'[For older mail, call again with the same arguments and page="{".".join(map(str, end))}".]')
        return "\n".join(lines)

    def notes(self, *, with_others: bool) -> Iterator[str]:
        for found in self.findings:
            others = f" Other folders: {_names(found.others)}." if found.others and with_others else ""
            missed = f" Could not search: {_names(found.missed)}. Give one as folder." if found.missed else ""
            yield f"[Searched {_names(found.hits)} of {found.account}.{missed}{others}]"
            if any(each.is_filtered_here for each in found.hits.values()):
                yield (
                    "[That server searches only ASCII. Other words were matched against the subject, sender and "
                    f"recipients of each folder's newest {folder_search.MAX_FILTERED:,} mails, not their text. "
                    "To search the text, give an ASCII part of the word.]"
                )
        if self._may_be_a_guess and not self.shown(PAGE):
            yield "[A query with digits or a link finds no mail about a one-time code. Search for that by sender.]"

    def _heading(self, total: int, shown: int, *, is_first: bool, is_whole: bool) -> str:
        kind = "mail" if is_first else "older mail"
        if not total:
            return f"No {kind} matches." if is_whole else f"No {kind} matches so far."
        count = f"{'' if is_whole else 'At least '}{total:,} {kind}{' matches' if total == 1 else 's match'}"
        part = f"The newest {shown}" if shown < total else "Newest first"
        return f"{count}. {part}, with times in {time_zones.describe(self.context.caller)}:"

    @property
    def _may_be_a_guess(self) -> bool:
        return not self.context.asks_for_codes and any(map(MAY_BE_A_GUESS.search, self.wanted.words))

    def _would_reveal_code(self, row: Row) -> bool:
        """Returns whether the mail's being found could confirm a guess: its subject has a code, or announces one."""
        if not self._may_be_a_guess:
            return False
        return any(masked(each) != each for each in (row.mail.subject, f"{row.mail.subject}: 739154"))


def _names(named: Iterable[Folder]) -> str:
    names = [summaries.field(each.name, FOLDER_CHARS) for each in named]
    return ", ".join(names[:MAX_NAMED]) + (f" and {len(names) - MAX_NAMED} more" if names[MAX_NAMED:] else "")
