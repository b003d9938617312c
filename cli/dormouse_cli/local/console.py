"""Prints functions' logs as lines that a person can follow in a terminal."""

import json
import time

import click

STANDARD_FIELDS = {
    *("level", "location", "message", "timestamp", "service", "cold_start", "xray_trace_id", "call_id", "stack_trace"),
    *("function_name", "function_memory_size", "function_arn", "function_request_id", "exception", "exception_name"),
}
COLOURS = {"WARNING": "yellow", "ERROR": "red", "CRITICAL": "red"}


def show(function: str, line: str) -> None:
    try:
        record = json.loads(line)
        details = " ".join(f"{key}={json.dumps(value)}" for key, value in record.items() if key not in STANDARD_FIELDS)
        line = f"{click.style(record['message'], fg=COLOURS.get(record['level']))} {click.style(details, dim=True)}"
        line += f"\n{record['exception']}" if "exception" in record else ""
    except (ValueError, AttributeError, KeyError):
        pass
    click.echo(f"{click.style(time.strftime('%H:%M:%S'), dim=True)} {function.partition('_')[2]:<12} {line}", err=True)
