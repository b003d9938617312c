"""Tells the searchable copies of a history that something was removed from it.

A copy follows the table by reading what was written, and so would never see a deletion.
"""

import uuid

from dormouse.messaging import history
from dormouse.runtime import aws, env_vars
from dormouse.storage.table import Table

KEY = "erased"
"""The key of the item whose `body` is a new random id after each erasure in its scope."""
SNAPSHOTS = "history/"
EVERY_SCOPE = "all"
"""The name of the owner's copy, which holds every scope."""


def note(scope: int) -> None:
    """Discards every copy of a scope's history, saved or in a warm process. Call it after the items are gone.

    Needs `UpdateItem` on the messages table, and `DeleteObject` under `history/`.
    """
    history.store(scope, KEY, uuid.uuid4().hex)
    for name in (str(scope), EVERY_SCOPE):
        aws.client("s3").delete_object(Bucket=env_vars.BUCKET(), Key=snapshot_key(name))


def latest(scope: int) -> str:
    """Returns the id of a scope's latest erasure, or "" if it has had none. Needs `Query`."""
    items = Table("messages").query("#scope = :scope AND #key = :key", scope=scope, key=KEY)
    return next((str(item.get("body", "")) for item in items), "")


def snapshot_key(name: str) -> str:
    return f"{SNAPSHOTS}{name}.sqlite.gz"
