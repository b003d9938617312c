"""The bot's memory files.

What is exported here only reads; `dormouse.memory.writing` writes, and needs the `text` layer.
"""

from dormouse.memory.paths import MemoryLocation, address, locate, locate_for_call
from dormouse.memory.store import MAX_BYTES, MemoryFile, MemorySummary, files, index, known_scopes, read

__all__ = [
    "MAX_BYTES",
    "MemoryFile",
    "MemoryLocation",
    "MemorySummary",
    "address",
    "files",
    "index",
    "known_scopes",
    "locate",
    "locate_for_call",
    "read",
]
