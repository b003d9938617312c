"""Builds small HTML pages with a form, and holds the headers that every page of ours has."""

import base64
import secrets
from html import escape
from urllib.parse import parse_qs

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent

from dormouse import i18n
from dormouse.i18n import tr

MAX_BODY = 20_000
NONCE = "nonce"
"""The hidden field whose random value tells one showing of a form from another."""
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "same-origin",  # With "no-referrer", a form is posted with `Origin: null`.
    "X-Content-Type-Options": "nosniff",
}
STYLE = (
    ":root{color-scheme:light dark}body{font:1rem/1.5 system-ui;max-width:30rem;margin:3rem auto;padding:0 1rem}"
    "h1{font-size:1.4rem}h1,code{overflow-wrap:anywhere}label{display:block;margin-top:.6rem}"
    "textarea,button,[type=text]{font:inherit;box-sizing:border-box;width:100%;"
    "padding:.6rem;margin-top:.6rem}textarea{-webkit-text-security:disc}[role=alert]{color:#d33}"
)


def page(status: int, title: str, markup: str) -> Response[str]:
    """Returns a whole page as a response. `markup` must be escaped already."""
    body = (
        f'<!doctype html><html lang="{i18n.current()}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{escape(title)}</title><style>{STYLE}</style><h1>{escape(title)}</h1>{markup}</html>"
    )
    return response(status, body)


def response(status: int, html: str) -> Response[str]:
    return Response(status, "text/html; charset=utf-8", html, dict(HEADERS))


def paragraph(text: str) -> str:
    return f"<p>{escape(text, quote=False)}</p>"


def gone() -> Response[str]:
    """Returns the page for a link that was used or has expired."""
    return page(
        410, tr("This link no longer works"), paragraph(tr("It was used, or has expired. Ask the bot for a new one."))
    )


def form(label: str, button: str, problem: str = "", *, before: str = "", after: str = "") -> str:
    """Returns the markup of a form for one secret, below the problem with the last attempt if there was one.

    `before` and `after` are the markup of further fields.
    """
    alert = f'<p role="alert">{escape(problem)}</p>' if problem else ""
    nonce = f'<input type="hidden" name="{NONCE}" value="{secrets.token_hex(32)}">'
    value = '<textarea name="value" rows="3" autocomplete="off" autocapitalize="off" spellcheck="false"></textarea>'
    fields = f"{nonce}{before}<label>{escape(label)}{value}</label>{after}"
    return f'{alert}<form method="post">{fields}<button>{escape(button)}</button></form>'


def submitted(request: BaseProxyEvent, field: str = "value") -> str | None:
    """Returns the value of one of the form's fields, or None if the body is over the limit."""
    if len(body := request.body or "") > MAX_BODY:
        return None
    text = base64.b64decode(body).decode(errors="replace") if request.is_base64_encoded else body
    return parse_qs(text).get(field, [""])[0].replace("\r\n", "\n")
