"""Parses a document in a child process with limited memory and time, and no credentials.

A small file can unpack to any size in more ways than can be checked beforehand, and PDFium cannot be interrupted.
"""

import gc
import json
import subprocess
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, Literal

from dormouse.reading.conversion import ConvertedText
from dormouse.runtime import env_vars
from dormouse.text import well_formed
from dormouse.tools.wire import ToolError, ToolResult

SECONDS = 40
MEMORY_BYTES = 768 * 2**20
PARENT_MB = 160
"""The memory that the function itself takes, with the file loaded."""
TOO_MUCH = "The file is damaged, or unpacks to more than can be read. Ask for a smaller part of it, or a new copy."
# Lambda puts the layers on sys.path only in the process that it starts.
START = f"import json, sys; sys.path, call = json.loads(sys.argv[1]); from {__name__} import serve; serve(*call)"


def read(
    module: Literal["pdf.pdf", "office", "audio_length", "mail.thread_text"],
    data: bytes,
    pages: str,
    offset: int,
    *options: str,
) -> ToolResult:
    """Runs this module's parser on a file in a child process, and returns its result."""
    return _run(data, module, pages, offset, "read", *options)[0]


def convert(data: bytes, text: ConvertedText, pages: str, offset: int, zone: str = "") -> ConvertedText:
    """Runs `office.convert` in a child process."""
    _, extended = _run(data + text.model_dump_json().encode(), "office", pages, offset, "convert", len(data), zone)
    return ConvertedText.model_validate_json(extended)


def extract(data: bytes, member: str) -> bytes:
    """Runs `office.extract` in a child process."""
    return _run(data, "office", "", 0, "extract", member)[1]


def call(function: str, files: Sequence[bytes], *, seconds: int | None = None, **arguments: Any) -> ToolResult:
    """Runs the function `package.module.name` in a child process, with the files as its first argument."""
    header = json.dumps([[len(file) for file in files], arguments]).encode()
    module, _, name = function.rpartition(".")
    return _run(b"".join([header, b"\n", *files]), module, "", 0, "call", name, seconds=seconds)[0]


def _run(stdin: bytes, *call: str | int, seconds: int | None = None) -> tuple[ToolResult, bytes]:
    """Calls `serve` in a child process. Returns its result, and what it wrote after that."""
    command = [sys.executable, "-P", "-c", START, json.dumps([sys.path, call])]
    environment, seconds = env_vars.for_child_process(), seconds or SECONDS
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, env=environment, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        raise ToolError(f"The file took over {seconds} s to read. Ask for a smaller part of it.") from None
    if done.returncode == 1:
        raise RuntimeError(done.stderr.decode(errors="replace")[-2000:])  # Our fault, such as a missing library.
    if done.returncode:
        raise ToolError(TOO_MUCH)  # PDFium aborts when it is refused memory.
    line, _, rest = done.stdout.partition(b"\n")
    result = ToolResult.model_validate_json(line)
    if result.is_error:
        raise ToolError(result.text)
    return result, rest


def memory_mb() -> int:
    """Returns the parser's memory limit. It must be met before the function's, at which Lambda would end both."""
    most, allowed = MEMORY_BYTES // 2**20, env_vars.MEMORY_MB.optional()
    return min(most, allowed - PARENT_MB) if allowed else most


def serve(module: str, pages: str, offset: int, action: str = "read", *options: Any) -> None:
    """Runs in the child process: parses the file on stdin, and writes the result to stdout as one line.

    What `convert` or `extract` returns follows that line. For `convert`, a `ConvertedText` follows the file.
    """
    warnings.simplefilter("ignore")
    parser = import_module(module if action == "call" else f"{__package__}.{module}")
    with suppress(ImportError, ValueError):  # Only Linux enforces this.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        limit = memory_mb() * 2**20
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
    result, rest = ToolResult(text=""), b""
    try:
        if action == "convert":
            file_size, zone = options
            data = sys.stdin.buffer.read(file_size)
            text = ConvertedText.model_validate_json(sys.stdin.buffer.read())
            rest = parser.convert(data, text, pages, offset, zone).model_dump_json().encode()
        elif action == "call":
            gc.set_threshold(1_000_000)  # A table is millions of objects, which would be searched again and again.
            sizes, arguments = json.loads(sys.stdin.buffer.readline())
            result = getattr(parser, *options)([sys.stdin.buffer.read(size) for size in sizes], **arguments)
        elif action == "extract":
            rest = parser.extract(sys.stdin.buffer.read(), *options)
        else:
            result = parser.read(sys.stdin.buffer.read(), pages, offset, *options)
    except ToolError as error:
        result = ToolResult.error(str(error))
    except (MemoryError, RecursionError):
        result = ToolResult.error(TOO_MUCH)
    line = result.model_copy(update={"text": well_formed(result.text)}).model_dump_json().encode()
    sys.stdout.buffer.writelines((line, b"\n", rest))
