"""Classifies the message of a 400: the server lacks a feature, or something in the history is wrong."""

import re
from collections.abc import Iterable

from dormouse_agent.turn.steps import Feature

NAMES: dict[Feature, str] = {
    "thinking": r"\b(thinking|adaptive)\b",
    "deferral": r"defer_loading|tool_reference|beta flag",  # Deferral is the only beta that we ask for.
    "caching": r"cache_control|prompt caching",
    "long caching": r"\bttl\b",
    "effort": r"\beffort\b|output_config",
}
UNSUPPORTED = re.compile(
    r"not (currently )?(supported|permitted|allowed|implemented|available)|(not|n't) support|unsupported|unknown"
    r"|unrecognized|unexpected (field|key|param)|does not match any|input should be|invalid beta flag"
)
THINKING_BLOCK = re.compile(r"signature|redacted_thinking|thinking`? (content )?block|messages\.\d.*\bthinking\b")
TOOL_SCHEMA = "input_schema"
HISTORY_WORDS = ("message", "content", "block", "tool_", "image", "pdf", "document", "json", "token", "tool reference")


def is_about_thinking_block(message: str) -> bool:
    """Whether a stored thinking block is at fault. The advice at the end of such a message names `thinking` too."""
    lowered = message.lower()
    return "thinking" in lowered and bool(THINKING_BLOCK.search(lowered))


def is_about_history(message: str) -> bool:
    return any(word in message.lower() for word in HISTORY_WORDS)


def features_named(message: str, features: Iterable[Feature]) -> tuple[Feature, ...]:
    """The features whose parameters the message names. A stored block or a tool's own argument is no parameter."""
    if is_about_thinking_block(message) or TOOL_SCHEMA in message:
        return ()
    named = tuple(feature for feature in features if re.search(NAMES[feature], message.lower()))
    return ("long caching",) if "long caching" in named else named  # `ttl` is a field of `cache_control`.


def says_unsupported(message: str) -> bool:
    return bool(UNSUPPORTED.search(message.lower()))
