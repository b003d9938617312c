"""Counts what a shorter period, or the deletion of a chat, would remove."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from dormouse import clock
from dormouse.i18n import tr
from dormouse.messaging import history
from dormouse.monitoring import audit
from dormouse.retention import expired
from dormouse.retention.progress import PROGRESS, Progress
from dormouse.retention.settings import Cutoffs, Kind, Retention
from dormouse.retention.wording import counted, size
from dormouse.storage import config_table

SECONDS = 15
NOUNS = ("message", "tool record", "other record", "attachment", "file that I made or fetched", "workspace")
MESSAGE, CALL, OTHER, ATTACHMENT, BYPRODUCT, WORKSPACE = NOUNS


@dataclass
class Preview:
    """How many things of each sort would go, their bytes, and the scopes that they are in."""

    counts: Counter[str]
    sizes: Counter[str]
    scopes: set[int]
    is_whole: bool = True
    """False if there was too much to count in the time."""

    @property
    def is_empty(self) -> bool:
        return self.is_whole and not self.counts

    @property
    def lines(self) -> list[str]:
        lines = [
            f"• {counted(self.counts[noun], noun)}" + (f" ({size(self.sizes[noun])})" if self.sizes[noun] else "")
            for noun in NOUNS
            if self.counts[noun]
        ]
        return lines if self.is_whole else [*lines, tr("• and more, which I had no time to count")]


def of_periods(new: Retention, kinds: list[Kind]) -> Preview:
    """Counts what is too old for these kinds' periods, in every chat."""
    now = clock.now()
    whole = Retention(days=new.days).cutoffs(None, now, config_table.read(Progress, PROGRESS).defaults_from or now)
    cutoffs = Cutoffs(**{kind: getattr(whole, kind) for kind in kinds}, byproducts_from=whole.byproducts_from)
    return count(dict.fromkeys(expired.known_scopes(), cutoffs))


def count(cutoffs_by_scope: Mapping[int, Cutoffs]) -> Preview:
    preview, stop_at = Preview(Counter(), Counter(), set()), clock.now() + SECONDS
    for scope, cutoffs in cutoffs_by_scope.items():
        for noun, bytes_ in _things(scope, cutoffs):
            preview.counts[noun] += 1
            preview.sizes[noun] += bytes_
            preview.scopes.add(scope)
            if clock.now() > stop_at:
                break
        if clock.now() > stop_at:
            preview.is_whole = False
            break
    return preview


def _things(scope: int, cutoffs: Cutoffs) -> Iterator[tuple[str, int]]:
    """Yields the noun and the bytes of each thing that is too old. Only files' bytes are counted."""
    if parts := expired.workspace(scope, cutoffs.workspaces):
        yield WORKSPACE, sum(part.size for part in parts)
    for file in expired.files(scope, cutoffs):
        yield BYPRODUCT if expired.is_byproduct(file) else ATTACHMENT, file.size
    for item in expired.history_items(scope, cutoffs.history):
        yield {history.MESSAGE: MESSAGE, audit.PREFIX: CALL}.get(item["key"].partition(":")[0] + ":", OTHER), 0
