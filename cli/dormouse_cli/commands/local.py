"""The `dormouse local` command, which runs the stack on this computer."""

import threading
import webbrowser
from pathlib import Path

import click

from dormouse_cli.commands.home import synchronise
from dormouse_cli.commands.options import data_option, port_option, tools_option
from dormouse_cli.connection import LOCAL_STACK, Connection


@click.command()
@port_option
@data_option
@click.option(
    "--home", type=click.Path(exists=True, file_okay=False, path_type=Path), help="A home folder to push at the start."
)
@tools_option
@click.option("--no-open", is_flag=True, help="Do not open the chat page in a browser.")
@click.option("--unconfined", is_flag=True, help="Without bubblewrap, let the workspace's commands run as you.")
def local(port: int, data: Path, home: Path | None, tools: Path | None, no_open: bool, unconfined: bool) -> None:
    """Run the whole stack on this computer, with no AWS account.

    Settings come from the environment and .env. With TELEGRAM_BOT_TOKEN it serves that bot; without, a chat page.
    """
    from dormouse_cli.local import chromium
    from dormouse_cli.local.sandbox import confinement
    from dormouse_cli.local.session import running

    with running(data, port, tools=tools) as stack:
        stack.processes.may_be_unconfined = unconfined
        if unconfined:
            click.secho(confinement.find(may_be_unconfined=True).summary, fg="yellow", err=True)
        link = stack.set_up()
        if home:
            _push_home(home, stack.url)
        stack.start()
        threading.Thread(target=chromium.environment, daemon=True).start()  # Early, so that no call waits for it.
        click.echo(f"ready at {stack.url}" + ("" if stack.telegram else f", chat at {link}"))
        if stack.telegram and not no_open:
            threading.Thread(target=webbrowser.open, args=(stack.url,), daemon=True).start()


def _push_home(home: Path, url: str) -> None:
    """Pushes a home folder into the local stack. A conflict is only a warning."""
    from dormouse_cli.home.sync import ConflictsError

    try:
        synchronise(Connection(LOCAL_STACK, url), home, pushes=True)
    except ConflictsError as error:  # Resolving conflicts takes a running stack, so it must still start.
        click.secho(error.message, fg="yellow", err=True)
