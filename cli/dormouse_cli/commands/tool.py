"""The `dormouse tool` command, which calls one tool by hand."""

import json

import click

from dormouse_cli.commands.options import stack_options
from dormouse_cli.connection import Connection


@click.command()
@click.argument("name")
@click.argument("arguments", metavar="JSON", default="{}")
@stack_options
def tool(name: str, arguments: str, port: int | None, stack: str | None) -> None:
    """Call one tool as the owner, and print its result.

    \b
    Example: dormouse tool calculate '{"expression": "2**64"}'
    """
    try:
        parsed = json.loads(arguments)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"it is not JSON ({error}).", param_hint="JSON") from None
    if not isinstance(parsed, dict):
        raise click.BadParameter('it must be an object, such as {"path": "notes.md"}.', param_hint="JSON")
    result = Connection.to(port, stack).invoke("agent", {"v": 1, "tool": name, "arguments": parsed})
    if result["is_error"]:
        raise click.ClickException(result["text"])
    click.echo(result["text"])
