"""A thread as `mail_read` hands it to the isolated function: each mail's bytes, and what the server said of it."""

from pydantic import ConfigDict

from dormouse.identity import Record


class FetchedMail(Record):
    """One mail, not yet parsed."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    id: str
    folder: str
    at: float
    source: bytes
    """The message, without its attachments."""
    notes: tuple[str, ...] = ()
    """Our own lines about it, such as its attachments' paths."""
    is_asked_for: bool = False
    is_draft: bool = False
    shows_codes: bool = False
    is_full: bool = False
    """Whether to show its quotations and its long links too."""


class FetchedThread(Record):
    """The mails of a thread, the oldest first."""

    mails: tuple[FetchedMail, ...]
