"""Lists the people whose private chats are closed: those who were invited, asked for it, or connected an account.

Mail spreads through a chat: into replies, summaries, memory, files and reminders. So the whole chat is closed, and it
stays so when the accounts are gone.
"""

from dormouse.accounts.record import Holders
from dormouse.i18n import translatable
from dormouse.storage import config_table

HOLDERS = "accounts:holders"
CLOSED = translatable("That chat is private to its person.")


def read() -> Holders:
    return config_table.read(Holders, HOLDERS)


def closed_to(user_id: int | None) -> tuple[int, ...]:
    return read().closed_to(user_id)


def add(*user_ids: int) -> None:
    if set(user_ids) - set(read().user_ids):
        config_table.change(Holders, HOLDERS, lambda old: Holders(user_ids=tuple(sorted({*old.user_ids, *user_ids}))))
