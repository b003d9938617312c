"""Sends one message to one Apprise URL, and works out whether it arrived."""

import logging
import re
from typing import Literal

import apprise

from dormouse.identity import Record

SECONDS = 25
NEVER_CONNECTED = ("NewConnectionError", "NameResolutionError", "ConnectTimeoutError", "Failed to establish")

Format = Literal["text", "markdown", "html"]

# Only `_classify_failure` may see Apprise's log lines, since they hold URLs and what services answered.
_log = logging.getLogger(apprise.LOGGER_NAME)
_log.propagate = False
_log.setLevel(logging.DEBUG)


class Delivery(Record):
    """The outcome of sending one message to one recipient. It is stored, so its fields must stay."""

    fate: Literal["sent", "failed", "unknown"]
    """Whether the message arrived. Only after "failed" is it certain that nothing did."""
    cause: str = ""

    def __str__(self) -> str:
        words = {"sent": "sent", "failed": "not sent", "unknown": "it may or may not have arrived"}[self.fate]
        return f"{words} ({self.cause})" if self.cause else words


def deliver(url: str, content: str, format_: Format) -> Delivery:
    """Sends `content` to the service that the Apprise URL names, with no retry."""
    asset = apprise.AppriseAsset(app_id="Dormouse", app_desc="Dormouse", image_url_mask="", image_url_logo="")
    if (service := apprise.Apprise.instantiate(url, asset=asset)) is None:
        return Delivery(fate="failed", cause="its secret is not an Apprise URL")
    # These override the URL: a retry could repeat a message, and "optional" reports a failure as a success.
    service.retry, service.optional, service.overflow_mode = 0, False, apprise.OverflowMode.SPLIT
    sender = apprise.Apprise(service, asset=asset)
    result = sender.notify(content, body_format=format_, timeout=SECONDS, log_level=logging.DEBUG)
    if result:
        return Delivery(fate="sent")
    if result.timeout_count:
        return Delivery(fate="unknown", cause=f"no answer within {SECONDS} s")
    entries = list(result.logs())
    failure = _classify_failure(entries)
    has_parts = len(service) > 1 or len(content) > service.body_maxlen
    if failure.fate == "failed" and (has_parts or any(entry.message.startswith("Sent ") for entry in entries)):
        return Delivery(fate="unknown", cause=f"{failure.cause}, perhaps after a part was sent")
    return failure


def _classify_failure(entries: list[apprise.NotifyLogEntry]) -> Delivery:
    """Works out from Apprise's log lines why sending failed.

    Apprise gives causes in no other way. None of the lines' text is passed on.
    """
    warnings = " ".join(entry.message for entry in entries if entry.level in ("WARNING", "ERROR"))
    broken = [entry.message for entry in entries if entry.message.startswith("Socket Exception")]
    if broken and all(any(word in line for word in NEVER_CONNECTED) for line in broken):
        return Delivery(fate="failed", cause="the service could not be reached")
    if broken:
        return Delivery(fate="unknown", cause="the connection broke or timed out")
    if statuses := re.findall(r"error=(\d{3})\b", warnings):
        # A gateway's 5xx can come after the service behind it took the message.
        return Delivery(fate="failed" if max(statuses) < "500" else "unknown", cause=f"HTTP {max(statuses)}")
    if code := re.search(r"rejected our notification: code=(\d{1,9})", warnings):
        return Delivery(fate="failed", cause=f"the service refused it with code {code[1]}")
    return Delivery(fate="unknown", cause="the service did not confirm it")
