"""Shows a list as a message whose items are buttons, and keeps such messages up to date. Needs the `telegram` layer."""

import contextlib
from collections.abc import Iterable

from dormouse.configuration.access import ACCESS, Access
from dormouse.household import lists
from dormouse.household.lists import SharedList
from dormouse.identity import Conversation
from dormouse.storage import config_table
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Button, Piece
from dormouse.text import shorten

LABEL_CHARS = 34  # A phone cuts off more.
MAX_TEXT_CHARS = 2000  # Twice as many UTF-16 units fit a message.
MAX_ROUNDS = 5


def piece(shown: SharedList) -> Piece:
    """Returns a list's message. It has no words of ours, since the people who share it may differ in language.

    Items keep their places, so that none moves under a finger. One that is too long for its button is also in the text.
    """
    address, done = f"{shown.scope} {shown.id}", sum(each.is_done for each in shown.items)
    buttons = [
        Button(
            text=f"{'✅' if each.is_done else '⬜'} {shorten(each.text, LABEL_CHARS)}",
            callback_data=f"/lists {'untick' if each.is_done else 'tick'} {address} {each.id}",
        )
        for each in shown.items
    ]
    if done:
        buttons.append(Button(text=f"🗑 ✅ × {done}", callback_data=f"/lists clear {address}"))
    heading = f"{'👥' if shown.shared_with else '📝'} {shown.name} ({done}/{len(shown.items)})"
    long = [f"• {each.text}" for each in shown.items if len(each.text) > LABEL_CHARS]
    return Piece(text=shorten("\n".join([heading, *long]), MAX_TEXT_CHARS), buttons=tuple((each,) for each in buttons))


async def send(shown: SharedList, to: Conversation) -> SharedList:
    """Sends a list to a chat, as the message that is kept up to date there. Returns the list as it then is."""
    message = (to.chat_id, await bot.send(to, piece(shown)))
    now = lists.change(
        shown.scope, shown.id, to.scope, lambda old: old.but(messages=old.messages | {to.scope: message})
    )
    if piece(now) != piece(shown):
        await refresh(now)
    return now


async def refresh(changed: SharedList, pressed: tuple[int, int, int] | None = None) -> None:
    """Edits a list's messages. `pressed` is the scope, chat and id of an older one to edit too.

    Two who do this at once can finish in either order, so each goes on until the list is as they showed it.
    """
    for _ in range(MAX_ROUNDS):
        also = [pressed[1:]] if pressed and changed.is_open_to(pressed[0]) else []
        await replace(dict.fromkeys([*also, *served_messages(changed)]), piece(changed))
        now = lists.find(changed.scope, changed.id)
        if now is None or piece(now) == piece(changed):
            return
        changed = now


def served_messages(shown: SharedList) -> list[tuple[int, int]]:
    """Returns a list's messages without those in chats that have lost access, which must not see it change."""
    access = config_table.read(Access, ACCESS)
    return [
        (chat_id, message_id)
        for scope, (chat_id, message_id) in shown.messages.items()
        if access.serves(Conversation(chat_id=chat_id, former_id=scope))
    ]


async def leave(shared: SharedList, scope: int) -> None:
    """Takes a list away from a chat that it is shared with."""
    rest = lists.change(shared.scope, shared.id, scope, lambda old: old.without(scope))
    lists.remove_pointer(scope, shared)
    await withdraw([shared.messages[scope]] if scope in shared.messages else [])
    await refresh(rest)


async def replace(messages: Iterable[tuple[int, int]], new: Piece) -> None:
    """Edits these messages, as far as Telegram lets it. One that is left behind catches up at its next tap."""
    for chat_id, message_id in messages:
        with contextlib.suppress(RefusedError, UnavailableError):
            await bot.edit(chat_id, message_id, new)


async def withdraw(messages: Iterable[tuple[int, int]]) -> None:
    """Empties the messages of a list that their chats can no longer see."""
    await replace(messages, Piece(text="📝 —"))
