"""What the model has been shown in the current stretch, and which of it came from outside."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from dormouse.identity import Caller
from dormouse.memory import known_versions
from dormouse.messaging.block_keys import key_of
from dormouse.tools.wire import Todo
from dormouse_agent.turn.context_size import ContextSize, fixed_size
from dormouse_agent.turn.steps import Block, LastExchange, Message, Stretch
from dormouse_agent.turn.transcript import RECALLED


@dataclass
class History:
    """The messages that are sent to the model, and what it knows from them."""

    messages: list[Message] = field(default_factory=list)
    size: ContextSize = field(default_factory=ContextSize)
    fixed_tokens: int = 0
    """The part of `size` that is the system prompt and the loaded tools."""
    turn_start: int = 0
    """The index of the message with which the latest turn began."""
    seen: dict[str, str] = field(default_factory=dict)
    """Which version of each file or page the model was shown."""
    memory_index: dict[str, str] = field(default_factory=dict)
    """The memory files that the model has been told of, with their descriptions."""
    memory_versions: dict[str, str] = field(default_factory=dict)
    """The version of each memory file that it last read, wrote or was told of.

    This outlasts a compaction, whose summary may hold what a file said.
    """
    checklist: tuple[Todo, ...] = ()
    answered: Caller | None = None
    """Whom the model last answered, if it has since the last compaction."""
    refused: bool = False
    """Whether the model declined its last request."""
    oldest: float | None = None
    """When its oldest words were said, or those that its summary is of. 0 if that is not known, None if it has none."""
    turn_times: dict[str, float] = field(default_factory=dict)
    """When each input came that was added between turns, by the key of its own first block. It can be cut there."""
    exchange: LastExchange | None = None
    """The exchange that can be taken back. It outlasts a compaction, since the steps before that are read again."""

    @classmethod
    def of(cls, stretch: Stretch) -> "History":
        """Returns the history with which a stretch begins."""
        fixed = fixed_size(stretch)
        return cls(
            messages=list(stretch.history),
            fixed_tokens=fixed.tokens,
            size=fixed.plus(block for message in stretch.history for block in message["content"]),
            turn_start=stretch.turn_start,
            seen=dict(stretch.seen),
            memory_index=dict(stretch.index),
            # An older stretch has versions only in `seen`.
            memory_versions=known_versions.learnt({}, stretch.seen) | stretch.memory_versions,
            checklist=stretch.checklist,
            refused=stretch.refused,
            oldest=stretch.oldest if stretch.history else None,
            turn_times=dict(stretch.turn_times),
            exchange=stretch.exchange,
        )

    def add(self, role: Literal["user", "assistant"], content: list[Block]) -> None:
        """Appends blocks. They join the last message if it has the same role."""
        if not content:
            return
        self.size = self.size.plus(content)
        if self.messages and self.messages[-1]["role"] == role:
            content = self.messages.pop()["content"] + content
        self.messages.append({"role": role, "content": content})

    def replace_with(self, summary: list[Block]) -> None:
        self.messages, self.turn_start = [{"role": "user", "content": summary}], 0
        self.seen, self.memory_index, self.size, self.turn_times = {}, {}, ContextSize(), {}

    def note_time(self, content: list[Block], at: float) -> None:
        """Records when an input came that is added between turns."""
        if own := [block for block in content if not block.get("text", "").startswith(f"<{RECALLED}")]:
            self.turn_times.setdefault(key_of(own[0]), at)
            self.oldest = at if self.oldest is None else self.oldest


@dataclass
class Trust:
    """Which parts of the history are outside content, and which addresses the model did not make up."""

    marked: bool = False
    """Whether the history holds outside content. The policy then asks before more calls."""
    outside: set[str] = field(default_factory=set)
    """The keys of the blocks that hold it."""
    links: dict[str, None] = field(default_factory=dict)
    """Digests of the URLs that people and results have shown, oldest first."""
    sites: dict[str, None] = field(default_factory=dict)
    """The sites that people have named in their own words, oldest first."""

    @classmethod
    def of(cls, stretch: Stretch) -> "Trust":
        """Returns what a stretch carries over from the one before."""
        return cls(stretch.marked, set(stretch.outside), dict.fromkeys(stretch.links), dict.fromkeys(stretch.sites))

    def mark(self, blocks: Iterable[Block]) -> None:
        """Records these blocks as outside content."""
        for block in blocks:
            self.marked = True
            self.outside.add(key_of(block))
