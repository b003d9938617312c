"""Restores an archive into a stack. It writes before it deletes, and can be run again after an interruption."""

import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import TypeVar

import click

from dormouse.configuration import event_sources
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import named_secrets, parameter_store
from dormouse.monitoring import queue_depth
from dormouse.reminders import store as reminders
from dormouse.runtime import aws, env_vars
from dormouse.storage import config_table, scopes
from dormouse.storage.table import Item, Table
from dormouse_cli.backup import layout, stores
from dormouse_cli.backup.archive import Archive
from dormouse_cli.progress import counted

T = TypeVar("T")

MAX_WORKERS = 8
BATCH = 200


def is_in_use() -> bool:
    """Returns whether the stack holds something that someone would miss.

    A new stack's settings and default tasks do not count.
    """
    has_items = any(next(stores.items(kind), None) for kind in ("journal", "memory", "library"))
    return has_items or any(not each.default_task_name for each in reminders.live())


def restore(archive: Archive) -> None:
    """Replaces the stack's tables and files with the archive's."""
    if lacking := [kind for kind in archive.manifest.tables if not env_vars.table(kind).optional()]:
        raise click.ClickException(f"This stack has no {lacking[0]} table. Upgrade it first. Nothing was changed.")
    if any(queue_depth.depth(url()).under_way for url in (env_vars.TURNS_QUEUE, env_vars.JOBS_QUEUE)):
        raise click.ClickException("The bot is in the middle of a turn. Wait, or send /stop. Nothing was changed.")
    s3, bucket = aws.client("s3"), env_vars.BUCKET()
    for key, file in counted(archive.manifest.files.items(), "files"):
        s3.put_object(Bucket=bucket, Key=key, Body=archive.content(key), ContentType=file.type)
    for kind, schema in layout.table_schemas().items():
        if env_vars.table(kind).optional():
            _replace_table(kind, schema, archive)
    stale = [
        key for key in stores.file_keys() if not (key in archive.manifest.files or key.startswith(layout.OWN_FILES))
    ]
    _in_parallel(lambda key: s3.delete_object(Bucket=bucket, Key=key), stale)


def _replace_table(kind: str, schema: layout.TableSchema, archive: Archive) -> None:
    present = {schema.key_of(item): _is_kept(kind, item) for item in stores.items(kind)}
    claimed_by = config_table.read(Access, ACCESS).claimed_by
    written = set()

    def wanted() -> Iterator[Item]:
        for item in archive.items(kind):
            if not layout.is_stack_specific(kind, item) and not present.get(key := schema.key_of(item)):
                written.add(key)
                yield _adapted(kind, item, claimed_by)

    _in_parallel(partial(stores.put, kind), counted(wanted(), kind))
    stale = [key for key, is_kept in present.items() if not is_kept and key not in written]
    if kind == "config" and (ACCESS,) in stale:
        stale.remove((ACCESS,))
        config_table.change(Access, ACCESS, lambda _: Access(claimed_by=claimed_by))
    _in_parallel(lambda key: Table(kind).delete(dict(zip(schema.key, key, strict=True))), stale)


def _is_kept(kind: str, item: Item) -> bool:
    """Returns whether a stored item survives a restore.

    Money that was spent stays spent, an event that has come must not be replayed, and a running function registers a
    scope only once.
    """
    is_scope_entry = item.get("scope") == scopes.NO_SCOPE and str(item.get("key")).startswith(scopes.PREFIX)
    is_delivery = kind == "config" and item["id"].startswith(event_sources.DELIVERY_PREFIX)
    return layout.is_stack_specific(kind, item) or kind == "spending" or is_scope_entry or is_delivery


def _adapted(kind: str, item: Item, claimed_by: int | None) -> Item:
    """Returns an item as this stack is to store it: a reminder unarmed, and access with the present owner."""
    changes: dict[str, int | None] = {}
    if kind == "reminders" and item["box"] == reminders.BOX:
        changes = {"armed": None, "leased_until": 0}
    elif kind == "config" and item["id"] == ACCESS and claimed_by:
        changes = {"claimed_by": claimed_by}  # A restore never takes a bot from its owner.
    return item | {"body": json.dumps(json.loads(item["body"]) | changes)} if changes else item


def _in_parallel(action: Callable[[T], object], values: Iterable[T]) -> None:
    remaining = iter(values)
    with ThreadPoolExecutor(MAX_WORKERS) as pool:
        while batch := list(islice(remaining, BATCH)):
            list(pool.map(action, batch))


def advice(archive: Archive) -> Iterator[str]:
    """Yields what the owner should know or do after a restore."""
    if missing := sorted(set(archive.manifest.secrets) - named_secrets.listed().keys()):
        yield f"Secrets are not in a backup. Set these again with `dormouse secret set`: {', '.join(missing)}."
    if unsigned := [
        name for name in event_sources.listed() if not parameter_store.read(event_sources.secret_of(name), fresh=True)
    ]:
        yield f"Give these sources of events a new secret, with /events secret NAME: {', '.join(unsigned)}."
    yield "Settings are as they were then. If your home folder's are newer, `dormouse push --force` before you pull."
    saved_owner, owner = archive.manifest.owner_id, config_table.read(Access, ACCESS).owner_id
    if saved_owner and saved_owner != owner:
        yield (
            f"The backup's owner is user {saved_owner}, and this bot's is {owner or 'not yet known'}. "
            "Each chat keeps its own memory and reminders; "
            "`dormouse pull` and `push` move memories from one owner to another."
        )
    elif archive.manifest.bot_id != config_table.read(config_table.BotIdentity, config_table.BOT).id:
        yield (
            "The backup is of another bot. Telegram numbers a private chat anew for each bot, so a new message "
            "whose number an old one has is answered, but left out of the searchable history."
        )
