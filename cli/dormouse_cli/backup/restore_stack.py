"""Restores an archive into a stack. It writes before it deletes, and can be run again after an interruption."""

import json
import uuid
from collections.abc import Iterator

import click

from dormouse import clock
from dormouse.accounts import holders
from dormouse.accounts import store as account_store
from dormouse.accounts.record import Holders
from dormouse.configuration import event_sources
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import named_secrets, parameter_store
from dormouse.monitoring import queue_depth
from dormouse.reminders import store as reminders
from dormouse.reminders.default_tasks import SYNCED_DEFAULTS, SyncedDefaults
from dormouse.retention import wording
from dormouse.retention.progress import PROGRESS
from dormouse.retention.progress import Progress as PruningProgress
from dormouse.retention.settings import DAY, RETENTION, Retention
from dormouse.runtime import env_vars
from dormouse.storage import config_table, scopes
from dormouse.storage.table import Item
from dormouse_cli.backup import layout, table_changes
from dormouse_cli.backup.archive import Archive
from dormouse_cli.backup.stores import CHUNK_BYTES, PART_BYTES, Stores
from dormouse_cli.progress import Progress


def is_in_use() -> bool:
    """Returns whether the stack holds something that someone would miss.

    A new stack's settings and default tasks do not count.
    """
    with Stores() as stores:
        has_items = any(next(stores.items(kind), None) for kind in ("journal", "memory", "library"))
    return has_items or any(not each.default_task_name for each in reminders.live())


def check_stack(archive: Archive) -> None:
    """Raises unless the stack can take the archive now."""
    if lacking := [kind for kind in archive.manifest.tables if not env_vars.table(kind).optional()]:
        raise click.ClickException(f"This stack has no {lacking[0]} table. Upgrade it first. Nothing was changed.")
    if any(queue_depth.depth(url()).under_way for url in (env_vars.TURNS_QUEUE, env_vars.JOBS_QUEUE)):
        raise click.ClickException("The bot is in the middle of a turn. Wait, or send /stop. Nothing was changed.")


def restore(archive: Archive) -> None:
    """Replaces the stack's tables and files with the archive's."""
    with archive.plain_errors(), Progress() as progress, Stores(progress.note) as stores:
        _write_files(archive, stores, progress)
        for kind, schema in layout.table_schemas().items():
            if kind == "reminders":
                _replace_reminders(schema, archive, stores, progress)
            elif env_vars.table(kind).optional():
                _replace_table(kind, schema, archive, stores, progress)
            if kind == "config":
                _put_off_pruning()
                _close_chats(archive)
        listed = progress.counted(stores.files(), "Listing files")
        stale = [key for key, _ in listed if not (key in archive.manifest.files or key.startswith(layout.OWN_FILES))]
        for _ in progress.counted(stores.in_parallel(stores.delete_file, stale), "Deleting files", len(stale)):
            pass


def _put_off_pruning() -> None:
    """Gives the owner a day before the restored periods delete anything. Nothing restored expires by default."""
    documents, now = config_table.Snapshot(RETENTION, PROGRESS), int(clock.now())
    fresh = PruningProgress(defaults_from=now + 1, retention=documents.read(Retention, RETENTION), due=now + DAY)
    if fresh.retention != Retention() or documents.read(PruningProgress, PROGRESS).defaults_from:
        config_table.change(PruningProgress, PROGRESS, lambda _: fresh)


def _close_chats(archive: Archive) -> None:
    """Closes the chats that were closed in the backup. Those that are closed in the stack stay so."""
    for item in archive.items("config"):
        if item["id"] == holders.HOLDERS:
            holders.add(*Holders.model_validate_json(item["body"]).user_ids)


def _write_files(archive: Archive, stores: Stores, progress: Progress) -> None:
    """Uploads the small files several at once, and then the others one by one, so that few are in memory."""
    files = archive.manifest.files
    progress.begin("Restoring files", len(files), sum(file.size for file in files.values()))

    def upload(file: tuple[str, bytes]) -> None:
        key, content = file
        stores.upload(key, files[key].type, content)
        progress.advance(1, len(content))

    def parts(key: str) -> Iterator[bytes]:
        for part in archive.chunks(files[key], PART_BYTES):
            yield part
            progress.advance(0, len(part))

    small = ((key, archive.content(key)) for key, file in files.items() if file.size <= CHUNK_BYTES)
    for _ in stores.in_parallel(upload, small):
        pass
    for key, file in files.items():
        if file.size > PART_BYTES:
            stores.upload_in_parts(key, file.type, parts(key))
            progress.advance()
        elif file.size > CHUNK_BYTES:
            upload((key, archive.content(key)))


