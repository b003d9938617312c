"""Decides what a press leaves under the finger: the pressed message's own buttons, and the reply's."""

import contextlib
from collections.abc import Sequence
from itertools import takewhile

from dormouse.i18n import tr
from dormouse.messaging.entry import InboxEntry
from dormouse.messaging.inbox import Inbox
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import CLOSE, SPENT, Button, Keyboard
from dormouse_control.command_io import CommandReply

DESTRUCTIVE = frozenset(
    {
        "block",
        "cancel",
        "confirm",
        "delete",
        "deny",
        "disable",
        "disconnect",
        "leave",
        "pause",
        "remove",
        "revoke",
        "rm",
        "trust",
        "undo",
    }
)
"""The commands and subcommands that remove or stop something, or that cannot be taken back."""
TICK = Button(text="✓", callback_data=SPENT)


def close_row() -> dict[str, str]:
    """Returns a row whose one button only removes its message's buttons."""
    return {tr("OK"): CLOSE}


def clear_of_press(rows: Keyboard, entry: InboxEntry) -> Keyboard:
    """Returns a reply's buttons with nothing destructive where the pressed button was.

    A chat grows from the bottom, so rows count from there. The whole row is avoided, since messages differ in width.
    """
    pressed = (height for height, row in enumerate(reversed(entry.buttons)) if _has(row, entry.said.text))
    if (height := next(pressed, None)) is None or height >= len(rows) or not _is_destructive(rows[-1 - height]):
        return rows
    if len(rows) == 2 and not all(map(_is_destructive, rows)):
        return rows[::-1]
    place = len(rows) - height
    return (*rows[:place], (Button(text=tr("OK"), callback_data=CLOSE),), *rows[place:])


async def update(entry: InboxEntry, replies: Sequence[CommandReply]) -> None:
    """Removes the buttons of the pressed message, or only those that the replies have spent."""
    if any(reply.keeps_buttons for reply in replies):
        return
    spent = {command for reply in replies for command in reply.spends}
    left = _ticked(entry.buttons, spent) if spent else ()
    with contextlib.suppress(RefusedError, UnavailableError):
        await bot.edit_buttons(entry.conversation.chat_id, entry.said.message_id or 0, left)
    command_inbox = Inbox.of_commands(entry.conversation.chat_id)
    for other in _later_presses(entry) if left else ():  # Or its own edit would bring these buttons back.
        command_inbox.replace(other.model_copy(update={"buttons": _ticked(other.buttons, spent)}))


def drop_repeats(entry: InboxEntry) -> None:
    """Settles the presses of the same button that its person made while waiting, up to their press of another."""
    theirs = (each for each in _later_presses(entry) if each.caller.user_id == entry.caller.user_id)
    for other in takewhile(lambda each: each.said.text == entry.said.text, theirs):
        Inbox.of_commands(entry.conversation.chat_id).settle(other.id)


def _later_presses(entry: InboxEntry) -> list[InboxEntry]:
    """Returns the other presses on the same message that wait."""
    waiting = Inbox.of_commands(entry.conversation.chat_id).waiting()
    on_message = (each for each in waiting if each.by_button and each.said.message_id == entry.said.message_id)
    return [each for each in on_message if each.id != entry.id]


def _ticked(rows: Keyboard, spent: set[str]) -> Keyboard:
    """Returns the rows with a tick for each spent button, so that no other moves. With no use left, it returns none."""
    ticked = tuple(tuple(TICK if each.callback_data in spent else each for each in row) for row in rows)
    return ticked if any(each.callback_data not in (SPENT, CLOSE) for row in ticked for each in row) else ()


def _has(row: Sequence[Button], data: str) -> bool:
    return any(button.callback_data == data for button in row)


def _is_destructive(row: Sequence[Button]) -> bool:
    commands = ((each.callback_data or "").removeprefix("/").split() for each in row)
    return any(DESTRUCTIVE.intersection(words[:2]) or words[-1:] == ["trust"] for words in commands)
