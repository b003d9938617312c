"""The `dormouse doctor` command, which runs the checks of `dormouse_cli.doctor`."""

import json
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

import click

from dormouse_cli.commands.options import json_option, stack_options
from dormouse_cli.connection import Connection

if TYPE_CHECKING:
    from dormouse_cli.doctor.finding import Finding

CHECKS = {
    "token": "bot.token",
    "webhook": "bot.webhook",
    "menu": "bot.menu",
    "model": "model.model",
    "search": "search.search",
    "speech": "speech.speech",
    "queues": "queues.queues",
    "quota": "queues.quota",
    "memory": "memory.memory",
    "schedules": "queues.schedules",
    "tools": "tools.tools",
    "mcp": "tools.mcp",
    "accounts": "accounts.accounts",
    "sandbox": "tools.sandbox",
}
LIVE = {"telegram": "telegram_live.assumptions", "anthropic": "model.assumptions"}
SIGNS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "failed": ("✗", "red")}


@click.command()
@click.argument("names", metavar="[CHECK]...", nargs=-1, type=click.Choice(list(CHECKS)))
@click.option("--live", is_flag=True, help="Instead, try what Dormouse assumes of Telegram and Anthropic. A few cents.")
@json_option
@stack_options
def doctor(names: tuple[str, ...], live: bool, as_json: bool, port: int | None, stack: str | None) -> None:
    """Check a running bot, and say how to mend what is wrong. Exits with 1 if a check fails.

    The checks are token, webhook, menu, model, search, speech, queues, quota, memory, schedules, tools, mcp, accounts
    and sandbox.
    """
    from dormouse_cli.log_lines import sanitise

    named = {name: CHECKS[name] for name in names}
    chosen = (named | LIVE) if live else (named or CHECKS)
    connection, rows = Connection.to(port, stack), []
    with connection.attached():
        for name, path in chosen.items():
            for finding in _run(path, connection):
                rows.append({"check": name, **finding._asdict()})
                if not as_json:
                    sign, colour = SIGNS[finding.status]
                    fix = f"\n{'':12}→ {finding.fix}" if finding.fix else ""
                    click.echo(f"{click.style(sign, fg=colour)} {name:<10}{sanitise(finding.text)}{fix}")
    if as_json:
        click.echo(json.dumps(rows, indent=2))
    if any(row["status"] == "failed" for row in rows):
        raise SystemExit(1)


def _run(path: str, connection: Connection) -> Iterator["Finding"]:
    """Imports and runs one check. A check that cannot be made fails, and the others go on."""
    from botocore.exceptions import BotoCoreError, ClientError

    from dormouse.telegram.errors import UnavailableError
    from dormouse_cli.doctor.finding import failed

    module, _, name = path.partition(".")
    try:
        yield from getattr(import_module(f"dormouse_cli.doctor.{module}"), name)(connection)
    except (BotoCoreError, ClientError, UnavailableError, click.ClickException) as error:
        yield failed(
            f"It could not be checked: {error}", "Check your own AWS permissions, and `dormouse logs --errors`."
        )
