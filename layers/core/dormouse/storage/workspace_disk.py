"""Stores a scope's workspace disk: archives that are written once, and a head that lists those that count.

Only the agent and the eraser write the head, on condition that nobody else has since it was read.
"""

import uuid
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import ValidationError

from dormouse import clock
from dormouse.identity import Record
from dormouse.runtime import aws, env_vars
from dormouse.storage import bucket
from dormouse.tools.handover import DiskAccess, DiskArchive, DiskChange
from dormouse.tools.wire import ToolError

OVERTAKEN = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")  # The last, if it was pruned.
ABANDONED_SECONDS = 900
"""The age at which an archive that the head does not list is deleted. No call lasts as long."""


class Head(Record):
    """The list of the archives that make up a disk. This is a stored format."""

    v: Literal[1] = 1
    parts: tuple[DiskArchive, ...] = ()


class StoredDisk:
    """A scope's disk, as it stood when this object was made."""

    def __init__(self, scope: int) -> None:
        self._folder = f"workspaces/{scope}/"
        self._head, self._etag = self._read()
        self._next = f"{int(clock.now())}-{uuid.uuid4().hex}.tar.zst"

    def grant_access(self, seconds: int, *, to_write: bool) -> DiskAccess:
        """Returns presigned URLs for the disk's archives, and for one new archive if the call may write."""
        return DiskAccess(
            parts=self._head.parts,
            urls=tuple(bucket.download_url(self._key(part.name), seconds) for part in self._head.parts),
            next_name=self._next,
            next_url=bucket.upload_url(self._key(self._next), seconds, once=True) if to_write else None,
        )

    def commit(self, change: DiskChange) -> bool:
        """Adds the call's archive to the head. Returns False if another call changed the disk first."""
        head = Head(parts=(*self._head.parts[: change.keeps], DiskArchive(name=self._next, size=change.size)))
        try:
            aws.client("s3").put_object(
                Bucket=env_vars.BUCKET(),
                Key=f"{self._folder}head.json",
                Body=head.model_dump_json().encode(),
                ContentType="application/json",
                **({"IfMatch": self._etag} if self._etag else {"IfNoneMatch": "*"}),
            )
        except ClientError as error:
            if aws.error_code(error) not in OVERTAKEN:
                raise
            if head.parts[-1] not in self._read()[0].parts:  # A retried request is overtaken by its own first try.
                self._discard([self._next])
                return False
        if replaced := self._head.parts[change.keeps :]:
            self._discard(part.name for part in replaced)
            self._discard(self._abandoned(head))
        return True

    def replace_all(self, change: DiskChange) -> bool:
        """Commits an archive that holds the whole disk, and deletes every other. Returns False as `commit` does.

        An archive that is there before the commit was made from an older head, so no call can still add it.
        """
        others = self._stored() - {self._next}
        if not self.commit(change):
            return False
        for name in others:
            aws.client("s3").delete_object(Bucket=env_vars.BUCKET(), Key=self._key(name))
        return True

    def _read(self) -> tuple[Head, str | None]:
        try:
            found = aws.client("s3").get_object(Bucket=env_vars.BUCKET(), Key=f"{self._folder}head.json")
        except ClientError as error:
            if aws.error_code(error) == "NoSuchKey":
                return Head(), None
            raise
        try:
            return Head.model_validate_json(found["Body"].read()), found["ETag"]
        except ValidationError:
            raise ToolError("Not run: the workspace was stored by a newer Dormouse, or its head is damaged.") from None

    def _stored(self) -> set[str]:
        listed = aws.client("s3").list_objects_v2(Bucket=env_vars.BUCKET(), Prefix=self._key(""))
        return {each["Key"].rpartition("/")[2] for each in listed.get("Contents", ())}

    def _abandoned(self, head: Head) -> Iterable[str]:
        for name in self._stored() - {part.name for part in head.parts}:
            if (made := name.partition("-")[0]).isdecimal() and int(made) < clock.now() - ABANDONED_SECONDS:
                yield name

    def _discard(self, names: Iterable[str]) -> None:
        """Deletes archives, as far as it can. What is left behind goes with a later merge."""
        with suppress(BotoCoreError, ClientError):
            for name in names:
                aws.client("s3").delete_object(Bucket=env_vars.BUCKET(), Key=self._key(name))

    def _key(self, name: str) -> str:
        return f"{self._folder}parts/{name}"
