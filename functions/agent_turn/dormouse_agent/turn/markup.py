"""Writes the tags that tell the model who is speaking. Only our code can write one: other text loses its `<`."""

import re
from collections.abc import Sequence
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


def is_persons_message(block: Block) -> bool:
    """Returns whether a block is a message that a person sent, or their press of a button."""
    return bool(block.get("text", "").startswith(("<msg ", "<button_press ")))


def words_of(content: Sequence[Block]) -> str:
    """Returns the text of blocks without our markup. A person's own `<` was escaped, so every tag is ours."""
    markup = "\n".join(block.get("text") or f"[{block['type']}]" for block in content)
    markup = re.sub(r"<(notice|chatter|reply_to|quote|last_run)\b.*?</\1>", "", markup, flags=re.DOTALL)
    markup = re.sub(r'<attachment type="(\w+)"[^>]*>', r"[\1] ", markup)
    text = re.sub(r"<[^>]*>", "", markup)
    return text.replace("&lt;", "<").replace("&amp;lt;", "&lt;")


def text_of(content: list[Block]) -> str:
    return "".join(block["text"] for block in content if block["type"] == "text")
