"""The `dormouse logs` command."""

import json
import re
import time
from dataclasses import asdict
from typing import Any

import click

from dormouse_cli.commands.options import json_option, stack_options
from dormouse_cli.connection import Connection

UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
POLL_SECONDS = 2
OVERLAP_SECONDS = 60  # Lines reach CloudWatch late, and out of order.


def _seconds(context: click.Context, option: click.Parameter, text: str) -> int:
    """Parses an age, such as `15m`, into seconds."""
    if not (found := re.fullmatch(r"([1-9][0-9]{0,4})([smhd])", text)):
        raise click.BadParameter("write it like 90s, 15m, 2h or 7d.")
    return int(found[1]) * UNITS[found[2]]


@click.command()
@click.option("--follow", "-f", is_flag=True, help="Go on printing new lines, until Ctrl-C.")
@click.option(
    "--since", default="1d", show_default=True, callback=_seconds, metavar="AGE", help="How far back to look."
)
@click.option("--lines", "-n", default=100, show_default=True, type=click.IntRange(0, 100_000), help="The newest N.")
@click.option("--errors", is_flag=True, help="Only errors.")
@click.option("--function", default="", metavar="NAME", help="Only one function, such as agent or web_fetch.")
@click.option("--grep", "text", default="", help="Only lines that hold this text.")
@json_option
@stack_options
def logs(
    follow: bool, since: int, lines: int, as_json: bool, port: int | None, stack: str | None, **filters: Any
) -> None:
    """Show the logs of all functions, in order."""
    from dormouse import clock
    from dormouse.monitoring import log_reader
    from dormouse_cli.log_lines import format_line

    filters["isolated_too"] = True
    with Connection.to(port, stack).attached():
        now = clock.now()
        seen = (
            {line.id: line.at for line in log_reader.matching(now - OVERLAP_SECONDS, now, **filters)} if follow else {}
        )
        found = log_reader.latest(lines, since, **filters)
        if not (found or follow) and lines:
            click.echo("No line matches. Check the filters, or look further back with --since.", err=True)
        try:
            while True:
                for line in found:
                    click.echo(json.dumps(asdict(line)) if as_json else format_line(line))
                if not follow:
                    return
                start = now - OVERLAP_SECONDS
                seen = {id_: at for id_, at in seen.items() if at >= start - 1} | {line.id: line.at for line in found}
                time.sleep(POLL_SECONDS)
                now = clock.now()
                found = [line for line in log_reader.matching(start, now, **filters) if line.id not in seen]
        except KeyboardInterrupt:
            return
