"""Names the blocks of a model's history, so that the mark on outside content can follow them."""

import hashlib
from collections.abc import Mapping
from typing import Any


def key_of(block: Mapping[str, Any]) -> str:
    """Returns a key for a text or a tool result that stays the same wherever a later stretch puts it."""
    return str(block.get("tool_use_id") or hashlib.sha256(block.get("text", "").encode()).hexdigest()[:16])
