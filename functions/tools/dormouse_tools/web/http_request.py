import base64
import json
import re
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, Literal
from urllib.parse import quote, urljoin, urlsplit

from pydantic import Field

from dormouse.network import client
from dormouse.network.guard import Guard
from dormouse.network.reflected_links import without_reflected
from dormouse.policy import links
from dormouse.reading import file_types
from dormouse.sdk import CallContext, Effect, Harmless, Role, Subject, ToolError, ToolResult, tool, translatable
from dormouse.text import well_formed
from dormouse_tools.web import decoding
from dormouse_tools.web.secret_substitution import SecretSubstitution

MAX_BYTES = 2**20
MAX_SECONDS = 120
RESERVED_HEADERS = (
    "host",
    "content-length",
    "transfer-encoding",
    "connection",
    "upgrade",
    "accept-encoding",
    "proxy-authorization",
)
HIDDEN_HEADERS = ("set-cookie", "content-security-policy", "content-encoding", "transfer-encoding", "connection")
FORM = "application/x-www-form-urlencoded"

_url_escape = partial(quote, safe="")


@tool(
    sentence=(
        translatable("Send a {method} request to {url}"),
        translatable("Send a request to {url}"),
    ),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    for_members=False,
    brings_outside_in=True,
    carries_data_out=True,
    harmless=Harmless(
        reason="It follows a link, as `web_fetch` does.",
        when={"method": (None, "GET"), "headers": (None,), "body": (None, "")},
    ),
    subjects=(Subject(kind="url", argument="url"),),
    isolated=True,
    needs=("web", "named secrets"),
    layers=("http", "documents"),
    timeout=MAX_SECONDS + 15,
    icon="📡",
    keywords="api rest json post curl webhook endpoint token key",
)
async def http_request(
    context: CallContext,
    url: Annotated[str, Field(max_length=links.MAX_URL)],
    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"] = "GET",
    headers: Annotated[dict[str, Annotated[str, Field(max_length=8000)]], Field(max_length=50)] | None = None,
    body: str | dict[str, Any] | list[Any] | None = None,
    timeout: Annotated[int, Field(ge=1, le=MAX_SECONDS, description="Seconds.")] = client.SECONDS,
) -> ToolResult:
    """Call an HTTP API, and get the status, headers and body.

    ${NAME} in the URL, a header or the body becomes the owner's secret of that name, if it is bound to this host.
    "Authorization": "Basic user:${NAME}" is encoded for you. A body that is an object is sent as JSON.
    """
    guard, url = Guard.handed_over(context), client.absolute(url)
    host = guard.check(url)
    parts = urlsplit(url)
    is_encrypted = parts.scheme == "https" or guard.is_exempt(host, parts.port or 80)
    substitution = SecretSubstitution(context.handover.secrets, host, is_encrypted=is_encrypted)
    written = json.dumps([url, headers, body], ensure_ascii=False)
    sent_headers = dict(_header(name, value, substitution) for name, value in (headers or {}).items())
    sent_body, sent_url = _body(body, sent_headers, substitution), substitution.fill(url, _url_escape)
    if substitution.used and "range" in sent_headers:
        raise ToolError("headers: Range cannot go with a secret, since it could bring one back in pieces.")
    request = client.Request(
        sent_url, method, sent_headers, sent_body, stays=bool(headers or body or substitution.used)
    )
    try:
        reply = await client.send(guard, request, timeout, MAX_BYTES)
    except ToolError as error:
        only_reads = method in ("GET", "HEAD", "OPTIONS")
        unsure = "" if only_reads else " If the request got through, it may have taken effect."
        raise ToolError(substitution.scrub(str(error)) + unsure) from None
    text = substitution.scrub(_describe(reply))
    return ToolResult(text=text, is_error=reply.status >= 400, links=without_reflected(links.find(text), written, url))


def _header(name: str, value: str, substitution: SecretSubstitution) -> tuple[str, str]:
    """Checks one header, fills in its secrets and encodes Basic credentials."""
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]{1,100}", name, re.ASCII) or name.lower() in RESERVED_HEADERS:
        raise ToolError(f"headers: {name[:100]!r} cannot be set.")
    value = substitution.fill(value).strip()
    if not value.isprintable():
        raise ToolError(f"headers: {name} has a line break or another control character.")
    if name.lower() == "authorization" and value.startswith("Basic ") and ":" in value:
        value = "Basic " + base64.b64encode(value.removeprefix("Basic ").encode()).decode()
    return name.lower(), value


def _body(body: object, headers: dict[str, str], substitution: SecretSubstitution) -> bytes | None:
    """Returns the body with its secrets filled in, and sets a Content-Type in `headers` if there is none."""
    if body in (None, ""):
        return None
    text = well_formed(body if isinstance(body, str) else json.dumps(body, ensure_ascii=False))
    if len(text.encode()) > MAX_BYTES:
        raise ToolError(f"body: it is over the limit of {MAX_BYTES:,} bytes.")
    looks_like_json = text.lstrip().startswith(("{", "["))
    kind = headers.setdefault("content-type", "application/json" if looks_like_json else "text/plain; charset=utf-8")
    if "json" in kind:
        return substitution.fill(text, lambda value: json.dumps(value)[1:-1]).encode()
    if not isinstance(body, str):
        raise ToolError("body: with this Content-Type, give it as text.")
    return substitution.fill(text, _url_escape if FORM in kind else str).encode()


def _describe(reply: client.Reply) -> str:
    lines = [
        reply.status_line,
        *(f"{name}: {value}" for name, value in reply.headers.items() if name not in HIDDEN_HEADERS),
    ]
    if 300 <= reply.status < 400 and "location" in reply.headers:
        lines.append(f"[Not followed, since it is another origin: {urljoin(reply.url, reply.headers['location'])} ]")
    text = f"[{len(reply.body):,} bytes that are not text. web_fetch reads pictures and documents.]"
    with suppress(ToolError):
        if file_types.of(reply.body) == "text":
            text = decoding.text_of(reply, MAX_BYTES)
    if reply.is_cut:
        text += f"\n[Cut off after {MAX_BYTES:,} bytes.]"
    return "\n".join([*lines, "", text])
