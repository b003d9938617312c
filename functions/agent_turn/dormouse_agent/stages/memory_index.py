"""The stage that tells the model which memory files exist."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dormouse.messaging.entry import InboxEntry
from dormouse.text import shorten
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.markup import escape, tag, text_block
from dormouse_agent.turn.ports import TurnConfig
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import MemoryIndexed
from dormouse_agent.turn.transcript import INDEX

DESCRIPTION_CHARS = 160
INDEX_CHARS = 12_000


@dataclass
class UpdateMemoryIndex:
    """Appends the changes to the memory index to the history, so that the cached prefix stays as it is."""

    config: TurnConfig

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        if state.compaction or not (state.turn or waiting):
            return None
        index = {path: shorten(text, DESCRIPTION_CHARS) for path, text in self.config.memories.items()}
        changed = {path: text for path, text in index.items() if state.history.memory_index.get(path) != text}
        gone = tuple(path for path in state.history.memory_index if path not in index)
        if not changed and not gone:
            return None
        lines = _fitted(changed | dict.fromkeys(gone, "(deleted)"))
        markup = tag(INDEX, escape(lines), shows="changes" if state.history.memory_index else None)
        return Work.record(MemoryIndexed(content=[text_block(markup)], changed=changed, gone=gone))


def _fitted(files: Mapping[str, str]) -> str:
    """Returns the index within `INDEX_CHARS`. Descriptions shrink before any path is left out."""
    for length in (DESCRIPTION_CHARS, 60, 20, 0):
        lines = [f"{path}: {shorten(text, length)}" if text and length else path for path, text in files.items()]
        if len(whole := "\n".join(lines)) <= INDEX_CHARS:
            return whole
    shown = whole[:INDEX_CHARS].rpartition("\n")[0]
    return f"{shown}\n… and {len(files) - len(shown.splitlines())} more, which memory_search finds."
