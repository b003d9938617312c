"""Raw access to whole tables and the whole bucket, which no function is allowed. It works a page at a time."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Self, TypeVar

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, ResponseStreamingError
from urllib3.exceptions import SSLError

from dormouse.runtime import aws, env_vars
from dormouse.storage.table import Item
from dormouse_cli.backup.retries import Retries

T = TypeVar("T")
R = TypeVar("R")

WORKERS = 8
TIMEOUT_SECONDS = 30
BATCH_WRITES = 25  # The most that DynamoDB takes.
CHUNK_BYTES = 1 << 20
"""How much of a file is read at a time. Files up to this size are moved several at once."""
PART_BYTES = 8 << 20
"""A larger file is uploaded in parts of this size, of which S3 takes 10,000."""


class FileChangedError(Exception):
    """A file was replaced or deleted while it was being read."""


@dataclass(frozen=True)
class Download:
    """A file that is being read from the bucket."""

    content_type: str
    chunks: Iterable[bytes]


class Stores:
    """The tables and the bucket of the attached stack. `on_wait` is told why a request has to be repeated."""

    def __init__(self, on_wait: Callable[[str], None] = lambda cause: None) -> None:
        self._tables, self._s3 = _client("dynamodb"), _client("s3")
        self._retries = Retries(on_wait)
        self._pool = ThreadPoolExecutor(WORKERS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._retries.cancel()
        self._pool.shutdown(cancel_futures=True)
        self._tables.close()
        self._s3.close()

    def in_parallel(self, action: Callable[[T], R], values: Iterable[T]) -> Iterator[R]:
        """Yields the action's result for each value, in order, and works only a few values ahead."""
        pending: deque[Future[R]] = deque()
        for value in values:
            pending.append(self._pool.submit(action, value))
            if len(pending) == WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def items(self, kind: str) -> Iterator[Item]:
        request = {"TableName": env_vars.table(kind)(), "ConsistentRead": True}
        while True:
            page = self._retries.run(partial(self._tables.scan, **request))
            for item in page.pop("Items"):
                yield {name: value["S"] if "S" in value else int(value["N"]) for name, value in item.items()}
            if "LastEvaluatedKey" not in page:
                return
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]

    def put_items(self, kind: str, items: Iterable[Item]) -> None:
        """Stores items as they are, with the format versions that they have. No two may have the same key."""
        self._write(kind, ({"PutRequest": {"Item": _typed(item)}} for item in items))

    def delete_items(self, kind: str, keys: Iterable[Item]) -> None:
        self._write(kind, ({"DeleteRequest": {"Key": _typed(key)}} for key in keys))

    def _write(self, kind: str, writes: Iterator[dict[str, Any]]) -> None:
        batches = iter(lambda: list(islice(writes, BATCH_WRITES)), [])
        for _ in self.in_parallel(partial(self._write_batch, env_vars.table(kind)()), batches):
            pass

    def _write_batch(self, table: str, writes: list[dict[str, Any]]) -> None:
        """Writes a batch. DynamoDB hands back the writes that it throttled, and those are sent again after a pause."""

        def attempt() -> None:
            reply = self._tables.batch_write_item(RequestItems={table: writes})
            if left := reply.get("UnprocessedItems", {}).get(table):
                writes[:] = left
                raise ClientError({"Error": {"Code": "ThrottlingException"}}, "BatchWriteItem")

        self._retries.run(attempt)

    def files(self) -> Iterator[tuple[str, int]]:
        """Yields the key and the size of every file."""
        request: dict[str, str] = {}
        while True:
            page = self._ask_bucket("list_objects_v2", **request)
            yield from ((each["Key"], each["Size"]) for each in page.get("Contents", ()))
            if not page.get("IsTruncated"):
                return
            request["ContinuationToken"] = page["NextContinuationToken"]

    def download(self, key: str) -> Download | None:
        """Begins to read a file, or returns None if it is gone. Reading its chunks may raise `FileChangedError`."""
        try:
            response = self._ask_bucket("get_object", Key=key)
        except ClientError as error:
            if aws.error_code(error) == "NoSuchKey":
                return None
            raise
        return Download(response.get("ContentType", "binary/octet-stream"), self._chunks(key, response))

    def _chunks(self, key: str, response: dict[str, Any]) -> Iterator[bytes]:
        """Yields a response's content. If the connection breaks, it asks for the rest of the same version."""
        body, offset = response["Body"], 0

        def read() -> bytes:
            nonlocal body
            if body is None:
                if offset == response["ContentLength"]:
                    return b""
                body = self._rest(key, response["ETag"], offset)
            try:
                return bytes(body.read(CHUNK_BYTES))
            except (BotoCoreError, SSLError) as error:
                body.close()
                body = None
                raise (ResponseStreamingError(error=error) if isinstance(error, SSLError) else error) from None

        while chunk := self._retries.run(read):
            offset += len(chunk)
            yield chunk

    def _rest(self, key: str, etag: str, offset: int) -> Any:
        try:
            return self._s3.get_object(Bucket=env_vars.BUCKET(), Key=key, IfMatch=etag, Range=f"bytes={offset}-")[
                "Body"
            ]
        except ClientError as error:
            if aws.error_code(error) in ("NoSuchKey", "PreconditionFailed"):
                raise FileChangedError from None
            raise

    def upload(self, key: str, content_type: str, content: bytes) -> None:
        self._ask_bucket("put_object", Key=key, Body=content, ContentType=content_type)

    def upload_in_parts(self, key: str, content_type: str, parts: Iterable[bytes]) -> None:
        """Stores a file from parts of `PART_BYTES`. An earlier file of that key stays until the last has arrived."""
        begun = self._ask_bucket(
            "create_multipart_upload", Key=key, ContentType=content_type, ChecksumAlgorithm="CRC32"
        )
        upload, sent = {"Key": key, "UploadId": begun["UploadId"]}, []
        try:
            for number, part in enumerate(parts, 1):
                reply = self._ask_bucket(
                    "upload_part", **upload, PartNumber=number, Body=part, ChecksumAlgorithm="CRC32"
                )
                sent.append(
                    {"PartNumber": number} | {name: reply[name] for name in reply.keys() & {"ETag", "ChecksumCRC32"}}
                )
            self._ask_bucket("complete_multipart_upload", **upload, MultipartUpload={"Parts": sent})
        except BaseException:
            with contextlib.suppress(BotoCoreError, ClientError):  # S3 charges for parts until they are removed.
                self._s3.abort_multipart_upload(Bucket=env_vars.BUCKET(), **upload)
            raise

    def delete_file(self, key: str) -> None:
        self._ask_bucket("delete_object", Key=key)

    def _ask_bucket(self, operation: str, **request: Any) -> Any:
        return self._retries.run(partial(getattr(self._s3, operation), Bucket=env_vars.BUCKET(), **request))


def _client(service: str) -> Any:
    """Returns a client like a function's, but which waits longer for an answer and leaves repeating to `Retries`."""
    patient = Config(connect_timeout=TIMEOUT_SECONDS, read_timeout=TIMEOUT_SECONDS, retries={"total_max_attempts": 1})
    config = aws.client(service).meta.config.merge(patient)
    return aws.session().create_client(service, endpoint_url=env_vars.AWS_ENDPOINT.optional(), config=config)


def _typed(item: Mapping[str, str | int]) -> dict[str, dict[str, str]]:
    return {name: {"S" if isinstance(value, str) else "N": str(value)} for name, value in item.items()}
