"""Receives another service's event at `POST /events/SOURCE`, and starts the source's task for it.

Nothing is stored before the signature has been checked.
"""

import base64
import hashlib
import hmac
import json
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from urllib.parse import unquote_to_bytes

from dormouse import clock
from dormouse.configuration import event_sources
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import parameter_store
from dormouse.credentials.redaction import redact, redact_file
from dormouse.identity import Record
from dormouse.messaging import jobs
from dormouse.messaging.entry import Job
from dormouse.messaging.inbox import REMEMBER_SECONDS
from dormouse.storage import bucket, chat_files, config_table
from dormouse.text import shorten, well_formed

MAX_BYTES = 1_000_000
SHOWN_CHARS = 12_000
BUDGET = 0.25
MAX_FILTERED_PER_HOUR = 1000
SIGNATURE_HEADERS = ("x-hub-signature-256", "x-signature-256", "x-signature", "x-webhook-signature")
DELIVERY_ID_HEADERS = ("x-delivery-id", "idempotency-key", "x-event-id")
TRIMMED_KEYS = re.compile(r"node_id|_links|(?!html_|target_)\w+_url")


class DeliveryRecord(Record):
    """The stored mark that an event was handled, by which a second delivery of it is recognised."""

    is_seen: bool = False


def accept(name: str, headers: Mapping[str, str], body: bytes) -> tuple[int, str]:
    """Checks, de-duplicates, rate-limits and stores an event, starts its job, and returns the HTTP status and text."""
    if len(body) > MAX_BYTES:
        return 413, f"An event can have {MAX_BYTES:,} bytes."
    signature = next((headers[each] for each in SIGNATURE_HEADERS if each in headers), "")
    source = event_sources.listed().get(name) if signature else None
    if source is None or not parameter_store.verify(
        event_sources.secret_of(name), lambda key: _is_signed(body, signature, key)
    ):
        return 401, "Unauthorized"
    if "x-github-event" in headers and body.startswith(b"payload="):  # Its default content type is a form.
        body = unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))
    kind, text = _parse_event(headers, body)
    if kind == "ping":
        return 200, "pong"
    # GitHub's bodies are unique, and its delivery id is not signed.
    delivery = (
        ""
        if "x-github-event" in headers
        else next((headers[each] for each in DELIVERY_ID_HEADERS if each in headers), "")
    )
    id_ = f"{name}-{hashlib.sha256(delivery.encode(errors='replace') or body).hexdigest()[:20]}"
    documents = config_table.Snapshot(ACCESS, f"event:{id_}")
    if documents.read(DeliveryRecord, f"event:{id_}").is_seen:
        return 200, "duplicate"
    is_wanted = not source.only or any(
        fnmatchcase(each, p) for p in source.only for each in (kind, kind.partition(".")[0])
    )
    count = config_table.count(f"events:{name}:{is_wanted}:{int(clock.now()) // 3600}", lasts=7200)
    if count > (source.per_hour if is_wanted else MAX_FILTERED_PER_HOUR):
        return 429, "This source has sent too many events this hour."
    path = f"events/{id_}.{'json' if text.startswith(('{', '[')) else 'txt'}"
    bucket.put(chat_files.key_of(source.conversation.scope, path), redact_file(body))
    caller = jobs.with_current_role(source.creator, source.conversation, documents.read(Access, ACCESS))
    if is_wanted and caller:
        material = f"{kind}\n{redact(shorten(text, SHOWN_CHARS))}".strip()
        job = Job(origin="event", name=name, budget=BUDGET, material=material, is_material_outside=True, path=path)
        jobs.start(f"event-{id_}", job, source.instruction, caller, source.conversation)
    config_table.write(f"event:{id_}", DeliveryRecord(is_seen=True), lasts=REMEMBER_SECONDS)
    return 202, "accepted" if is_wanted and caller else "filtered"


def _is_signed(body: bytes, signature: str, key: str) -> bool:
    digest = hmac.digest(key.encode(), body, "sha256")
    given = signature.strip().removeprefix("sha256=").encode(errors="replace")
    return hmac.compare_digest(given.lower(), digest.hex().encode()) or hmac.compare_digest(
        given, base64.b64encode(digest)
    )


def _parse_event(headers: Mapping[str, str], body: bytes) -> tuple[str, str]:
    """Returns an event's kind, such as `pull_request.opened`, and its text. GitHub's many API links are taken out."""
    text, is_github = body.decode("utf-8-sig", errors="replace"), "x-github-event" in headers
    try:
        value = json.loads(
            text,
            object_hook=lambda each: {k: v for k, v in each.items() if not (is_github and TRIMMED_KEYS.fullmatch(k))},
        )
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    except (ValueError, RecursionError):
        value = None
    fields = value if isinstance(value, dict) else {}
    named = headers.get("x-github-event") or headers.get("x-event-type") or fields.get("event") or fields.get("type")
    kind = ".".join(each for each in (named, fields.get("action")) if isinstance(each, str))
    return well_formed(kind[:100]), well_formed(text)
