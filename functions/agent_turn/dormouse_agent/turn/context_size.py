"""Estimates the size of the model's context."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from dormouse_agent.turn.steps import Block, Stretch

BYTES_PER_TOKEN = 3.5
TOKENS_PER_IMAGE = 2000
COUNTED = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


@dataclass(frozen=True)
class ContextSize:
    """The size of a context in tokens, bytes and pictures."""

    tokens: int = 0
    """The tokens as the model last counted them, plus an estimate for what came since."""
    bytes: int = 0
    images: int = 0

    def plus(self, blocks: Iterable[Block]) -> "ContextSize":
        load = self
        for block in blocks:
            if block.get("type") == "tool_result" and isinstance(block.get("content"), list):
                load = load.plus(block["content"])
            elif block.get("type") == "image":
                size = len(block.get("source", {}).get("data", ""))
                load = ContextSize(load.tokens + TOKENS_PER_IMAGE, load.bytes + size, load.images + 1)
            else:
                size = len(json.dumps(block, ensure_ascii=False).encode(errors="replace"))
                load = ContextSize(load.tokens + round(size / BYTES_PER_TOKEN), load.bytes + size, load.images)
        return load

    def counted(self, usage: Mapping[str, Any]) -> "ContextSize":
        """Returns this size with the model's own count of tokens, if it gave one."""
        return ContextSize(sum(usage.get(name) or 0 for name in COUNTED) or self.tokens, self.bytes, self.images)

    def share_of(self, limit: "ContextSize") -> float:
        return max(self.tokens / limit.tokens, self.bytes / limit.bytes, self.images / limit.images)


def fixed_size(stretch: Stretch) -> ContextSize:
    """Returns the size of the system prompt and the loaded tools, which no compaction can shrink."""
    return ContextSize().plus([*stretch.system, *(tool for tool in stretch.tools if not tool.get("defer_loading"))])