def _replace_table(kind: str, schema: layout.TableSchema, archive: Archive, stores: Stores, progress: Progress) -> None:
    """Writes the items that the table lacks or holds otherwise, and deletes those that the archive lacks."""
    with table_changes.tracking(schema) as changes:
        for item in progress.counted(stores.items(kind), f"Reading the stack's {kind}"):
            changes.note_stored(item, _is_kept(kind, item))
        claimed_by = config_table.read(Access, ACCESS).claimed_by
        member = archive.manifest.tables.get(kind)
        saved = progress.counted(archive.items(kind), f"Restoring {kind}", member.count if member else 0)
        wanted = (_adapted(kind, item, claimed_by) for item in saved if not layout.is_stack_specific(kind, item))
        stores.put_items(kind, filter(changes.must_write, wanted))

        def stale_keys() -> Iterator[Item]:
            for key in changes.stale_keys():
                if kind == "config" and key["id"] == ACCESS:
                    config_table.change(Access, ACCESS, lambda _: Access(claimed_by=claimed_by))
                else:
                    yield key

        stores.delete_items(kind, progress.counted(stale_keys(), f"Deleting from {kind}"))


def _replace_reminders(schema: layout.TableSchema, archive: Archive, stores: Stores, progress: Progress) -> None:
    """Replaces the reminders, while a sweep may be adding the default tasks.

    The counter comes first, so that a new task gets no id of the backup's. The next sweep syncs the default tasks
    again, since one that was added meanwhile may be gone.
    """
    stores.put_items("reminders", (item for item in archive.items("reminders") if item["box"] == reminders.COUNTER_BOX))
    _replace_table("reminders", schema, archive, stores, progress)
    config_table.change(SyncedDefaults, SYNCED_DEFAULTS, lambda _: SyncedDefaults(fingerprint=uuid.uuid4().hex))


def _is_kept(kind: str, item: Item) -> bool:
    """Returns whether a stored item survives a restore.

    Money that was spent stays spent, an event that has come must not be replayed, and a running function registers a
    scope only once. A person's accounts stay with their passwords, which must not go to a server that a backup names.
    """
    is_scope_entry = item.get("scope") == scopes.NO_SCOPE and str(item.get("key")).startswith(scopes.PREFIX)
    is_lasting = kind == "config" and item["id"].startswith((event_sources.DELIVERY_PREFIX, account_store.PREFIX))
    return layout.is_stack_specific(kind, item) or kind == "spending" or is_scope_entry or is_lasting


def _adapted(kind: str, item: Item, claimed_by: int | None) -> Item:
    """Returns an item as this stack is to store it: a reminder unarmed, and access with the present owner."""
    changes: dict[str, int | None] = {}
    if kind == "reminders" and item["box"] == reminders.BOX:
        changes = {"armed": None, "leased_until": 0}
    elif kind == "config" and item["id"] == ACCESS and claimed_by:
        changes = {"claimed_by": claimed_by}  # A restore never takes a bot from its owner.
    return item | {"body": json.dumps(json.loads(item["body"]) | changes)} if changes else item


def _count_without_password(user_id: int) -> int:
    names = (account_store.secret_name(user_id, account) for account in account_store.read(user_id).all)
    return sum(parameter_store.read(name, fresh=True) is None for name in names)


def advice(archive: Archive) -> Iterator[str]:
    """Yields what the owner should know or do after a restore."""
    if missing := sorted(set(archive.manifest.secrets) - named_secrets.listed().keys()):
        yield f"Secrets are not in a backup. Set these again with `dormouse secret set`: {', '.join(missing)}."
    if unsigned := [
        name for name in event_sources.listed() if not parameter_store.read(event_sources.secret_of(name), fresh=True)
    ]:
        yield f"Give these sources of events a new secret, with /events secret NAME: {', '.join(unsigned)}."
    if unconnected := sum(map(_count_without_password, holders.read().user_ids)):
        yield f"Mail and calendar accounts with no password: {unconnected}. Their people mend them with /connect."
    yield "Settings are as they were then. If your home folder's are newer, `dormouse push --force` before you pull."
    retention = config_table.read(Retention, RETENTION)
    if kinds := retention.shortened_since(Retention()):
        yield (
            f"The backup's settings keep {wording.periods(retention, kinds)}. What is older is deleted in a day, "
            "unless you change that with /retention."
        )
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
