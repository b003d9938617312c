"""Opens a zip file, such as an Office document, within limits."""

import io
from zipfile import ZipFile

from dormouse.tools.wire import ToolError

MAX_UNPACKED_BYTES = 300_000_000
MAX_PART_BYTES = 40_000_000


def open_document(data: bytes) -> ZipFile:
    """Opens a document's zip file. Raises `ToolError` if it is encrypted or unpacks to too much."""
    archive = open_archive(data)
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise ToolError("The file is an encrypted zip archive. Ask for the files inside it.")
    if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
        raise ToolError(f"The file unpacks to {size // 10**6:,} MB, and the limit is {MAX_UNPACKED_BYTES // 10**6} MB.")
    return archive


def check_part_size(archive: ZipFile, name: str) -> None:
    """Raises `ToolError` if a member is too large to be parsed whole."""
    if (size := archive.getinfo(name).file_size) > MAX_PART_BYTES:
        raise ToolError(
            f"The text unpacks to {size // 10**6} MB, and the limit is {MAX_PART_BYTES // 10**6} MB. "
            "Ask for a part of it."
        )


def open_archive(data: bytes) -> ZipFile:
    """Opens a zip file, with slashes in its members' names where a Windows program wrote backslashes."""
    archive = ZipFile(io.BytesIO(data))
    for member in archive.infolist():
        member.filename = member.filename.replace("\\", "/").lstrip("/")
    archive.NameToInfo = {member.filename: member for member in archive.infolist()}
    return archive
