"""Stores a skill's other files as one zip, in as many items as it takes, under `files:SKILL:DIGEST:PART`.

A bundle is written before the skill that names it and never changes, so a reader sees all of one version.
"""

import base64
import contextlib
import hashlib
import io
import zipfile
from collections.abc import Collection, Mapping

from dormouse import clock
from dormouse.library import documents
from dormouse.storage.table import ConflictError, Table, Value

PART_CHARS = 380_000  # An item holds 400 KB.
GRACE_SECONDS = 3600
"""How old an unused bundle must be to be deleted. A newer one may belong to a write that is still under way."""


def put(skill: str, files: Mapping[str, bytes]) -> str:
    """Stores the files as a bundle. Returns its digest, or "" for no files."""
    if not files:
        return ""
    packed = zipped(files)
    digest, text = hashlib.sha256(packed).hexdigest(), base64.b64encode(packed).decode()
    parts = [text[start : start + PART_CHARS] for start in range(0, len(text), PART_CHARS)]
    for number, part in enumerate(parts):
        key: dict[str, Value] = {"scope": documents.SCOPE, "key": _key(skill, digest, number)}
        Table("library").put({**key, "data": part, "parts": len(parts), "written_at": int(clock.now())})
    return digest


def zipped(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in sorted(files):
            archive.writestr(zipfile.ZipInfo(path), files[path], zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def get(skill: str, digest: str) -> dict[str, bytes]:
    if not digest:
        return {}
    parts: list[str] = []
    count = 1
    while len(parts) < count:
        item = documents.current(_key(skill, digest, len(parts)))
        if item is None:
            raise documents.LibraryError(f"The files of this version of {skill} are no longer kept.")
        parts.append(item["data"])
        count = item["parts"]
    with zipfile.ZipFile(io.BytesIO(base64.b64decode("".join(parts)))) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


def drop_all_but(skill: str, digests: Collection[str]) -> None:
    """Deletes a skill's bundles, except those with these digests and those newer than `GRACE_SECONDS`."""
    table, old = Table("library"), int(clock.now()) - GRACE_SECONDS
    condition = "#scope = :scope AND begins_with(#key, :start)"
    for item in table.query(condition, scope=documents.SCOPE, start=f"files:{skill}:"):
        if item["key"].split(":")[2] not in digests:
            with contextlib.suppress(ConflictError):
                table.delete({"scope": documents.SCOPE, "key": item["key"]}, "#written_at < :old", old=old)


def _key(skill: str, digest: str, number: int) -> str:
    return f"files:{skill}:{digest}:{number:02d}"
