"""The `dormouse deploy` and `dormouse destroy` commands."""

import re
from collections.abc import Callable
from pathlib import Path

import click

from dormouse_cli.commands.options import region_option, tools_option

MAX_STACK_NAME = 28


def _stack_name(context: click.Context, option: click.Parameter, name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", name) or len(name) > MAX_STACK_NAME:
        raise click.BadParameter(f"use up to {MAX_STACK_NAME} letters, digits and hyphens, and begin with a letter.")
    return name


def account_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the --stack and --region options to a command."""
    stack = click.option("--stack", default="dormouse", show_default=True, metavar="NAME", callback=_stack_name)
    return stack(region_option(command))


@click.command()
@account_options
@click.option(
    "--set", "settings", metavar="NAME=VALUE", multiple=True, help="A parameter, such as Timezone=Asia/Tokyo."
)
@click.option(
    "--rotate", type=click.Choice(["token", "key"]), multiple=True, help="Ask for a new bot token or model key."
)
@tools_option
@click.option("--no-tools", is_flag=True, help="Remove your own tools.")
@click.option("--take-over", is_flag=True, help="Use the bot although it is serving something else.")
@click.option("--verbose", is_flag=True, help="Print SAM's output, which otherwise goes only to a log file.")
def deploy(
    stack: str,
    settings: tuple[str, ...],
    rotate: tuple[str, ...],
    tools: Path | None,
    no_tools: bool,
    take_over: bool,
    verbose: bool,
) -> None:
    """Put the bot into your AWS account, or upgrade it there.

    The first run takes its settings from the environment and .env, and asks for what is missing. Later runs keep
    them, and ask nothing.
    """
    from dormouse_cli.connection import Connection
    from dormouse_cli.deploy import memory, parameters, sam
    from dormouse_cli.deploy.account import Account, plain_errors
    from dormouse_cli.deploy.deployment import Deployment
    from dormouse_cli.deploy.provider_notes import provider_notes

    if tools and no_tools:
        raise click.UsageError("Give --tools or --no-tools, not both.")
    given = parameters.parse(settings)
    sam.require()
    with plain_errors():
        deployed = Deployment(account := Account(stack), given, rotate, tools, no_tools, take_over, verbose).run()
    for note in provider_notes(Connection(stack, None), deployed.parameters):
        click.echo(note, err=True)
    if given.get("AlarmEmail"):
        click.echo(f"AWS has written to {given['AlarmEmail']}. Confirm there, or no alarm will arrive.", err=True)
    if (size := int(deployed.parameters[memory.PARAMETER])) < memory.UNCAPPED:
        click.echo(f"{memory.effects(size)}\n{memory.how_to_lift(stack, account.region)}", err=True)
    click.echo(f"Deployed. `dormouse doctor --stack {stack} --region {account.region}` checks it.", err=True)
    link = deployed.outputs["Link"]
    click.echo(f"Open this, and you are the owner: {link}" if "?start=" in link else f"Your bot: {link}")


@click.command()
@account_options
@click.option(
    "--delete-data",
    is_flag=True,
    help="Also delete the tables, the bucket and every secret, for good. It works after the stack is deleted too.",
)
@click.option("--yes", is_flag=True, help="Do not ask.")
def destroy(stack: str, delete_data: bool, yes: bool) -> None:
    """Delete a deployed bot. Its data is kept, unless you say otherwise."""
    from dormouse_cli.deploy import removal
    from dormouse_cli.deploy.account import Account, plain_errors

    with plain_errors():
        removal.destroy(Account(stack), delete_data, yes)
