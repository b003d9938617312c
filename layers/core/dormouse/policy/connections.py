"""The owner's choice of when the tools of a connection, such as an MCP server, ask for approval."""

from typing import Literal

from dormouse.i18n import tr, translatable

Permission = Literal["read_freely", "always_ask", "trust"]
"""One connection's choice. These values are stored, and are written in `plugins.json`."""

MOST_WITH_BUTTONS = 3
LABELS: dict[Permission, str] = {
    "read_freely": translatable("read freely, ask before changes"),
    "always_ask": translatable("always ask"),
    "trust": translatable("trust, never ask"),
}


def explanation() -> str:
    """Returns what each choice means, for a message with `buttons`."""
    return tr(
        "“Read freely” believes a connection about which of its tools only read. “Always ask” asks before reads too. "
        "“Trust” asks nothing: a mail or a page that tricks me can then send, change or delete there."
    )


def label(name: str, choice: Permission) -> str:
    return f"{name}: {tr(LABELS[choice])}"


def buttons(name: str) -> tuple[dict[str, str], ...]:
    """Returns rows of buttons with the three choices for a connection.

    "Trust" is not in the last row, where Refresh or Connect was when the answer to that comes.
    """
    rows: tuple[tuple[Permission, ...], ...] = (("always_ask", "trust"), ("read_freely",))
    return tuple({label(name, each): f"/permissions for {name} {each}" for each in row} for row in rows)


def button(name: str) -> dict[str, str]:
    """Returns a row with one button, which leads to a connection's choices."""
    return {tr("When {name} asks", name=name): f"/permissions for {name}"}


def choices(names: list[str]) -> tuple[dict[str, str], ...]:
    """Returns the buttons of each of a few connections, or one button for each of many."""
    if len(names) > MOST_WITH_BUTTONS:
        return tuple(map(button, names))
    return tuple(row for name in names for row in buttons(name))
