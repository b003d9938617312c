"""Log lines for a terminal."""

import re
import textwrap
import time

import click

from dormouse.monitoring.log_reader import LogLine

COLOURS = {"WARNING": "yellow", "ERROR": "red", "CRITICAL": "red"}


def harmless(text: str) -> str:
    """What someone wrote in a chat must not steer the owner's terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text.replace("\r", "\n"))


def shown(line: LogLine) -> str:
    when = click.style(time.strftime("%b %d %H:%M:%S", time.localtime(line.at)), dim=True)
    said = click.style(harmless(line.message), fg=COLOURS.get(line.level))
    head = f"{when} {line.function:<12} {said} {click.style(harmless(line.facts), dim=True)}"
    text = f"{head}\n{harmless(line.exception)}" if line.exception else head
    return textwrap.indent(text, "[isolated] ", lambda _: True) if line.isolated else text
