"""The `dormouse dead-letters` commands, which list and retry stuck conversations."""

import json
import time

import click

from dormouse_cli.commands.options import json_option, stack_options
from dormouse_cli.connection import Connection

BRIEF_SECONDS = 10
NO_DEAD_LETTERS = "There are no dead letters."


@click.group("dead-letters")
def dead_letters() -> None:
    """Messages that the bot could not get through. None is lost."""


@dead_letters.command("list")
@json_option
@stack_options
def list_(as_json: bool, port: int | None, stack: str | None) -> None:
    """Show each conversation that is stuck, with what waits in it."""
    from dormouse.text import shorten
    from dormouse_cli.dead_letters import outstanding
    from dormouse_cli.log_lines import sanitise

    connection = Connection.to(port, stack)
    with connection.attached():
        found = outstanding(connection)
    rows, lines = [], []
    for held in found:
        key, texts = held.conversation.key, [entry.said.text for entry in held.waiting]
        rows.append({"conversation": key, "at": held.at, "cause": held.cause, "reason": held.reason, "waiting": texts})
        when = time.strftime("%b %d at %H:%M", time.localtime(held.at))
        lines.append(f"{key} {held.cause} on {when}. {held.reason}".strip())
        lines += [f"  {shorten(' '.join(text.split()), 100)}" for text in texts or ["(in the middle of a turn)"]]
    click.echo(json.dumps(rows, indent=2) if as_json else sanitise("\n".join(lines)) or NO_DEAD_LETTERS)


@dead_letters.command()
@click.argument("conversations", nargs=-1)
@stack_options
def retry(conversations: tuple[str, ...], port: int | None, stack: str | None) -> None:
    """Send them again: all, or those of some conversations. Nothing that was done already is done twice."""
    from dormouse import clock
    from dormouse.text import duration
    from dormouse_cli import dead_letters as letters

    connection = Connection.to(port, stack)
    with connection.attached():
        found = {held.conversation.key: held for held in letters.outstanding(connection)}
        if unknown := set(conversations) - found.keys():
            raise click.ClickException(f"{min(unknown)} has no dead letter. See `dormouse dead-letters list`.")
        for key in (chosen := conversations or tuple(found)):
            letters.retry(found[key])
            if (delay := found[key].delay) and (wait := delay.retry_at - clock.now()) > BRIEF_SECONDS:
                click.echo(f"{key} must wait {duration(wait)} more, as the service asked. The sweep tries it then.")
    click.echo(f"Sent again: {', '.join(chosen)}." if chosen else NO_DEAD_LETTERS)
