"""The S3 stand-in: moto, with every object's content in the store instead of in memory."""

import gc
from datetime import UTC, datetime
from typing import Any

from moto.s3.models import FakeKey, s3_backends
from werkzeug import Response

from dormouse import clock
from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.gateway import Moto
from dormouse_cli.local.aws.multipart import Uploads
from dormouse_cli.local.aws.object_body import BODY, PART, StoredBody
from dormouse_cli.local.store import Store
from dormouse_cli.template import ACCOUNT, Template

DAY = 86_400
LARGE_BYTES = 200_000


class Buckets:
    """Serves S3 calls through moto, checks presigned URLs, and saves each change."""

    def __init__(self, template: Template, store: Store) -> None:
        self._definitions = {template.name(id_): each for id_, each in template.resources("AWS::S3::Bucket").items()}
        self._store = store
        self._moto = Moto("s3")
        self._backend = s3_backends[ACCOUNT]["aws"]
        self._uploads = Uploads(store, self._save)

    def provision(self, client: Any) -> None:
        """Creates the template's buckets and lists the saved objects in them, except those that have expired."""
        self._backend.buckets.clear()
        for name in self._definitions:
            client.create_bucket(Bucket=name)
        unfinished = set(self._store.keys(PART))
        for target, facts in self._store.each("object"):
            unfinished.difference_update(facts.get("parts", ()))
            if self._is_too_old(target, clock.now() - facts["at"]):
                with self._store.transaction():
                    self._forget(target)
            else:
                self._attach(self._new_key(target, facts), target, facts)
        for part in unfinished:
            self._store.delete(PART, part)

    def expire(self) -> None:
        """Deletes the objects that a lifecycle rule no longer keeps."""
        for target, _ in self._store.each("object"):
            with self._moto.lock:
                facts = self._store.get("object", target)
                if facts and self._is_too_old(target, clock.now() - facts["at"]):
                    bucket, _, name = target.partition("/")
                    self._backend.delete_object(bucket, name)
                    with self._store.transaction():
                        self._forget(target)

    def __call__(self, call: Call) -> Response:
        if _has_expired(call):
            return call.refusal(403, "AccessDenied", "Request has expired")
        signed = call.request.args.get("X-Amz-SignedHeaders", "host").split(";")
        if not all(name in call.request.headers for name in signed):
            return call.refusal(403, "SignatureDoesNotMatch", "A signed header is missing")
        with self._moto.lock:
            if call.is_multipart and call.target.partition("/")[0] in self._definitions:
                return self._uploads(call)
            response = self._streamed(call) or self._moto(call)
            FakeKey.instances_tracked.clear()  # moto would keep every object that it ever made.
            if response.status_code == 200 and call.operation == "PutObject":
                key = self._key(call.target)
                self._save(call.target, {"type": call.request.content_type, "etag": key.etag.strip('"')}, key)
            elif response.status_code == 204 and call.operation == "DeleteObject":
                with self._store.transaction():
                    self._forget(call.target)
        if (call.request.content_length or 0) > LARGE_BYTES:
            gc.collect(1)  # moto leaves copies of an upload in cycles, too few objects to set off a collection.
        return response

    def _streamed(self, call: Call) -> Response | None:
        """Answers a download of an object that is stored in parts, a part at a time. moto would join them in memory."""
        key = self._key(call.target) if (call.operation, call.request.method) == ("GetObject", "GET") else None
        if key is None or not isinstance(body := key._value_buffer, StoredBody) or not body.is_in_parts:
            return None
        asked = call.request.range
        span = asked.range_for_length(key.size) if asked else (0, key.size)
        described = self._moto(call, "HEAD")
        if span is None or described.status_code != 200:
            return None
        response = Response(body.chunks(*span), 206 if asked else 200, described.headers)
        response.content_length = span[1] - span[0]
        if asked:
            response.headers["Content-Range"] = asked.to_content_range_header(key.size) or ""
        return response

    def _save(self, target: str, facts: dict[str, Any], key: Any = None) -> None:
        """Saves an object: one that moto holds as `key`, or else one whose parts the facts name."""
        content = bytes(key.value) if key else None
        with self._store.transaction():
            self._forget(target)
            if key:
                self._store.put(BODY, target, content)
            else:
                self._store.use_newest_format()
            self._store.put("object", target, facts := facts | {"at": clock.now()})
        self._attach(key or self._new_key(target, facts), target, facts)

    def _key(self, target: str) -> Any:
        """Returns moto's object, or None."""
        bucket, _, name = target.partition("/")
        return self._backend.buckets[bucket].keys.get(name) if bucket in self._backend.buckets else None

    def _new_key(self, target: str, facts: dict[str, Any]) -> Any:
        """Makes an object in moto, as yet with no content."""
        bucket, _, name = target.partition("/")
        key = self._backend.put_object(bucket, name, b"", disable_notification=True)
        key.set_metadata({"Content-Type": facts["type"] or key.metadata["Content-Type"]})
        return key

    def _attach(self, key: Any, target: str, facts: dict[str, Any]) -> None:
        """Makes moto read an object's content from the store. Without a saved ETag, moto works one out when asked."""
        key._value_buffer.close()
        key._value_buffer = body = StoredBody(self._store, target, facts.get("parts"))
        key.contentsize, key._etag = body.size, facts.get("etag")
        key.last_modified = datetime.fromtimestamp(facts["at"], UTC).replace(tzinfo=None)

    def _is_too_old(self, target: str, age: float) -> bool:
        bucket, _, name = target.partition("/")
        rules = self._definitions[bucket].get("LifecycleConfiguration", {}).get("Rules", ())
        expiring = (rule for rule in rules if "ExpirationInDays" in rule)
        return any(name.startswith(rule["Prefix"]) and age > rule["ExpirationInDays"] * DAY for rule in expiring)

    def _forget(self, target: str) -> None:
        for part in (self._store.get("object", target) or {}).get("parts", ()):
            self._store.delete(PART, part)
        self._store.delete("object", target)
        self._store.delete(BODY, target)


def _has_expired(call: Call) -> bool:
    query = call.request.args
    if "X-Amz-Expires" not in query:
        return False
    signed = datetime.fromisoformat(query["X-Amz-Date"])
    return (datetime.now(signed.tzinfo) - signed).total_seconds() > int(query["X-Amz-Expires"]) + 1
