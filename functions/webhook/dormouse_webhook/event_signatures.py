"""Checks an event's signature, which is of its body alone or, as in Standard Webhooks, of an id, a time and the body.

The first kind is keyed with the secret's text and the second with its base64 decoding. So a captured signature of one
kind never passes as the other.
"""

import base64
import hmac
import re
from collections.abc import Mapping
from dataclasses import dataclass

from dormouse import clock
from dormouse.configuration import event_sources
from dormouse.credentials import parameter_store

BODY_SIGNATURE_HEADERS = ("x-hub-signature-256", "x-signature-256", "x-signature", "x-webhook-signature")
STANDARD_SIGNATURE_HEADER = "webhook-signature"
TOLERANCE_SECONDS = 300
SHORTEST_KEY_BYTES = 12
SIGNED_ID = re.compile(r"[!-\-/-~]{1,256}")  # With a full stop in it, the signed text could be split in another way.
TIMESTAMP = re.compile(r"[0-9]{1,12}")


@dataclass(frozen=True)
class Signed:
    """What the valid signatures of a request cover."""

    has_body_signature: bool
    id: str | None
    """The `webhook-id`, if a Standard Webhooks signature covers it."""
    is_stale: bool
    """Whether the only valid signature names a time that is too far from now."""


def is_present(headers: Mapping[str, str]) -> bool:
    return any(each in headers for each in (*BODY_SIGNATURE_HEADERS, STANDARD_SIGNATURE_HEADER))


def verify(source_name: str, headers: Mapping[str, str], body: bytes) -> Signed | None:
    """Returns what the source's secret has signed, or None if no signature is valid."""
    signed = None

    def accepts(secret: str) -> bool:
        nonlocal signed
        signed = _check(headers, body, secret)
        return signed is not None

    return signed if parameter_store.verify(event_sources.secret_of(source_name), accepts) else None


def _check(headers: Mapping[str, str], body: bytes, secret: str) -> Signed | None:
    has_body_signature = _has_body_signature(headers, body, secret)
    if _has_standard_signature(headers, body, secret):
        is_stale = abs(clock.now() - int(headers["webhook-timestamp"])) > TOLERANCE_SECONDS
        return Signed(has_body_signature, headers["webhook-id"], is_stale and not has_body_signature)
    return Signed(has_body_signature=True, id=None, is_stale=False) if has_body_signature else None


def _has_body_signature(headers: Mapping[str, str], body: bytes, secret: str) -> bool:
    signature = next((headers[each] for each in BODY_SIGNATURE_HEADERS if each in headers), "")
    digest = hmac.digest(secret.encode(), body, "sha256")
    given = signature.strip().removeprefix("sha256=").encode(errors="replace")
    return hmac.compare_digest(given.lower(), digest.hex().encode()) or hmac.compare_digest(
        given, base64.b64encode(digest)
    )


def _has_standard_signature(headers: Mapping[str, str], body: bytes, secret: str) -> bool:
    id_, timestamp, key = headers.get("webhook-id", ""), headers.get("webhook-timestamp", ""), _standard_key(secret)
    if not (key and SIGNED_ID.fullmatch(id_) and TIMESTAMP.fullmatch(timestamp)):
        return False
    expected = b"v1," + base64.b64encode(hmac.digest(key, f"{id_}.{timestamp}.".encode() + body, "sha256"))
    given = headers.get(STANDARD_SIGNATURE_HEADER, "").encode(errors="replace").split()
    return any(hmac.compare_digest(each, expected) for each in given)


def _standard_key(secret: str) -> bytes | None:
    """Returns the key that Standard Webhooks makes of a secret, or None if the secret is not base64 or is too short."""
    encoded = secret.removeprefix("whsec_").rstrip("=")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        return None
    return key if len(key) >= SHORTEST_KEY_BYTES else None
