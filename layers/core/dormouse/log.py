"""The structured logger, which removes known secrets from every line."""

import json
import logging
from typing import Any

from aws_lambda_powertools import Logger

SHORTEST_SECRET = 8  # Anything shorter would blank out ordinary words.

_concealed: set[str] = set()


def conceal(secret: str) -> None:
    """Registers a secret, so that `scrub` and the logger remove it from then on."""
    if len(secret) >= SHORTEST_SECRET:
        _concealed.update({secret, secret.replace(":", "%3A")})


def scrub(text: str) -> str:
    """Returns the text without any secret that `conceal` has registered in this process."""
    for secret in tuple(_concealed):
        text = text.replace(secret, "[secret]")
    return text


def _serialise(record: Any) -> str:
    return scrub(json.dumps(record, default=str, separators=(",", ":")))


logger = Logger(service="dormouse", utc=True, json_serializer=_serialise)

# At INFO it logs each URL, and Telegram's URLs hold the bot token.
logging.getLogger("httpx").setLevel(logging.WARNING)
# Their warnings quote events and mails, which the owner must not find in the log.
for _library in ("caldav", "imapclient"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)
