"""The `dormouse import` and `dormouse export` commands."""

from pathlib import Path

import click

from dormouse_cli import secret_input
from dormouse_cli.commands.failures import saying_on_failure
from dormouse_cli.commands.options import stack_options
from dormouse_cli.connection import Connection


@click.command("import")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@click.option("--yes", is_flag=True, help="Carry out the plan without being asked.")
@click.option(
    "--me", metavar="ID", type=click.IntRange(1), help="Your Telegram id there, if it is not this bot's owner's."
)
@click.option("--none-is-me", is_flag=True, help="Go on although you are none of the people whom it knew.")
@stack_options
def import_(
    path: Path, dry_run: bool, yes: bool, me: int | None, none_is_me: bool, port: int | None, stack: str | None
) -> None:
    """Move in from OpenClaw, Hermes or hamroh: a folder, or a zip or tar archive of one."""
    from dormouse_cli.moving import importing, owner_id, report
    from dormouse_cli.moving.planning.steps import Planner

    if me and none_is_me:
        raise click.UsageError("Give --me or --none-is-me, and not both.")
    connection, found = Connection.to(port, stack), importing.read(path)
    may_ask = not (yes or dry_run) and secret_input.is_terminal()
    with connection.attached():
        planner = Planner(found, me)
        importing.require_owner(planner)
        candidates = [] if none_is_me else owner_id.candidates(planner)
        if candidates and may_ask:
            planner.old_id, candidates = owner_id.ask(candidates), []
        steps = importing.plan(planner)
    warning = owner_id.warning(planner, candidates) if candidates else None
    click.echo("\n".join([f"The plan for moving in from {found.system}:", *report.plan(steps), ""]))
    click.echo("\n".join(filter(None, (report.totals(steps, is_done=False), warning))))
    has_work = any(step.apply for step in steps)
    advice = [report.printable(f"- {each}") for each in planner.advice]
    if dry_run:
        click.echo(
            "\n".join([*(["Afterwards:"] if advice else []), *advice, "This was a dry run. Nothing was changed."])
        )
        return
    if has_work and candidates:
        raise click.ClickException("Nothing was changed. Say who you are there, with --me ID or --none-is-me.")
    if has_work and not yes:
        if not may_ask:
            raise click.ClickException("Nothing was changed. --yes carries out the plan.")
        if not click.confirm("Go on?"):
            click.echo("Nothing was changed.")
            raise click.exceptions.Exit(1)
    with (
        saying_on_failure("The import is not complete. Run it again, and it goes on from there."),
        connection.attached(),
    ):
        failed = importing.carry_out(steps)
    if not has_work:
        click.echo("There is nothing new to bring.")
        return
    click.echo(
        "\n".join(
            [*report.plan(failed), "", report.totals(steps, is_done=True), *(["Now:"] if advice else []), *advice]
        )
    )
    if failed:
        raise click.ClickException("Not all of the plan was carried out. Run it again.")


@click.command()
@click.option(
    "--markdown",
    "folder",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder to write to.",
)
@stack_options
def export(folder: Path, port: int | None, stack: str | None) -> None:
    """Write memory, skills, history, lists and reminders as plain files."""
    from dormouse_cli.moving import markdown_export

    if folder.exists() and any(folder.iterdir()):
        raise click.ClickException(f"{folder} is not empty, and nothing is overwritten. Name a new folder.")
    with saying_on_failure("The export is not complete."), Connection.to(port, stack).attached():
        for line in markdown_export.write(folder):
            click.echo(line)
