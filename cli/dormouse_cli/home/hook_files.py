"""The scripts and modules of `hooks/`: reading them, telling whether they can run, and packing them."""

import io
import zipfile
from collections.abc import Mapping

from dormouse.configuration.hooks import HOOKS
from dormouse.formats import text_encoding
from dormouse_cli.home.folder import Folder, HomeError

MAX_FILES = 200
MAX_BYTES = 20 * 2**20
ELF_X86_64 = (b"\x7fELF", b"\x3e\x00")

Files = Mapping[str, bytes]


def read(folder: Folder) -> Files:
    found: dict[str, bytes] = {}
    for path in folder.walk(HOOKS):
        found[path] = _clean(path, folder.read(path, MAX_BYTES) or b"")
        if len(found) > MAX_FILES or sum(map(len, found.values())) > MAX_BYTES:
            raise HomeError(f"{HOOKS}/: it may hold {MAX_FILES} files and {MAX_BYTES // 2**20} MB at most.")
    return found


def _clean(path: str, data: bytes) -> bytes:
    """Returns a script without a BOM or CRs, and any other file as it is.

    Linux cannot start a script that has either in its first line.
    """
    try:
        text, _ = text_encoding.decode(data, "utf-8", "strict")
        script = text.encode()
    except UnicodeError:
        script = data
    is_script = script.startswith(b"#!") or path.endswith((".sh", ".wat"))
    return script.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if is_script else data


def interpreters(path: str, data: bytes) -> list[str]:
    """Returns the commands that must exist for this file to start."""
    if (data[:4], data[18:20]) == ELF_X86_64:
        return []
    words = data.partition(b"\n")[0][2:256].decode(errors="replace").split()
    if not data.startswith(b"#!") or not words:
        raise HomeError(f"{path}: begin it with a line such as #!/bin/sh, or build it for Linux on x86-64.")
    named = [word for word in words[1:] if not word.startswith("-") and "=" not in word]
    return [words[0], *named[:1]] if words[0].endswith("/env") else words[:1]


def check_module(path: str, data: bytes) -> None:
    """Raises unless the file is a WASI command that can be started."""
    import wasmtime  # Few folders hold a module.

    linker = wasmtime.Linker(engine := wasmtime.Engine())
    linker.define_wasi()
    try:
        module = wasmtime.Module(engine, data or b"\0")
        linker.instantiate_pre(module)
    except wasmtime.WasmtimeError as error:
        cause = " ".join(str(error).split())[:200]
        raise HomeError(f"{path}: it is not a WASI preview 1 module ({cause}).") from None
    if not any(each.name == "_start" and isinstance(each.type, wasmtime.FuncType) for each in module.exports):
        raise HomeError(f"{path}: it exports no _start. Build it as a command, for wasm32-wasip1.")


def pack(files: Files) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return packed.getvalue()


def unpack(packed: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return {path: archive.read(path) for path in archive.namelist()}
