"""Approval requests for tool calls: how they are stored, shown and answered."""

FOR_ANOTHER = "🔐 May I do this for"
"""How earlier releases began a request whose arguments were written in another conversation."""
OTHERS_SIGN = "👤 "
"""The start of a line in each of the bot's messages that shows another conversation's words, in any language."""


def shows_others_words(text: str) -> bool:
    """Returns whether one of the bot's own messages shows words that were written in another conversation."""
    return text.startswith((FOR_ANOTHER, OTHERS_SIGN)) or f"\n{OTHERS_SIGN}" in text
