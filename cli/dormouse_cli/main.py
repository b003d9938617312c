"""The `dormouse` command's entry point."""

import sys

import click

from dormouse_cli.commands.backup import backup, restore
from dormouse_cli.commands.connect import connect
from dormouse_cli.commands.dead_letters import dead_letters
from dormouse_cli.commands.deploy import deploy, destroy
from dormouse_cli.commands.doctor import doctor
from dormouse_cli.commands.event import event
from dormouse_cli.commands.gen import gen
from dormouse_cli.commands.home import pull, push
from dormouse_cli.commands.local import local
from dormouse_cli.commands.logs import logs
from dormouse_cli.commands.moving import export, import_
from dormouse_cli.commands.node import node
from dormouse_cli.commands.sam_local import sam_local
from dormouse_cli.commands.secret import secret
from dormouse_cli.commands.tool import tool
from dormouse_cli.commands.trace import trace


@click.group(
    commands=[
        backup,
        connect,
        dead_letters,
        deploy,
        destroy,
        doctor,
        event,
        export,
        gen,
        import_,
        local,
        logs,
        node,
        pull,
        push,
        restore,
        sam_local,
        secret,
        tool,
        trace,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="dormouse-bot")
def main() -> None:
    """Dormouse: a personal AI assistant that lives in Telegram and sleeps in your AWS account."""


def _describe_in_full(group: click.Group) -> None:
    """Lists each command with the whole first sentence of its help, which click would cut off at the line's end."""
    for command in group.commands.values():
        command.short_help = command.get_short_help_str(limit=sys.maxsize)
        if isinstance(command, click.Group):
            _describe_in_full(command)


_describe_in_full(main)
