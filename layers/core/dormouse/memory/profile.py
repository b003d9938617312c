"""A person's profile: the memory file of their private chat that is always shown to the model."""

from dormouse.i18n import tr
from dormouse.memory.paths import PROFILE, MemoryLocation
from dormouse.tools.wire import ToolError

MAX_CHARS = 3000  # With its heading, /memory can show it in one message.


def is_at(place: MemoryLocation) -> bool:
    """Returns whether the file at this place is a profile. In a group the same path is an ordinary file."""
    return place.path == PROFILE and place.scope > 0


def require_short(content: str, old: str) -> None:
    """Raises a `ToolError` for a profile over the limit. One that is over it already may be shortened in steps."""
    if len(content) > max(MAX_CHARS, len(old)):
        text = tr(
            "the profile would be {length:,} characters, over its limit of {limit:,}. "
            "Shorten it, and keep details in other memory files.",
            length=len(content),
            limit=MAX_CHARS,
        )
        raise ToolError(f"content: {text}")
