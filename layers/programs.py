"""Pins and packs a layer's programs from conda-forge, on any host. It needs what programs-tools.txt pins.

python programs.py lock workspace             pins workspace/programs.in in workspace/programs.txt
python programs.py build workspace DIRECTORY  writes DIRECTORY/programs/workspace.tar.zst

In place of a layer's name it takes the absolute path of any folder that has a programs.in.
"""

import asyncio
import hashlib
import io
import json
import re
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import rattler
import zstandard
from rattler.package_streaming import download_bytes

CHANNEL = "conda-forge"
LAMBDA = {"__glibc": "2.34", "__linux": "5.10", "__unix": "0"}
PYTHON = "python3.13"
UNUSED = re.compile(
    r"(include|man|share/(man|doc|info|locale|gitweb|git-gui|gitk|perl5)|lib/(cmake|pkgconfig|terminfo))(/|$)"
    r"|share/terminfo/(?!d/dumb$|x/xterm$)"
    rf"|lib/{PYTHON}/((test|idlelib|tkinter|turtledemo)/|lib-dynload/_tkinter)"
    r"|.*(\.a|\.pyc|/locale-archive[.\w]*)$"
)
PLACEHOLDER = "DORMOUSE.placeholder"
PLACEHOLDER_PREFIX = "/opt/the-folder-of-these-programs"
PIP = f"#!{PLACEHOLDER_PREFIX}/bin/{PYTHON}\nimport sys\nfrom pip._internal.cli.main import main\nsys.exit(main())\n"
EXTRA_FILES = {
    "bin/pip": PIP,
    "bin/pip3": PIP,
    # pip installs for the user, since only the workspace is kept. A virtual environment does not read this.
    "pip.conf": "[install]\nuser = true\n",
}
WITHOUT_SHM = "multiprocessing_without_shm"
"""The name of an optional module in the layer's folder.

If it is there, the layer's Python gets it, and uses it where /dev/shm is missing.
"""
USE_WITHOUT_SHM = f"""
import os as _os
if not _os.path.isdir("/dev/shm"):
    import {WITHOUT_SHM} as _without_shm
    _without_shm.install()
"""

Member = tuple[tarfile.TarInfo, bytes]


async def lock(layer: Path) -> None:
    """Solves programs.in, and pins the packages in programs.txt. A line `-NAME` leaves a package out."""
    lines = [line for line in (layer / "programs.in").read_text().splitlines() if line and not line.startswith("#")]
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in LAMBDA.items()
    ]
    wanted = [line for line in lines if not line.startswith("-")]
    records = await rattler.solve([CHANNEL], wanted, platforms=["linux-64", "noarch"], virtual_packages=system)
    pins = [
        f"{each.subdir}/{each.file_name} sha256:{(each.sha256 or b'').hex()}\n"
        for each in records
        if f"-{each.name.normalized}" not in lines
    ]
    (layer / "programs.txt").write_text("".join(sorted(pins)))


async def build(layer: Path, target: Path) -> None:
    """Downloads the pinned packages, and repacks their files as one archive."""
    client, download_slots = rattler.Client.default_client(), asyncio.Semaphore(6)

    async def fetch(pin: str) -> bytes:
        name, digest = pin.split()
        async with download_slots:
            data: bytes = await download_bytes(client, f"{rattler.Channel(CHANNEL).base_url.rstrip('/')}/{name}")
        if f"sha256:{hashlib.sha256(data).hexdigest()}" != digest:
            sys.exit(f"{name} does not have the hash that programs.txt pins.")
        return data

    packages = await asyncio.gather(*map(fetch, (layer / "programs.txt").read_text().splitlines()))
    archive = target / "programs" / f"{layer.name}.tar.zst"
    archive.parent.mkdir(parents=True, exist_ok=True)
    # From tar to tar, since not every host's file system can hold what is in them.
    compression = zstandard.ZstdCompressionParameters.from_level(
        9, window_log=26, enable_ldm=True, threads=-1, write_checksum=True
    )
    with (
        archive.with_suffix(".part").open("wb") as file,
        zstandard.ZstdCompressor(compression_params=compression).stream_writer(file) as stream,
        tarfile.open(fileobj=stream, mode="w|") as tar,
    ):
        written = set()
        members: Iterator[Member] = chain(_extra_members(), *map(_members, packages))
        if (module := layer / f"{WITHOUT_SHM}.py").exists():
            members = _with_semaphores(members, module)
        for member, data in members:
            if member.name not in written:
                written.add(member.name)
                tar.addfile(member, io.BytesIO(data))
    archive.with_suffix(".part").replace(archive)


