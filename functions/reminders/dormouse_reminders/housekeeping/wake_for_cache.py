"""Wakes the paused conversations whose prompt cache is about to expire, or has."""

from dormouse.configuration.access import ACCESS, Access
from dormouse.messaging import cache_checks, inbox
from dormouse.storage import config_table

MAX_CHATS = 20
"""How many one sweep wakes. They share the queue with people's messages."""


def run() -> None:
    due = cache_checks.listed_due()
    if not due or config_table.read(Access, ACCESS).paused_at:
        return
    for check in due[:MAX_CHATS]:
        inbox.wake(check.conversation)
        cache_checks.mark_done(check)
