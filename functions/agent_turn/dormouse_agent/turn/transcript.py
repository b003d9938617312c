"""Renders a history as one plain text: for a summary, or to replace a history that the API rejects."""

import json
from collections.abc import Container, Iterator

from dormouse.messaging.block_keys import key_of
from dormouse.text import shorten, well_formed
from dormouse_agent.turn.markup import escape, notice, tag, text_block
from dormouse_agent.turn.steps import Block, Message

RECAP_CHARS = 24_000
ITEM_CHARS = 6000
TOOL_CHARS = 400
SUMMARY, INDEX, PROFILE, CHANGE = "summary", "memory_index", "profile", "memory_changed"
RECALLED = "recalled"


def recap(messages: list[Message]) -> list[Block]:
    """Returns the last summary, if there is one, and then the end of the conversation."""
    blocks = summaries(messages)
    if text := render(messages, RECAP_CHARS):
        blocks.append(text_block(tag("recap", text)))
    restarted = notice("The earlier conversation had to be restarted; above is how it ended. Go on from there.")
    return [*blocks, restarted] if blocks else []


def recap_indexes(content: list[Block]) -> tuple[int, ...]:
    return tuple(place for place, block in enumerate(content) if block["text"].startswith("<recap>"))


def summaries(messages: list[Message]) -> list[Block]:
    first = messages[0]["content"][:1] if messages else []
    return [block for block in first if block.get("text", "").startswith(f"<{SUMMARY}>")]


def memory_changes(messages: list[Message]) -> list[Block]:
    """Returns the blocks that told the model of changed memory files."""
    blocks = (block for message in messages if message["role"] == "user" for block in message["content"])
    return [block for block in blocks if block.get("text", "").startswith(f"<{CHANGE} ")]


def without_profile(message: Message) -> Message:
    """Returns a message without the blocks that showed the profile, for a history that is shown it afresh."""
    if message["role"] == "assistant":
        return message
    kept = [block for block in message["content"] if not block.get("text", "").startswith(f"<{PROFILE} ")]
    return {"role": "user", "content": kept}


def render(messages: list[Message], room: int, without: Container[str] | None = None) -> str:
    """Returns as much of the end of the history as fits in `room` characters.

    `without` holds the keys of outside content. If it is given, that is left out, and so is all that the model wrote
    but nobody saw.
    """
    lines: list[str] = []
    for line in reversed(list(_lines(messages, without))):
        if (room := room - len(line)) < 0:
            break
        lines.append(line)
    return well_formed("\n".join(reversed(lines)))


def _lines(messages: list[Message], without: Container[str] | None) -> Iterator[str]:
    for message in messages:
        has_calls = any(block.get("type") == "tool_use" for block in message["content"])
        for block in message["content"]:
            if without is None:
                line = _whole(message["role"], block)
            elif block.get("type") != "text" or has_calls:
                continue
            elif key_of(block) in without:
                line = tag("notice", "Someone else's words are left out here.")
            else:
                line = _whole(message["role"], block)
            if line:
                yield line


def _whole(role: str, block: Block) -> str | None:
    match block.get("type"):
        case "text" if role == "assistant":
            return tag("you", escape(shorten(block["text"], ITEM_CHARS)))
        case "text" if block["text"].startswith((f"<{SUMMARY}>", f"<{INDEX}", f"<{PROFILE} ", f"<{RECALLED}")):
            return None
        case "text" if len(block["text"]) <= ITEM_CHARS:
            return str(block["text"])  # Our own markup, escaped when it was written.
        case "text":
            half = ITEM_CHARS // 2
            return tag("shortened", escape(f"{block['text'][:half]} … {block['text'][-half:]}"))
        case "tool_use":
            return tag("called", _brief(block["input"]), tool=block["name"])
        case "tool_result":
            parts = block.get("content", "")
            text = parts if isinstance(parts, str) else " ".join(part.get("text", "") for part in parts)
            return tag("result", _brief(text))
        case "image" | "document":
            return tag("notice", "A picture or document here could not be kept.")
    return None


def _brief(value: object) -> str:
    return escape(shorten(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), TOOL_CHARS))
