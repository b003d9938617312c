"""The canvas function's entry point."""

import hmac
import re
from typing import Any

from dormouse import clock
from dormouse.runtime import env_vars
from dormouse.storage import bucket
from dormouse.storage.canvas import ID_LENGTH, PREFIX, Canvas

LINK = re.compile(rf"([0-9a-f]{{{ID_LENGTH}}})([0-9a-f]{{32}})")
GONE = "<!doctype html><title>Gone</title><p>This page has expired, or never existed."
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
    html = _page((event.get("pathParameters") or {}).get("link", ""))
    return {"statusCode": 200 if html else 404, "headers": HEADERS, "body": html or GONE}


def _page(link: str) -> str | None:
    if not (found := LINK.fullmatch(link)) or (stored := bucket.get(PREFIX + found[1])) is None:
        return None
    canvas = Canvas.model_validate_json(stored)
    return canvas.html if hmac.compare_digest(canvas.token, found[2]) and clock.now() < canvas.expires else None
