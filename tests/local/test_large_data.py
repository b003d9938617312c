"""The local stack keeps batches of items and files in parts, and refuses the ones that AWS refuses."""

import contextlib
import io
import random
import sqlite3

import pytest
from botocore.exceptions import ClientError

from dormouse_cli import template
from dormouse_cli.connection import LOCAL_STACK, local_client
from dormouse_cli.local.aws.multipart import MIN_PART_BYTES
from dormouse_cli.local.aws.object_body import PART
from dormouse_cli.local.store import Store, StoreError
from tests.support.terminal import RunningCli

NAMES = template.Template(template.load(), LOCAL_STACK, "", {})
FILE = {"Bucket": NAMES.name("Bucket"), "Key": "chats/1001/large"}
TABLE = NAMES.name("JournalTable")
CONTENT = random.Random(1).randbytes(MIN_PART_BYTES + 100)
PARTS = (CONTENT[:MIN_PART_BYTES], CONTENT[MIN_PART_BYTES:])


def begin(s3, parts=PARTS):
    """Uploads parts, and returns the upload's name and the list that would complete it."""
    upload = FILE | {"UploadId": s3.create_multipart_upload(**FILE, ContentType="video/mp4")["UploadId"]}
    return upload, [
        {"PartNumber": number, "ETag": s3.upload_part(**upload, PartNumber=number, Body=part)["ETag"]}
        for number, part in enumerate(parts, 1)
    ]


def upload_in_parts(s3):
    upload, parts = begin(s3)
    return s3.complete_multipart_upload(**upload, MultipartUpload={"Parts": parts})["ETag"]


def step(number):
    return {"conversation": {"S": "a"}, "seq": {"N": str(number)}}


def format_of(data):
    with contextlib.closing(sqlite3.connect(data / "state.sqlite")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def test_batches_and_completed_uploads_survive_a_kill_and_unfinished_ones_are_removed(tmp_path):
    Store(data := tmp_path / ".dormouse").close()
    assert format_of(data) == 1
    with RunningCli(tmp_path) as first:
        s3, tables = local_client("s3", first.url), local_client("dynamodb", first.url)
        etag = upload_in_parts(s3)
        begin(s3)
        tables.batch_write_item(RequestItems={TABLE: [{"PutRequest": {"Item": step(n)}} for n in range(25)]})
        tables.batch_write_item(RequestItems={TABLE: [{"DeleteRequest": {"Key": step(n)}} for n in range(23)]})
        first.process.kill()
    with RunningCli(tmp_path) as second:
        file = local_client("s3", second.url).get_object(**FILE)
        assert (file["Body"].read() == CONTENT, file["ContentType"], file["ETag"]) == (True, "video/mp4", etag)
        assert local_client("dynamodb", second.url).scan(TableName=TABLE)["Items"] == [step(23), step(24)]
    assert format_of(data) == 2
    with contextlib.closing(Store(data)) as store:
        assert len(store.keys(PART)) == len(PARTS)


def test_a_file_in_parts_is_read_by_range_and_its_parts_go_with_it(bot):
    s3 = bot.stack.client("s3")
    s3.delete_object(**FILE)
    others = bot.stack.store.keys(PART)
    etag = upload_in_parts(s3)
    for asked, expected in (
        (f"{MIN_PART_BYTES - 2}-{MIN_PART_BYTES + 1}", CONTENT[MIN_PART_BYTES - 2 : MIN_PART_BYTES + 2]),
        (f"{MIN_PART_BYTES}-", PARTS[1]),
        ("-3", CONTENT[-3:]),
    ):
        assert s3.get_object(**FILE, Range=f"bytes={asked}", IfMatch=etag)["Body"].read() == expected
    with pytest.raises(ClientError, match="PreconditionFailed"):
        s3.get_object(**FILE, IfMatch='"other"')
    with pytest.raises(ClientError, match="InvalidRange"):
        s3.get_object(**FILE, Range=f"bytes={len(CONTENT)}-")
    s3.put_object(**FILE, Body=io.BytesIO(b"small"))
    assert (bot.objects(), bot.stack.store.keys(PART)) == ({FILE["Key"]: b"small"}, others)


@pytest.mark.parametrize(
    ("contents", "change", "code"),
    [
        ((b"a", b"b"), lambda parts: parts, "EntityTooSmall"),
        ((b"a", b"b"), lambda parts: parts[::-1], "InvalidPartOrder"),
        ((b"a",), lambda parts: [parts[0] | {"ETag": '"other"'}], "InvalidPart"),
        ((b"a",), lambda parts: [], "MalformedXML"),
    ],
)
def test_an_upload_that_s3_would_not_complete_is_refused(bot, contents, change, code):
    upload, parts = begin(s3 := bot.stack.client("s3"), contents)
    with pytest.raises(ClientError, match=rf"\({code}\)"):
        s3.complete_multipart_upload(**upload, MultipartUpload={"Parts": change(parts)})
    s3.abort_multipart_upload(**upload)
    with pytest.raises(ClientError, match="NoSuchUpload"):
        s3.upload_part(**upload, PartNumber=1, Body=b"a")
    assert bot.objects() == {}


def test_a_function_needs_a_grant_to_upload_in_parts(bot):
    bot.expect("Denied")
    with pytest.raises(ClientError, match="AccessDenied"):
        begin(local_client("s3", bot.stack.url, "ToolMemoryReadFunction"))


@pytest.mark.parametrize("numbers", [range(26), [1, 1]])
def test_a_batch_that_is_too_long_or_repeats_a_key_is_refused(bot, numbers):
    write = bot.stack.client("dynamodb").batch_write_item
    write(RequestItems={TABLE: [{"DeleteRequest": {"Key": step(0)}}]})
    with pytest.raises(ClientError, match="ValidationException"):
        write(RequestItems={TABLE: [{"PutRequest": {"Item": step(number)}} for number in numbers]})
    assert bot.items("journal") == []


def test_a_store_with_no_room_says_so_and_keeps_what_it_had(tmp_path):
    with contextlib.closing(Store(tmp_path)) as store:
        store.put("file", "a", b"earlier")
        store._db.execute("PRAGMA max_page_count = 20")
        with pytest.raises(StoreError, match="the disk is full"), store.transaction():
            store.delete("file", "a")
            store.put("file", "b", CONTENT)
        assert store.all("file") == {"a": b"earlier"}
