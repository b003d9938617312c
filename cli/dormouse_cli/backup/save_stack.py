"""Saves a stack's tables and files into an archive."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import named_secrets
from dormouse.runtime import env_vars
from dormouse.storage import config_table
from dormouse_cli.backup import archive, layout
from dormouse_cli.backup.stores import CHUNK_BYTES, Download, FileChangedError, Stores
from dormouse_cli.progress import Progress

READS_OF_A_FILE = 3
"""How many times a file is begun, if it keeps changing while it is read."""


def save(path: Path) -> archive.Manifest:
    manifest = archive.Manifest(
        created=int(clock.now()),
        stack=env_vars.STACK(),
        bot_id=config_table.read(config_table.BotIdentity, config_table.BOT).id,
        owner_id=config_table.read(Access, ACCESS).owner_id,
        secrets=list(named_secrets.listed()),
    )
    with Progress() as progress, Stores(progress.note) as stores, archive.writing(path, manifest) as writer:
        for kind in layout.table_schemas():
            if env_vars.table(kind).optional():  # The stack may be older than this command.
                items = (item for item in stores.items(kind) if not layout.is_stack_specific(kind, item))
                writer.add_table(kind, progress.counted(items, f"Saving {kind}"))
        _save_files(stores, writer, progress)  # They come last, since a file is stored before the item that names it.
    return manifest


def _save_files(stores: Stores, writer: archive.ArchiveWriter, progress: Progress) -> None:
    skipped = (*layout.DERIVED_FILES, *layout.OWN_FILES)
    listed = progress.counted(stores.files(), "Listing files")
    sizes = {key: size for key, size in listed if not key.startswith(skipped)}
    progress.begin("Saving files", len(sizes), sum(sizes.values()))

    def fetch_if_small(key: str) -> Download | None:
        """Reads a small file whole, ahead of its turn. Any other is read as it is written."""
        with contextlib.suppress(FileChangedError):
            if sizes[key] <= CHUNK_BYTES and (download := stores.download(key)):
                return Download(download.content_type, list(download.chunks))
        return None

    def measured(chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            yield chunk
            progress.advance(0, len(chunk))

    for key, fetched in zip(sizes, stores.in_parallel(fetch_if_small, sizes), strict=True):
        for _ in range(READS_OF_A_FILE):
            with contextlib.suppress(FileChangedError):
                if download := fetched or stores.download(key):
                    writer.add_file(key, download.content_type, measured(download.chunks))
                break
        else:
            raise click.ClickException(f"The file {key} kept changing while it was read. Try again later.")
        progress.advance()
