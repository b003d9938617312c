"""Builds the dashboard's page, with its styles and scripts inline.

A request for each file would start more functions at once than a new account may run.
"""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from dormouse_web import pages

STATIC = Path(__file__).with_name("static")
SECTIONS = (
    "spending",
    "turns",
    "approvals",
    "reminders",
    "memory",
    "profile",
    "lists",
    "people",
    "connections",
    "skills",
    "tools",
    "access",
)
SCRIPTS = ("parts", "actions", "editor", *SECTIONS, "main")


@cache
def response() -> dict[str, Any]:
    style, script = _read("page.css"), "\n".join(_read(f"{name}.js") for name in SCRIPTS)
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; connect-src 'self'; img-src data:; "
        "form-action 'none'; frame-ancestors 'none'; base-uri 'none'; require-trusted-types-for 'script'; "
        "trusted-types 'none'"
    )
    body = _read("index.html").replace("</style>", f"{style}</style>").replace("</script>", f"{script}</script>")
    headers = pages.HEADERS | {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": policy}
    return {"statusCode": 200, "headers": headers, "body": body}


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
