"""The sentence with which a tool's call is put to a person, as its tool declares it."""

import re

from pydantic import Field

from dormouse.identity import Record

PLACEHOLDER = re.compile(r"\{(\w+)\}")
COMPUTED = ("when", "site", "person")
"""The placeholders that are no parameter's name. docs/adding-a-tool.md explains them."""


class Sentence(Record):
    """A template with `{parameter}` placeholders, and the calls that it is for. This is a stored format."""

    text: str
    when: dict[str, str | bool] = Field(default_factory=dict)
    """The value that each of these arguments must have, or default to. The text says so, and the card need not."""

    @property
    def placeholders(self) -> list[str]:
        return PLACEHOLDER.findall(self.text)
