"""The `dormouse push` and `dormouse pull` commands."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from dormouse_cli.commands.options import stack_options
from dormouse_cli.connection import Connection


def sync_options(command: Callable[..., None]) -> Callable[..., None]:
    for flag, meaning in (
        ("--dry-run", "Say what would change, and change nothing."),
        ("--prune", "Also remove what was removed on the other side."),
        ("--force", "Overwrite what has changed meanwhile."),
    ):
        command = click.option(flag, is_flag=True, help=meaning)(command)
    return stack_options(command)


def synchronise(connection: Connection, folder: Path, **options: Any) -> None:
    """Pushes or pulls a home folder, and prints what happens."""
    from dormouse_cli.home.sync import Sync

    with connection.attached():
        for line in Sync(folder, **options).run():
            click.echo(line)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--yes", is_flag=True, help="Agree to what a shorter retention deletes, without being asked.")
@sync_options
def push(folder: Path, yes: bool, port: int | None, stack: str | None, **options: Any) -> None:
    """Check a home folder, then load it into the bot. It applies from the next turn."""

    def confirm() -> bool:
        return yes or (sys.stdin.isatty() and click.confirm("Go on?"))

    synchronise(Connection.to(port, stack), folder, pushes=True, confirm=confirm, **options)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@sync_options
def pull(folder: Path, port: int | None, stack: str | None, **options: Any) -> None:
    """Write the bot's configuration, instructions, skills and memories into a home folder."""
    synchronise(Connection.to(port, stack), folder, pushes=False, **options)
