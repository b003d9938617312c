"""The S3 stand-in: moto, with every object also saved in the store."""

from datetime import datetime
from typing import Any

from moto.s3.models import s3_backends
from werkzeug import Response

from dormouse import clock
from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.gateway import Moto
from dormouse_cli.local.store import Store
from dormouse_cli.template import ACCOUNT, Template

DAY = 86_400


class Buckets:
    """Serves S3 calls through moto, checks presigned URLs, and saves each change."""

    def __init__(self, template: Template, store: Store) -> None:
        self._definitions = {template.name(id_): each for id_, each in template.resources("AWS::S3::Bucket").items()}
        self._store = store
        self._moto = Moto("s3")
        self._backend = s3_backends[ACCOUNT]["aws"]

    def provision(self, client: Any) -> None:
        """Creates the template's buckets and restores the saved objects, except those that have expired."""
        self._backend.buckets.clear()
        for name in self._definitions:
            client.create_bucket(Bucket=name)
        for target, facts in self._store.all("object").items():
            bucket, _, key = target.partition("/")
            rules = self._definitions[bucket].get("LifecycleConfiguration", {}).get("Rules", ())
            age = clock.now() - facts["at"]
            if any(key.startswith(rule["Prefix"]) and age > rule["ExpirationInDays"] * DAY for rule in rules):
                self._forget(target)
            else:
                stored = self._backend.put_object(bucket, key, self._store.get("object-body", target))
                stored.set_metadata({"Content-Type": facts["type"]})

    def __call__(self, call: Call) -> Response:
        if _has_expired(call):
            return call.refusal(403, "AccessDenied", "Request has expired")
        signed = call.request.args.get("X-Amz-SignedHeaders", "host").split(";")
        if not all(name in call.request.headers for name in signed):
            return call.refusal(403, "SignatureDoesNotMatch", "A signed header is missing")
        with self._moto.lock:
            response = self._moto(call)
            if response.status_code == 200 and call.operation == "PutObject":
                bucket, _, key = call.target.partition("/")
                self._store.put("object-body", call.target, bytes(self._backend.get_object(bucket, key).value))
                self._store.put("object", call.target, {"at": clock.now(), "type": call.request.content_type})
            elif response.status_code == 204 and call.operation == "DeleteObject":
                self._forget(call.target)
        return response

    def _forget(self, target: str) -> None:
        self._store.delete("object", target)
        self._store.delete("object-body", target)


def _has_expired(call: Call) -> bool:
    query = call.request.args
    if "X-Amz-Expires" not in query:
        return False
    signed = datetime.fromisoformat(query["X-Amz-Date"])
    return (datetime.now(signed.tzinfo) - signed).total_seconds() > int(query["X-Amz-Expires"]) + 1
