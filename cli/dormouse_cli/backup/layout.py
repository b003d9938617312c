"""The tables that the template declares, and the data that a backup leaves out."""

from dataclasses import dataclass

from dormouse.configuration import connecting
from dormouse.credentials import api_tokens, named_secrets
from dormouse.household import invitations
from dormouse.mcp import server_status
from dormouse.monitoring import problems
from dormouse.storage import chat_files, config_table
from dormouse.storage.table import Item
from dormouse_cli import template

DERIVED_FILES = ("history/", chat_files.CONVERTED)
"""The prefixes of the files that are built again from other data when next needed."""
OWN_FILES = ("browser/", "mcp/")
"""The prefixes of cookies, which are credentials, and of the tool lists that this stack's checks point at."""
OWN_DOCUMENTS = (
    config_table.BOT,
    named_secrets.LISTING,
    api_tokens.TOKENS,
    problems.SWEEP_STATE,
    server_status.CHECKS,
    invitations.INVITATIONS,
)
"""The config documents that stay with their stack.

A backup must not bring back a token that was revoked, nor say what is true of another stack.
"""
OWN_PREFIXES = ("ticket:", connecting.PREFIX)
"""One-time links, and who is connecting an account: with another bot, its message ids would mean other messages."""
OWN_TABLES = ("nodes", "signins")
"""The tables that hold credentials, or point at them."""


@dataclass(frozen=True)
class TableSchema:
    """A table's key, and the types that DynamoDB requires of its items."""

    key: tuple[str, ...]
    types: dict[str, type]
    """The type of each attribute that a key or an index is made of."""

    def key_of(self, item: Item) -> tuple[str | int, ...]:
        return tuple(item[name] for name in self.key)

    def accepts(self, item: object) -> bool:
        """Returns whether the table can store this item."""
        return (
            isinstance(item, dict)
            and all(name in item for name in self.key)
            and all(type(value) in (str, int) for value in item.values())
            and all(type(item[name]) is kind and item[name] != "" for name, kind in self.types.items() if name in item)
        )


def table_schemas() -> dict[str, TableSchema]:
    """Returns each table's schema, by the table's kind.

    They are in the template's order, with the inbox before the journal, so a backup misses no message that moves from
    one to the other.
    """
    return {
        id_.removesuffix("Table").lower(): TableSchema(
            tuple(part["AttributeName"] for part in each["Properties"]["KeySchema"]),
            {
                attribute["AttributeName"]: int if attribute["AttributeType"] == "N" else str
                for attribute in each["Properties"]["AttributeDefinitions"]
            },
        )
        for id_, each in template.load()["Resources"].items()
        if each["Type"] == "AWS::DynamoDB::Table"
    }


def is_stack_specific(kind: str, item: Item) -> bool:
    """Returns whether an item belongs to its stack alone, and so is neither saved nor replaced."""
    return kind in OWN_TABLES or (
        kind == "config" and (item["id"] in OWN_DOCUMENTS or item["id"].startswith(OWN_PREFIXES))
    )
