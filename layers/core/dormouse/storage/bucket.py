"""Reads and writes objects in the stack's S3 bucket, by their full keys.

It does not check whose object a key names. For a path that the model gives, use `chat_files`, which confines it to the
caller's chat.
"""

from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from botocore.exceptions import ClientError

from dormouse.runtime import aws, env_vars


class StoredFile(NamedTuple):
    """An object's key, its size in bytes, and when it was written."""

    key: str
    size: int
    at: float
    age: float = 0
    """How many seconds ago that was, by S3's own clock."""


def put(key: str, body: bytes, content_type: str = "application/octet-stream") -> None:
    aws.client("s3").put_object(Bucket=env_vars.BUCKET(), Key=key, Body=body, ContentType=content_type)


def get(key: str) -> bytes | None:
    try:
        return bytes(aws.client("s3").get_object(Bucket=env_vars.BUCKET(), Key=key)["Body"].read())
    except ClientError as error:
        if aws.error_code(error) == "NoSuchKey":
            return None
        raise


def exists(key: str) -> bool:
    try:
        aws.client("s3").head_object(Bucket=env_vars.BUCKET(), Key=key)
    except ClientError as error:
        if aws.error_code(error) == "404":
            return False
        raise
    return True


def delete(key: str) -> None:
    aws.client("s3").delete_object(Bucket=env_vars.BUCKET(), Key=key)


def listed(prefix: str, after: str = "") -> Iterator[StoredFile]:
    """Yields the objects under a prefix whose keys follow `after`, in the order of their keys."""
    for page in _pages(Prefix=prefix, **({"StartAfter": after} if after else {})):
        date = page["ResponseMetadata"]["HTTPHeaders"].get("date")
        for each in page.get("Contents", ()):
            at = each["LastModified"].timestamp()
            yield StoredFile(each["Key"], each["Size"], at, parsedate_to_datetime(date).timestamp() - at if date else 0)


def folders(prefix: str) -> Iterator[str]:
    """Yields the names of the folders directly under a prefix that ends in a slash."""
    for page in _pages(Prefix=prefix, Delimiter="/"):
        yield from (each["Prefix"][len(prefix) : -1] for each in page.get("CommonPrefixes", ()))


def _pages(**request: str) -> Iterator[dict[str, Any]]:
    yield from aws.client("s3").get_paginator("list_objects_v2").paginate(Bucket=env_vars.BUCKET(), **request)


def upload_url(key: str, seconds: int, *, once: bool = False) -> str:
    """Returns a URL with which a function that has no grant on the bucket can write this one object, for a while.

    With `once`, the request must have the header `If-None-Match: *`, and so cannot replace the object.
    """
    parameters = {"Bucket": env_vars.BUCKET(), "Key": key} | ({"IfNoneMatch": "*"} if once else {})
    return str(aws.client("s3").generate_presigned_url("put_object", Params=parameters, ExpiresIn=seconds))


def download_url(key: str, seconds: int) -> str:
    parameters = {"Bucket": env_vars.BUCKET(), "Key": key}
    return str(aws.client("s3").generate_presigned_url("get_object", Params=parameters, ExpiresIn=seconds))
