"""Deletes the mail and calendar passwords of people who have had no access for a week.

The week lets the owner take back a mistake. The accounts stay listed, so that /connect can mend them.
"""

from pydantic import Field

from dormouse import clock
from dormouse.accounts import store
from dormouse.accounts.holders import HOLDERS
from dormouse.accounts.record import Holders
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import parameter_store
from dormouse.identity import Conversation, Record, Role
from dormouse.storage import config_table

LOST_ACCESS = "lost-access"
KEPT_SECONDS = 7 * 86_400


class LostAccess(Record):
    """The document that says which holders of accounts have no access. This is a stored format."""

    delete_at: dict[int, int | None] = Field(default_factory=dict)
    """When each one's passwords are to go, or None if they have gone."""


def run() -> None:
    documents, now = config_table.Snapshot(ACCESS, HOLDERS, LOST_ACCESS), int(clock.now())
    access, old = documents.read(Access, ACCESS), documents.read(LostAccess, LOST_ACCESS).delete_at
    new = {
        user_id: old.get(user_id, now + KEPT_SECONDS)
        for user_id in documents.read(Holders, HOLDERS).user_ids
        if access.role_of(user_id, Conversation(chat_id=user_id)) is Role.STRANGER
    }
    for user_id, at in new.items():
        if at is not None and at <= now:
            for account in store.read(user_id).all:
                parameter_store.delete(store.secret_name(user_id, account))
            new[user_id] = None
    if new != old:
        config_table.change(LostAccess, LOST_ACCESS, lambda _: LostAccess(delete_at=new))
