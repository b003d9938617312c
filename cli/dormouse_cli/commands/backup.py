"""The `dormouse backup` and `dormouse restore` commands."""

import contextlib
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dormouse_cli.commands.failures import saying_on_failure
from dormouse_cli.commands.options import stack_options
from dormouse_cli.connection import Connection

if TYPE_CHECKING:
    from dormouse_cli.backup.archive import Manifest


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@stack_options
def backup(file: Path, port: int | None, stack: str | None) -> None:
    """Save everything but secrets into one archive. The bot can go on running."""
    from dormouse_cli.backup import save_stack

    connection = Connection.to(port, stack)
    with saying_on_failure("No backup was made, and no file was changed."), connection.attached():
        manifest = save_stack.save(file)
    click.echo(f"Saved {_contents(manifest)} to {file} ({_size(file.stat().st_size)}).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", is_flag=True, help="Replace what the bot has stored, without asking.")
@click.option("--check", is_flag=True, help="Only check the archive. It needs no stack.")
@stack_options
def restore(file: Path, yes: bool, check: bool, port: int | None, stack: str | None) -> None:
    """Replace what a bot has stored with a backup, and set its reminders going."""
    from dormouse.reminders.changes import ScheduleRequest
    from dormouse_cli.backup import archive, layout, restore_stack
    from dormouse_cli.home import mcp_servers

    connection = Connection.to(port, stack)
    with contextlib.ExitStack() as unfinished:
        with archive.reading(file, layout.table_schemas()) as opened:
            made = datetime.fromtimestamp(opened.manifest.created, UTC).astimezone()
            what = f"{_contents(opened.manifest)} from {opened.manifest.stack}, {made:%Y-%m-%d %H:%M %Z}"
            if check:
                click.echo(f"The archive is whole: {what}.")
                return
            with connection.attached():
                if not yes and restore_stack.is_in_use():
                    click.confirm(f"{connection.stack} is in use. Replace all that it has stored (--yes)?", abort=True)
                restore_stack.check_stack(opened)
                unfinished.enter_context(saying_on_failure("The restore is not complete. Run it again."))
                restore_stack.restore(opened)
                advice = [*mcp_servers.revoke_outdated(), *restore_stack.advice(opened)]
        connection.invoke("reminders", ScheduleRequest(kind="arm").model_dump())
    click.echo("\n".join([f"Restored {what}.", *advice]))


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{max(size // 1000, 1)} kB"


def _contents(manifest: "Manifest") -> str:
    """Returns how many items and files an archive has, in words."""
    items, files = sum(rows.count for rows in manifest.tables.values()), len(manifest.files)
    item_noun = "item" if items == 1 else "items"
    file_noun = "file" if files == 1 else "files"
    return f"{items:,} {item_noun} and {files:,} {file_noun}"
