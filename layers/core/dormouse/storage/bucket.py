"""Reads and writes objects in the stack's S3 bucket, by their full keys.

It does not check whose object a key names. For a path that the model gives, use `chat_files`, which confines it to the
caller's chat.
"""

from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from botocore.exceptions import ClientError

from dormouse import clock
from dormouse.runtime import aws, env_vars


class StoredObject(NamedTuple):
    """One object of a listing."""

    key: str
    size: int
    written_at: float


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


def listed(prefix: str, after: str = "") -> Iterator[StoredObject]:
    """Yields the objects under a prefix whose keys follow `after`, in order. Their times are by our own clock."""
    request = {"Bucket": env_vars.BUCKET(), "Prefix": prefix} | ({"StartAfter": after} if after else {})
    for page in aws.client("s3").get_paginator("list_objects_v2").paginate(**request):
        date = page["ResponseMetadata"]["HTTPHeaders"].get("date")
        ahead = clock.now() - parsedate_to_datetime(date).timestamp() if date else 0
        for each in page.get("Contents", ()):
            yield StoredObject(each["Key"], each["Size"], each["LastModified"].timestamp() + ahead)


def upload_url(key: str, seconds: int, *, once: bool = False) -> str:
    """Returns a URL with which a function that has no grant on the bucket can write this one object, for a while.

    With `once`, the request must have the header `If-None-Match: *`, and so cannot replace the object.
    """
    parameters = {"Bucket": env_vars.BUCKET(), "Key": key} | ({"IfNoneMatch": "*"} if once else {})
    return str(aws.client("s3").generate_presigned_url("put_object", Params=parameters, ExpiresIn=seconds))


def download_url(key: str, seconds: int) -> str:
    parameters = {"Bucket": env_vars.BUCKET(), "Key": key}
    return str(aws.client("s3").generate_presigned_url("get_object", Params=parameters, ExpiresIn=seconds))
