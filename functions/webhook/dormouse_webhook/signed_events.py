"""Receives another service's event at `POST /events/SOURCE`, and starts the source's task for it.

Nothing is stored before the signature has been checked.
"""

import json
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from urllib.parse import unquote_to_bytes

from dormouse import clock
from dormouse.configuration import event_sources, group_upgrades
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.event_sources import Source
from dormouse.credentials.redaction import redact, redact_file
from dormouse.formats import text_encoding
from dormouse.log import logger
from dormouse.messaging import jobs
from dormouse.messaging.entry import Job
from dormouse.storage import bucket, chat_files, config_table
from dormouse.text import shorten, well_formed
from dormouse_webhook import event_deliveries, event_signatures
from dormouse_webhook.event_deliveries import Deliveries, EventRecord
from dormouse_webhook.event_signatures import Signed

MAX_BYTES = 1_000_000
SHOWN_CHARS = 12_000
BUDGET = 0.25
MAX_FILTERED_PER_HOUR = 1000
DELIVERY_ID_HEADERS = ("x-delivery-id", "idempotency-key", "x-event-id")
TRIMMED_KEYS = re.compile(r"node_id|_links|(?!html_|target_)\w+_url")
STALE = (
    f"webhook-timestamp is over {event_signatures.TOLERANCE_SECONDS} seconds from now. Sign it again, with the time."
)
SAME_BODY = (
    "Ignored an event whose body came before, since its new delivery id is not signed. "
    "If the sender means a new event, have it put a time or an id in the body, or sign as in Standard Webhooks"
)


def accept(name: str, headers: Mapping[str, str], body: bytes) -> tuple[int, str]:
    """Checks, de-duplicates, rate-limits and stores an event, starts its job, and returns the HTTP status and text."""
    if len(body) > MAX_BYTES:
        return 413, f"An event can have {MAX_BYTES:,} bytes."
    source = event_sources.listed().get(name) if event_signatures.is_present(headers) else None
    if source is None or (signed := event_signatures.verify(name, headers, body)) is None:
        return 401, "Unauthorized"
    deliveries, payload = Deliveries(name, body, signed.id), _payload(headers, body)
    kind, text = _parse_event(headers, payload)
    id_ = event_deliveries.event_id(name, _identity(headers, payload, signed))
    if not (event := deliveries.read()).id:
        if signed.is_stale:
            return 400, STALE
        if signed.id and signed.has_body_signature:  # Or it could be replayed with that signature alone.
            Deliveries(name, body).record_first(EventRecord(id=id_, kind=kind, is_done=True))
        event = deliveries.record_first(EventRecord(id=id_, kind=kind))
    if event.kind == "ping":
        return 200, "pong"
    if _is_repeat(deliveries, event):
        if event.id != id_:
            logger.warning(SAME_BODY, source=name)
        return 200, "duplicate"
    return _handle(name, source, deliveries, event, payload, text)


def _payload(headers: Mapping[str, str], body: bytes) -> bytes:
    """Returns the body, or the JSON in it if it is GitHub's form, which is its default content type."""
    if "x-github-event" in headers and body.startswith(b"payload="):
        return unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))
    return body


def _identity(headers: Mapping[str, str], payload: bytes, signed: Signed) -> bytes:
    """Returns what the sender keeps the same when it retries: its id for the event, or else the payload."""
    if signed.id:
        return f"webhook-id {signed.id}".encode()
    if "x-github-event" in headers:
        return payload
    return (
        next((headers[each] for each in DELIVERY_ID_HEADERS if each in headers), "").encode(errors="replace") or payload
    )


def _is_repeat(deliveries: Deliveries, event: EventRecord) -> bool:
    if event.is_handled:
        return True
    if event_deliveries.is_id_seen(event.id):
        deliveries.mark_done()
        return True
    return False


def _handle(
    name: str, source: Source, deliveries: Deliveries, event: EventRecord, payload: bytes, text: str
) -> tuple[int, str]:
    """Counts an event against the rate, stores it, and starts its task unless it is filtered. Safe to repeat."""
    is_wanted = not source.only or any(
        fnmatchcase(each, p) for p in source.only for each in (event.kind, event.kind.partition(".")[0])
    )
    counter = f"events:{name}:{is_wanted}:{int(clock.now()) // 3600}"
    limit = source.per_hour if is_wanted else MAX_FILTERED_PER_HOUR
    if not event.starting_at and not config_table.admit(counter, event.id.rpartition("-")[2], limit, lasts=7200):
        return 429, "This source has sent too many events this hour."
    path = f"events/{event.id}.{'json' if text.startswith(('{', '[')) else 'txt'}"
    where = group_upgrades.current(source.conversation)
    bucket.put(chat_files.key_of(where.scope, path), redact_file(payload))
    caller = jobs.with_current_role(source.creator, where, config_table.read(Access, ACCESS))
    if is_wanted and caller:
        material = f"{event.kind}\n{redact(shorten(text, SHOWN_CHARS))}".strip()
        job = Job(
            origin="event",
            name=name,
            budget=BUDGET,
            material=material,
            is_material_outside=True,
            path=path,
            model=source.model,
        )
        deliveries.mark_starting()
        jobs.start(jobs.EVENT_PREFIX + event.id, job, source.instruction, caller, where)
    event_deliveries.mark_id_seen(event.id)
    deliveries.mark_done()
    return 202, "accepted" if is_wanted and caller else "filtered"


def _parse_event(headers: Mapping[str, str], body: bytes) -> tuple[str, str]:
    """Returns an event's kind, such as `pull_request.opened`, and its text. GitHub's many API links are taken out."""
    text, is_github = text_encoding.decode(body, "utf-8")[0], "x-github-event" in headers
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
