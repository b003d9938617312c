"""The canvas function's entry point: answers a link with its published page, or with 404."""

import hmac
import re
from typing import Any

from dormouse import clock
from dormouse.runtime import env_vars
from dormouse.storage import bucket
from dormouse.storage.canvas import ID_LENGTH, PREFIX, Canvas

LINK = re.compile(rf"([0-9a-f]{{{ID_LENGTH}}})([0-9a-f]{{32}})")
GONE_PAGE = (
    '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1">'
    "<title>This page is gone</title>"
    "<style>:root{color-scheme:light dark}body{font:1rem/1.5 system-ui;max-width:30rem;margin:3rem auto;padding:0 1rem}"
    "</style><p>This page has expired, or never existed. Ask whoever sent you the link for a new one."
)
HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    # Its scripts run, in an origin that is no other page's, and it loads nothing.
    "Content-Security-Policy": (
        "sandbox allow-scripts allow-forms allow-modals allow-popups allow-popups-to-escape-sandbox; "
        "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; "
        "img-src data: blob:; media-src data: blob:; font-src data:; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}

env_vars.require(env_vars.BUCKET)


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    html = _find_page((event.get("pathParameters") or {}).get("link", ""))
    return {"statusCode": 200 if html else 404, "headers": HEADERS, "body": html or GONE_PAGE}


def _find_page(link: str) -> str | None:
    """Returns the HTML of the page that a link names, or None if the link is wrong or has expired."""
    if not (match := LINK.fullmatch(link)) or (stored := bucket.get(PREFIX + match[1])) is None:
        return None
    canvas = Canvas.model_validate_json(stored)
    return canvas.html if hmac.compare_digest(canvas.token, match[2]) and clock.now() < canvas.expires else None
