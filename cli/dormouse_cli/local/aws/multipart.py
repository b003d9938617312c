"""S3's multipart uploads, whose parts go straight into the store. moto would join them in memory."""

import hashlib
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from defusedxml import ElementTree
from werkzeug import Response

from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.object_body import PART
from dormouse_cli.local.store import Store

MIN_PART_BYTES = 5 * 2**20
MAX_PARTS = 10_000


@dataclass
class Upload:
    """An upload that was begun, and is neither complete nor aborted."""

    id: str
    target: str
    content_type: str | None
    etags: dict[int, str] = field(default_factory=dict)
    """The MD5 of each part so far, by its number."""

    def row(self, number: int) -> str:
        """Returns a part's key in the store."""
        return f"{self.id}:{number}"


class Uploads:
    """Serves the calls of multipart uploads, and hands each completed object's facts to `save`."""

    def __init__(self, store: Store, save: Callable[[str, dict[str, Any]], None]) -> None:
        self._store, self._save = store, save
        self._open: dict[str, Upload] = {}

    def __call__(self, call: Call) -> Response:
        if "uploads" in call.request.args:
            id_ = uuid.uuid4().hex
            self._open[id_] = Upload(id_, call.target, call.request.content_type)
            return _result("InitiateMultipartUpload", "UploadId", id_)
        upload = self._open.get(call.request.args["uploadId"])
        if upload is None or upload.target != call.target:
            return call.refusal(404, "NoSuchUpload", "The upload does not exist, or the stack was started again.")
        if call.request.method == "PUT":
            return self._add_part(call, upload)
        if call.request.method == "POST":
            return self._complete(call, upload)
        self._end(upload, kept=[])
        return Response(status=204)

    def _add_part(self, call: Call, upload: Upload) -> Response:
        number, content = call.request.args.get("partNumber", 0, type=int), call.request.get_data()
        if not 1 <= number <= MAX_PARTS:
            return call.refusal(400, "InvalidArgument", f"A part's number is from 1 to {MAX_PARTS:,}.")
        self._store.put(PART, upload.row(number), content)
        upload.etags[number] = _md5(content)
        checksums = {name: value for name, value in call.request.headers if name.startswith("X-Amz-Checksum-")}
        return Response(headers={"ETag": f'"{upload.etags[number]}"', **checksums})

    def _complete(self, call: Call, upload: Upload) -> Response:
        try:
            parts = ElementTree.fromstring(call.request.get_data()).findall("{*}Part")
            listed = [(int(part.findtext("{*}PartNumber", "")), part.findtext("{*}ETag", "")) for part in parts]
        except (ElementTree.ParseError, ValueError):
            listed = []
        numbers = [number for number, _ in listed]
        if not listed:
            return call.refusal(400, "MalformedXML", "The request lists no parts.")
        if numbers != sorted(set(numbers)):
            return call.refusal(400, "InvalidPartOrder", "The parts are not in ascending order.")
        if any(upload.etags.get(number) != etag.strip('"') for number, etag in listed):
            return call.refusal(400, "InvalidPart", "A part was not uploaded, or has another ETag.")
        if any(self._store.size(PART, upload.row(number)) < MIN_PART_BYTES for number in numbers[:-1]):
            return call.refusal(400, "EntityTooSmall", "Only the last part may have less than 5 MiB.")
        etag = f"{_md5(bytes.fromhex(''.join(upload.etags[number] for number in numbers)))}-{len(numbers)}"
        self._save(upload.target, {"type": upload.content_type, "etag": etag, "parts": list(map(upload.row, numbers))})
        self._end(upload, kept=numbers)
        return _result("CompleteMultipartUpload", "ETag", f'"{etag}"')

    def _end(self, upload: Upload, kept: list[int]) -> None:
        del self._open[upload.id]
        for number in upload.etags.keys() - set(kept):
            self._store.delete(PART, upload.row(number))


def _md5(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


def _result(operation: str, name: str, value: str) -> Response:
    return Response(f"<{operation}Result><{name}>{value}</{name}></{operation}Result>", content_type="application/xml")
