"""Gives a form that is sent twice, as by a double tap, one effect and the same page both times.

A browser drops the first answer and shows the second, for which the one-time link is already used. So the first page is
kept for a short while, under a hash of the link and of all that was sent. That includes a random field of the form,
which only that browser has.
"""

import hashlib
import time
from collections.abc import Callable

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent
from botocore.exceptions import BotoCoreError, ClientError

from dormouse.credentials import tickets
from dormouse.i18n import tr
from dormouse.log import logger
from dormouse_web import pages

KEPT_SECONDS = 120
WAIT_SECONDS = 27
POLL_SECONDS = 0.2
IN_PLACE_OF_SECRET = "<secret>"
FAILED = 500


class Submission(tickets.Ticket):
    """The page that a submission got. Its status is 0 until there is one."""

    stored_as = "submission"

    status: int = 0
    page: str = ""


def generated_secret(token: str, request: BaseProxyEvent) -> str:
    """Returns a secret that is the same for a repeat of this submission, or nothing if it lacks the random field."""
    nonce = pages.submitted(request, pages.NONCE)
    return hashlib.sha256(f"secret {token} {nonce}".encode()).hexdigest() if nonce else ""


def once(token: str, request: BaseProxyEvent, act: Callable[[], Response[str]] | None) -> Response[str]:
    """Returns the page that `act` gives, or gave for the same submission. `act` is None if the link no longer works."""
    if not (secret := generated_secret(token, request)):
        return act() if act else pages.gone()
    key = f"{token} {request.body}"
    if act is None or not tickets.issue_if_new(Submission(), lasts=KEPT_SECONDS, token=key):
        first = _wait_for_first(key)
        if first and first.status == 0:
            return pages.page(504, tr("Not done yet"), pages.paragraph(tr("Reload this page in a moment.")))
        if first and first.status != FAILED:
            return pages.response(first.status, first.page.replace(IN_PLACE_OF_SECRET, secret))
        if act is None:
            return pages.gone()
    kept = Submission(status=FAILED)
    try:
        response = act()
        kept = Submission(status=response.status_code, page=(response.body or "").replace(secret, IN_PLACE_OF_SECRET))
    finally:
        try:
            tickets.issue(kept, lasts=KEPT_SECONDS, token=key)
        except (BotoCoreError, ClientError):
            logger.warning("A form's page was not kept for a repeat")
    return response


def _wait_for_first(key: str) -> Submission | None:
    stop_at = time.monotonic() + WAIT_SECONDS
    while (first := tickets.peek(Submission, key)) and first.status == 0 and time.monotonic() < stop_at:
        time.sleep(POLL_SECONDS)
    return first
