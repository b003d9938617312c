"""The kinds of account. Every tool imports them, so they are apart from the records."""

from typing import Literal

AccountKind = Literal["mail", "calendar"]
Requirement = Literal["mail", "calendar", "writable calendar"]
"""What a person must have connected for a tool to be offered."""
