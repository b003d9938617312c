"""Formats log lines for a terminal."""

import re
import textwrap
import time

import click

from dormouse.monitoring.log_reader import LogLine

COLOURS = {"WARNING": "yellow", "ERROR": "red", "CRITICAL": "red"}


def sanitise(text: str) -> str:
    """Replaces control characters, since what someone wrote in a chat must not steer the owner's terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text.replace("\r", "\n"))


def format_line(line: LogLine) -> str:
    when = click.style(time.strftime("%b %d %H:%M:%S", time.localtime(line.at)), dim=True)
    message = click.style(sanitise(line.message), fg=COLOURS.get(line.level))
    head = f"{when} {line.function:<12} {message} {click.style(sanitise(line.facts), dim=True)}"
    text = f"{head}\n{sanitise(line.exception)}" if line.exception else head
    return textwrap.indent(text, "[isolated] ", lambda _: True) if line.isolated else text
