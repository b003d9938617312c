"""The `dormouse trace` command, which shows one turn from the journal and the logs."""

import json
import re
import time
from typing import Any

import click

from dormouse_cli.commands.options import json_option, stack_options
from dormouse_cli.connection import Connection

BEFORE_SECONDS = 2
SHOWN_CHARS = 160
IN_THE_JOURNAL = ("Model call", "Tool call")


@click.command()
@click.argument("conversation", required=False)
@click.option("--back", type=click.IntRange(0, 1000), default=0, help="The turn that many before the last.")
@json_option
@stack_options
def trace(conversation: str | None, back: int, as_json: bool, port: int | None, stack: str | None) -> None:
    """Show one turn across all its functions: what was said, thought, called and logged.

    CONVERSATION is a chat's id, CHAT:TOPIC or job:NAME, as the logs name it; by default, your own chat. Put -- before
    a group's id, which is negative.
    """
    from dormouse import clock
    from dormouse.configuration import group_upgrades
    from dormouse.configuration.access import ACCESS, Access
    from dormouse.monitoring import log_reader
    from dormouse.storage import config_table

    connection = Connection.to(port, stack)
    with connection.attached():
        given = conversation or str(config_table.read(Access, ACCESS).owner_id or 0)
        chat = re.fullmatch(r"(-?[0-9]{1,16})(:[0-9]+)?", given)
        key = f"{group_upgrades.scope_of(int(chat[1]))}{chat[2] or ':0'}" if chat else given
        turn = _turn(connection, key, back)
        end = clock.now() if turn["is_open"] else turn["ended_at"] + 1
        logged = [
            {"kind": "log", "at": line.at, "name": line.function, "text": line.message, "outcome": line.level}
            | {"details": {name: value for name, value in line.details.items() if name != "conversation"}}
            | ({"isolated": True} if line.isolated else {})
            | ({"exception": line.exception} if line.exception else {})
            for line in log_reader.between(turn["at"] - BEFORE_SECONDS, end, log_reader.term(key), isolated_too=True)
            if line.details.get("conversation") == key and line.message not in IN_THE_JOURNAL
        ]
    turn |= {"conversation": key, "events": sorted([*turn["events"], *logged], key=lambda event: event["at"])}
    click.echo(json.dumps(turn, indent=2) if as_json else _format_turn(turn))


def _turn(connection: Connection, key: str, back: int) -> dict[str, Any]:
    """Fetches the turn that is `back` before a conversation's last."""
    from dormouse.monitoring.dashboard_requests import DashboardRequest

    turns: list[dict[str, Any]] = []
    before = None
    while len(turns) <= back:
        page = connection.invoke(
            "agent", DashboardRequest(inquiry="turns", conversation=key, before=before).model_dump()
        )
        turns += page["turns"]
        if not (before := page["before"]) and len(turns) <= back:
            noun = "turn" if len(turns) == 1 else "turns"
            raise click.ClickException(f"The conversation {key} has {len(turns)} {noun}.")
    return turns[back]


def _format_turn(turn: dict[str, Any]) -> str:
    from dormouse.text import shorten
    from dormouse_cli.log_lines import sanitise

    began = time.strftime("%b %d %H:%M:%S", time.localtime(turn["at"]))
    took = "still open" if turn["is_open"] else f"{turn['ended_at'] - turn['at']:.1f} s"
    lines = [f"{turn['conversation']}, {began}, {took}, ${turn['cost_usd']:.4f}"]
    for event in turn["events"]:
        facts = [event.get("outcome", "").removeprefix("INFO"), f"{event['ms']:,} ms" if event.get("ms") else ""]
        arrow = "→" if "arguments" in event else ""
        pieces = (event.get("arguments"), arrow, event["text"])
        words = " ".join(" ".join(filter(None, pieces)).split())
        outcome = f"({', '.join(filter(None, facts))})" if any(facts) else ""
        label = "[isolated]" if event.get("isolated") else ""
        what = " ".join(filter(None, (label, event["name"], outcome, shorten(words, SHOWN_CHARS))))
        lines += [
            f"{event['at'] - turn['at']:+7.2f} s  {event['kind']:<6}{what}",
            *filter(None, [event.get("exception")]),
        ]
    return sanitise("\n".join(lines))
