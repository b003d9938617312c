"""The `dormouse node` commands, which pair and run this computer, and manage the paired ones."""

import json
import re
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from dormouse_cli.commands.options import (
    json_option,
    stack_options,
)
from dormouse_cli.connection import Connection

home_option = click.option(
    "--dir",
    "home",
    type=click.Path(file_okay=False, path_type=Path),
    default=lambda: Path(click.get_app_dir("dormouse"), "node"),
    help="Where node.json and the pairing are kept.  [default: in your configuration folder]",
)


@click.group()
def node() -> None:
    """Let the bot use this computer, or manage the paired ones."""


@node.command()
@click.argument("link")
@home_option
def pair(link: str, home: Path) -> None:
    """Pair this computer, with the one-time link from /nodes pair NAME or `dormouse node invite`."""
    from dormouse_cli.node import capabilities, pairing

    name = pairing.pair(link, home).name
    click.echo(
        f"Paired as {name}. Choose what it offers in {home / capabilities.FILE}, then start `dormouse node run`."
    )


@node.command()
@home_option
def run(home: Path) -> None:
    """Wait for the bot's calls, until Ctrl-C."""
    from dormouse_cli.node.listener import Listener

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    Listener(home, lambda line: click.echo(f"{time.strftime('%H:%M:%S')} {line}")).run()


@node.command()
@click.argument("name")
@stack_options
def invite(name: str, port: int | None, stack: str | None) -> None:
    """Print the command that pairs a computer under this name. It works once, for ten minutes."""
    from dormouse.nodes import registry

    with _attached(port, stack):
        click.echo(registry.invite(name))


@node.command("list")
@json_option
@stack_options
def list_(as_json: bool, port: int | None, stack: str | None) -> None:
    """Show the paired computers."""
    from dormouse.nodes import registry

    with _attached(port, stack):
        nodes = registry.listed().values()
    rows = [
        {
            "name": each.name,
            "offers": re.findall(r"\w+", each.offers),
            "seen_at": each.seen_at,
            "online": each.is_online,
        }
        for each in nodes
    ]
    click.echo(json.dumps(rows, indent=2) if as_json else "\n".join(map(str, nodes)) or "No computer is paired.")


@node.command()
@click.argument("name")
@stack_options
def revoke(name: str, port: int | None, stack: str | None) -> None:
    """End a pairing."""
    from dormouse.nodes import registry

    with _attached(port, stack):
        registry.revoke(name)
    click.echo(f"Revoked {name}.")


@contextmanager
def _attached(port: int | None, stack: str | None) -> Iterator[None]:
    """Attaches to the stack. A `NodeError` becomes the command's error."""
    from dormouse.nodes.registry import NodeError

    with Connection.to(port, stack).attached():
        try:
            yield
        except NodeError as error:
            raise click.ClickException(str(error)) from None
