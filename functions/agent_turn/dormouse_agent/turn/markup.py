"""Writes the tags that tell the model who is speaking. Only our code can write one: other text loses its `<`."""

import re
from html import escape as escape_attribute

from dormouse_agent.turn.steps import Block


def escape(text: str) -> str:
    """Escapes `<`. `&` and `>` stay, so that URLs and code reach the model almost as typed."""
    return text.replace("&lt;", "&amp;lt;").replace("<", "&lt;")


def tag(tag_name: str, markup: str, /, **attributes: str | int | None) -> str:
    """Wraps `markup`, which must be escaped already, in a tag. An attribute that is None is left out."""
    written = "".join(
        f' {name.rstrip("_")}="{_one_line(str(value))}"' for name, value in attributes.items() if value is not None
    )
    return f"<{tag_name}{written}>{markup}</{tag_name}>"


def _one_line(value: str) -> str:
    return escape_attribute(re.sub(r"\s", " ", value), quote=False).replace('"', "&quot;")


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def notice(text: str) -> Block:
    return text_block(tag("notice", escape(text)))


def text_of(content: list[Block]) -> str:
    return "".join(block["text"] for block in content if block["type"] == "text")
