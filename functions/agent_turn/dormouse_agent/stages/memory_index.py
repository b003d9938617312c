"""The stage that tells the model what its memory holds: the index, the person's profile, and what others changed."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from dormouse.identity import Conversation
from dormouse.memory import known_versions, profile
from dormouse.memory.paths import PROFILE, MemoryLocation, is_short
from dormouse.messaging.entry import InboxEntry
from dormouse.policy import links
from dormouse.text import shorten
from dormouse_agent.turn import memory_markup
from dormouse_agent.turn.history import History
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.markup import escape, tag, text_block
from dormouse_agent.turn.ports import MemoryText, TurnConfig
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Block, MemoryIndexed, Stretch
from dormouse_agent.turn.transcript import INDEX

DESCRIPTION_CHARS = 160
INDEX_CHARS = 12_000
MAX_SHOWN_CHANGES = 5
PROFILE_SHOWN = "profile"
"""The key in `seen` which says that the history holds the profile."""


@dataclass
class UpdateMemoryIndex:
    """Appends what is new in memory to the history, so that the cached prefix stays as it is.

    Each listing of the files is compared once, since the model's own writes outdate it.
    """

    conversation: Conversation
    config: TurnConfig
    _compared: Mapping[str, str] | None = None
    _compared_in: Stretch | None = None

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        if state.compaction or not (state.turn or waiting):
            return None
        if self._compared is not self.config.memory_versions:
            return Work(partial(self._compare, state))
        return None if self._compared_in is state.stretch else Work(self._list_again)

    async def _list_again(self) -> AsyncIterator[None]:
        """Lists the files for a stretch that began within a turn, as after a compaction that saved to memory."""
        await self.config.reload_memory()
        yield None

    async def _compare(self, state: State) -> AsyncIterator[MemoryIndexed]:
        update = _Update(self.conversation, self.config, state.history)
        await update.collect()
        self._compared, self._compared_in = self.config.memory_versions, state.stretch
        if update.content or update.versions or update.gone:
            yield update.step()


@dataclass
class _Update:
    """One comparison of the chat's files with what the model knows of them, and the step that it comes to."""

    conversation: Conversation
    config: TurnConfig
    history: History
    content: list[Block] = field(default_factory=list)
    changed: dict[str, str] = field(default_factory=dict)
    gone: tuple[str, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
    seen: dict[str, str] = field(default_factory=dict)
    urls: list[str] = field(default_factory=list)

    async def collect(self) -> None:
        listed = dict(self.config.memory_versions)
        known = known_versions.of_scope(self.history.memory_versions, self.conversation.scope)
        self._add_index()
        if self.config.shows_profile:
            await self._add_profile(listed.pop(PROFILE, ""), known.pop(PROFILE, ""))
        differing = [path for path in listed | known if listed.get(path, "") != known.get(path, "")]
        self.versions |= {self._key(path): listed.get(path, "") for path in differing}
        # The index tells of files that are new or gone. An older journal knows no versions, so all are new to it.
        untold = [path for path in differing if known.get(path) and path not in self.gone]
        # A long path that is not listed may be of outside content's choosing.
        await self._add_changes({path: known[path] for path in untold if path in listed or is_short(path)})

    def step(self) -> MemoryIndexed:
        return MemoryIndexed(
            content=self.content,
            changed=self.changed,
            gone=self.gone,
            versions=self.versions,
            seen=self.seen,
            links=links.digests(self.urls),
        )

    def _add_index(self) -> None:
        told, left_out = self.history.memory_index, PROFILE if self.config.shows_profile else None
        index = {path: shorten(text, DESCRIPTION_CHARS) for path, text in self.config.memories.items()}
        self.changed = {path: text for path, text in index.items() if told.get(path) != text and path != left_out}
        self.gone = tuple(path for path in told if path not in index)
        if lines := _fitted(self.changed | dict.fromkeys(self.gone, "(deleted)")):
            self.content.append(text_block(tag(INDEX, escape(lines), shows="changes" if told else None)))

    async def _add_profile(self, listed: str, known: str) -> None:
        """Adds the profile if the history lacks it, or if someone else has changed it."""
        was_shown = PROFILE_SHOWN in self.history.seen

        def is_known(version: str) -> bool:
            return version == known and (was_shown or not version)

        if is_known(listed):
            return
        file = await self.config.read_memory(PROFILE)
        version = file.version if file else ""
        if is_known(version):  # The model wrote it after the files were listed.
            return
        is_change = version != known and (was_shown or bool(known))
        self.content.append(memory_markup.profile_block(file, is_change=is_change, is_first=not was_shown))
        self.seen[PROFILE_SHOWN] = "shown"
        self._note_told(PROFILE, file, profile.MAX_CHARS)

    async def _add_changes(self, known: Mapping[str, str]) -> None:
        """Adds a block for each of the first few of these files, which are no longer at these versions."""
        paths = list(known)
        shown, named = paths[:MAX_SHOWN_CHANGES], paths[MAX_SHOWN_CHANGES:]
        files = await asyncio.gather(*(self.config.read_memory(path, known[path]) for path in shown))
        for path, file in zip(shown, files, strict=True):
            if (file.version if file else "") == known[path]:  # The model wrote it after the files were listed.
                del self.versions[self._key(path)]
                continue
            knew_text = self.history.seen.get(self._key(path)) == known[path]
            self.content.append(memory_markup.change_block(path, file, knew_text=knew_text))
            self._note_told(path, file, memory_markup.CHANGE_CHARS)
        if named:
            self.content.append(memory_markup.more_changes_block(named))

    def _note_told(self, path: str, file: MemoryText | None, limit: int) -> None:
        """Records the version that the model was told of. If it was shown all of it, that counts as a read."""
        self.versions[self._key(path)] = version = file.version if file else ""
        if file is None or memory_markup.shows_whole(file, limit):
            self.seen[self._key(path)] = version
            self.urls += links.find(file.text) if file else ()

    def _key(self, path: str) -> str:
        return known_versions.key(MemoryLocation(self.conversation.scope, path))


def _fitted(files: Mapping[str, str]) -> str:
    """Returns the index within `INDEX_CHARS`. Descriptions shrink before any path is left out."""
    for length in (DESCRIPTION_CHARS, 60, 20, 0):
        lines = [f"{path}: {shorten(text, length)}" if text and length else path for path, text in files.items()]
        if len(whole := "\n".join(lines)) <= INDEX_CHARS:
            return whole
    shown = whole[:INDEX_CHARS].rpartition("\n")[0]
    return f"{shown}\n… and {len(files) - len(shown.splitlines())} more, which memory_search finds."