def _extra_members() -> Iterator[Member]:
    """Yields the files that we add to the packages' own."""
    for name, text in EXTRA_FILES.items():
        yield _file(name, text.encode(), 0o755, [PLACEHOLDER_PREFIX, "text"])
    yield _link("bin/sh", "bash")


def _with_semaphores(members: Iterator[Member], module: Path) -> Iterator[Member]:
    """Adds `module` to the standard library, and makes multiprocessing load it."""
    yield _file(f"lib/{PYTHON}/{module.name}", module.read_bytes(), 0o644)
    for member, data in members:
        if member.name == f"lib/{PYTHON}/multiprocessing/__init__.py":
            yield _file(member.name, data + USE_WITHOUT_SHM.encode(), member.mode)
        else:
            yield member, data


def _members(package: bytes) -> Iterator[Member]:
    """Yields the files of a conda package that are used, and its licences."""
    parts = zipfile.ZipFile(io.BytesIO(package))
    info, contents = (_open_inner_tar(parts, prefix) for prefix in ("info-", "pkg-"))
    path_entries = {each["_path"]: each for each in json.loads(_read(info, info.getmember("info/paths.json")))["paths"]}
    for source in (*contents, *info):
        name = re.sub(r"^site-packages/", f"lib/{PYTHON}/site-packages/", source.name)
        if name.startswith("info/licenses/") and source.isreg():
            owner = next(each for each in parts.namelist() if each.startswith("pkg-"))[4:].removesuffix(".tar.zst")
            holder = contents if source in contents.getmembers() else info
            yield _file(f"licenses/{owner}/{name.removeprefix('info/licenses/')}", _read(holder, source), 0o644)
        elif source.name not in path_entries or UNUSED.match(name):
            continue
        elif source.issym():
            yield _link(name, source.linkname)
        elif source.isreg() or source.islnk():
            entry = path_entries[source.name]
            note = [entry["prefix_placeholder"], entry["file_mode"]] if entry.get("prefix_placeholder") else None
            yield _file(name, _read(contents, source), 0o755 if source.mode & 0o100 else 0o644, note)


def _open_inner_tar(parts: zipfile.ZipFile, prefix: str) -> tarfile.TarFile:
    """Opens the tar inside a conda package whose name has this prefix."""
    packed = parts.open(next(name for name in parts.namelist() if name.startswith(prefix)))
    return tarfile.open(fileobj=io.BytesIO(zstandard.ZstdDecompressor().stream_reader(packed).read()))


def _read(tar: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    content = tar.extractfile(member)
    return content.read() if content else b""


def _link(name: str, target: str) -> Member:
    member = tarfile.TarInfo(name)
    member.type, member.linkname = tarfile.SYMTYPE, target
    return member, b""


def _file(name: str, data: bytes, mode: int, placeholder: list[str] | None = None) -> Member:
    member = tarfile.TarInfo(name)
    member.size, member.mode = len(data), mode
    member.pax_headers = {PLACEHOLDER: json.dumps(placeholder)} if placeholder else {}
    return member, data


if __name__ == "__main__":
    folder = Path(__file__).parent / sys.argv[2]
    asyncio.run(lock(folder) if sys.argv[1] == "lock" else build(folder, Path(sys.argv[3])))
