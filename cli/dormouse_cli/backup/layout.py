"""Which tables there are, as the template says, and what in them belongs to one stack only."""

from dataclasses import dataclass

from dormouse.credentials import api_tokens, named_secrets
from dormouse.mcp import server_status
from dormouse.monitoring import problems
from dormouse.storage import config_table
from dormouse.storage.table import Item
from dormouse_cli import template

DERIVED_FILES = "history/"
"""Built again from the tables when next needed."""
OWN_FILES = ("browser/", "mcp/")
"""Cookies, which are credentials, and the lists of tools that this stack's checks point at."""
OWN_DOCUMENTS = (config_table.BOT, named_secrets.LISTING, api_tokens.TOKENS, problems.WATCH, server_status.CHECKS)
"""A backup must not bring back a token that was revoked, nor say what is true of another stack."""
TICKETS = "ticket:"
OWN_TABLES = ("nodes", "signins")
"""They hold credentials, or point at them."""


@dataclass(frozen=True)
class Shape:
    key: tuple[str, ...]
    types: dict[str, type]
    """Of the attributes that a key or an index is made of."""

    def key_of(self, item: Item) -> tuple[str | int, ...]:
        return tuple(item[name] for name in self.key)

    def holds(self, item: object) -> bool:
        return (
            isinstance(item, dict)
            and all(name in item for name in self.key)
            and all(type(value) in (str, int) for value in item.values())
            and all(type(item[name]) is kind and item[name] != "" for name, kind in self.types.items() if name in item)
        )


def shapes() -> dict[str, Shape]:
    """In the template's order, in which the inbox comes before the journal: no message is in neither."""
    return {
        id_.removesuffix("Table").lower(): Shape(
            tuple(part["AttributeName"] for part in each["Properties"]["KeySchema"]),
            {
                attribute["AttributeName"]: int if attribute["AttributeType"] == "N" else str
                for attribute in each["Properties"]["AttributeDefinitions"]
            },
        )
        for id_, each in template.load()["Resources"].items()
        if each["Type"] == "AWS::DynamoDB::Table"
    }


def stays(kind: str, item: Item) -> bool:
    """It is neither saved nor replaced."""
    return kind in OWN_TABLES or (kind == "config" and (item["id"] in OWN_DOCUMENTS or item["id"].startswith(TICKETS)))
