"""The programs of the chromium layer must find each library, and each version of it, on Amazon Linux 2023."""

import re
import subprocess
import sys
import tarfile
from importlib import import_module

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")

# The minimal image, which Lambda's is built on. rpm needs SQLite and dnf the C++ library, so both are always there.
IN_LAMBDA = {
    *("ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"),
    *("libgcc_s.so.1", "libstdc++.so.6", "libsqlite3.so.0"),
}
NEWEST = {"GLIBC": (2, 34), "GLIBCXX": (3, 4, 29), "CXXABI": (1, 3, 13)}


def is_program(path):
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def test_every_binary_of_the_chromium_layer_has_its_libraries(sam, tmp_path):
    layer = sam.built / "ChromiumLayer/python"
    with zstd.open(layer / "dormouse_chromium/kit.tar.zst") as stream, tarfile.open(None, "r|", stream) as tar:
        tar.extractall(tmp_path, filter="data")
    binaries = [
        path for folder in (layer, tmp_path) for path in folder.rglob("*") if path.is_file() and is_program(path)
    ]
    assert {"chromium", "node", "libnss3.so"} <= {path.name for path in binaries}
    for path in binaries:
        said = subprocess.run(["readelf", "-dVW", path], capture_output=True, text=True, check=True).stdout
        needed = set(re.findall(r"\(NEEDED\).*\[(.+)\]", said))
        assert needed <= IN_LAMBDA | {each.name for each in (tmp_path / "lib").iterdir()}, path
        for library, version in re.findall(r"Name: (GLIBC|GLIBCXX|CXXABI)_([\d.]+)", said):
            assert tuple(map(int, version.split("."))) <= NEWEST[library], path
