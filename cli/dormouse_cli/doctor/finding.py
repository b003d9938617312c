"""The results of the checks."""

from collections.abc import Iterator
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """One line of the doctor's report, with how to fix what is wrong."""

    status: Literal["ok", "warning", "failed"]
    text: str
    fix: str = ""


Findings = Iterator[Finding]


def ok(text: str) -> Finding:
    return Finding("ok", text)


def warning(text: str, fix: str) -> Finding:
    return Finding("warning", text, fix)


def failed(text: str, fix: str) -> Finding:
    return Finding("failed", text, fix)
