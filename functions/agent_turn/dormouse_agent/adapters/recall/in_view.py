"""Tells whether the model has a text in view already, so that it is not recalled."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from dormouse_agent.turn.markup import escape
from dormouse_agent.turn.steps import Message

WORD = re.compile(r"[^\W_]+")


class InView:
    """The texts of the model's context, and the incoming message."""

    def __init__(self, messages: Sequence[Message], incoming: str) -> None:
        self._messages = list(messages)
        self.incoming = incoming

    def __contains__(self, text: str) -> bool:
        """Returns whether one text has this one's words in a row, or the message has them all in any order.

        Words are compared, since a reply is kept without its Markdown.
        """
        words = WORD.findall(escape(text))
        if set(WORD.findall(text.casefold())) <= set(WORD.findall(self.incoming.casefold())):
            return True
        holding = (each for each in self._texts if all(word in each for word in words))
        return any(" ".join(words) in " ".join(WORD.findall(each)) for each in holding)

    @cached_property
    def _texts(self) -> list[str]:
        return [text for message in reversed(self._messages) for block in message["content"] for text in _texts(block)]


def _texts(value: object) -> Iterator[str]:
    """Yields the texts in a content block: its own, a call's arguments, or a result's."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _texts(each)
    elif isinstance(value, dict):
        yield from _texts([value.get("text"), value.get("content"), list(value.get("input", {}).values())])
