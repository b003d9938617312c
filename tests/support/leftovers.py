"""Scans every table and the whole bucket for a text. It shares no code with the eraser."""

import base64
import gzip
import io
import re
import zipfile
import zlib
from contextlib import suppress

import zstandard

from dormouse_cli import template

TABLES = [
    id_.removesuffix("Table").lower()
    for id_, resource in template.load()["Resources"].items()
    if resource["Type"] == "AWS::DynamoDB::Table"
]
UNPACKERS = (
    gzip.decompress,
    zlib.decompress,
    lambda data: zstandard.ZstdDecompressor().stream_reader(data).read(),
    lambda data: b"\n".join(map((archive := zipfile.ZipFile(io.BytesIO(data))).read, archive.namelist())),
)


def places_with(bot, text):
    """Returns the items and the objects that hold a text, in any case and in any of the forms that `readings` knows."""
    stored = {
        f"{table} {' '.join(str(value)[:60] for value in list(item.values())[:3])} #{number}": "\n".join(
            f"{name} {value}" for name, value in item.items()
        ).encode()
        for table in TABLES
        for number, item in enumerate(bot.items(table))
    }
    stored |= {f"bucket {key}": data for key, data in bot.objects().items()}
    stored |= {f"name {key}": key.encode() for key in bot.objects()}
    return [place for place, data in stored.items() if any(text.lower() in each for each in readings(data))]


def readings(data, depth=3):
    """Yields the data as text without JSON's escapes, and then what is compressed or in base64 within it."""
    text = data.decode(errors="replace")
    yield re.sub(r"\\+u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), text).lower()
    inner = []
    for unpack in UNPACKERS:
        with suppress(Exception):
            inner.append(unpack(data))
    for encoded in re.findall(r"[A-Za-z0-9+/]{24,}={0,2}", text):
        with suppress(ValueError):
            inner.append(base64.b64decode(encoded))
    for each in inner if depth else ():
        yield from readings(each, depth - 1)
