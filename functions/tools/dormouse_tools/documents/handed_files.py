"""Loads the chat's files that a call was handed, and names a new file after one."""

from collections.abc import Sequence

from dormouse.sdk import CallContext, ToolError
from dormouse.tools import presigned_urls
from dormouse_tools.documents.file_results import MAX_BYTES, MAX_BYTES_TOGETHER


def load(context: CallContext, paths: Sequence[str]) -> list[bytes]:
    """Downloads the files. Raises `ToolError` if one is missing or empty, or they are too large."""
    urls, files = {file.path: file.url for file in context.handover.chat_files}, list[bytes]()
    for path in paths:
        if path not in urls or (data := presigned_urls.get(urls[path])) is None:
            from dormouse.storage import chat_files  # It loads botocore.

            raise ToolError(chat_files.no_file(path).replace("this", "This", 1))
        if not data:
            raise ToolError(f"{path} is empty (0 bytes).")
        if len(data) > MAX_BYTES:
            raise ToolError(f"{path} is too large: {len(data):,} bytes, and the limit is {MAX_BYTES // 2**20} MB.")
        files.append(data)
        if sum(map(len, files)) > MAX_BYTES_TOGETHER:
            raise ToolError(f"The files have over {MAX_BYTES_TOGETHER // 2**20} MB together, which is the limit.")
    return files


def stem_of(path: str) -> str:
    """Returns a file's name without its folders, its extension, or the message id that an attachment has."""
    folder, _, name = path.strip().rpartition("/")
    if folder.endswith("attachments"):
        name = name.partition("-")[2] or name
    return (name.rpartition(".")[0] or name)[:80]


def pdf_name(filename: str, default_stem: str) -> str:
    name = filename.strip() or default_stem
    return name if name.lower().endswith(".pdf") else f"{name}.pdf"
