"""Lays out a root file system like that of Lambda's Python 3.13 image: `assemble.py ARCHIVE FOLDER`.

Where it is not known whether Lambda has something, this leaves it out: a passwd entry, time zones, any locale but C.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from dormouse.runtime import program_archive

PREFIX = "/var/conda"
"""Where conda's programs go: off every search path, so that no layer can depend on a library that only they need."""
LIBRARIES = ("libgcc_s.so.1", "libstdc++.so.6", "libsqlite3.so.0", "libz.so.1")
"""What Amazon Linux 2023's minimal image has beside glibc, since rpm and dnf need them."""
PROGRAMS = (
    *("bash", "sh", "grep", "sed", "basename", "cat", "cp", "cut", "date", "dirname", "echo", "env", "head", "id"),
    *("ls", "mkdir", "mv", "rm", "sleep", "sort", "tail", "tr", "true", "uname", "wc"),
)
LINKS = {
    "bin": "usr/bin",
    "lib64": "usr/lib64",
    **{f"usr/bin/{name}": f"{PREFIX}/bin/{name}" for name in PROGRAMS},
    **{f"var/lang/bin/{name}": f"{PREFIX}/bin/python3.13" for name in ("python", "python3", "python3.13")},
    "etc/pki/tls/certs/ca-bundle.crt": f"{PREFIX}/ssl/cacert.pem",
    **{f"dev/{name}": f"/proc/self/fd/{number}" for number, name in enumerate(("stdin", "stdout", "stderr"))},
}
FILES = {
    "etc/hosts": "127.0.0.1 localhost\n",
    "etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
    "etc/passwd": "root:x:0:0:root:/root:/bin/bash\n",
    "etc/group": "root:x:0:\n",
    # The order of the managed runtime: the function, its layers, and only then what the runtime brings.
    "var/runtime/bootstrap.py": (
        "import os, sys\n"
        'sys.path[:1] = ["/var/task", "/opt/python/lib/python3.13/site-packages", "/opt/python"]\n'
        "from awslambdaric.__main__ import main\n"
        'main([__file__, os.environ["_HANDLER"]])\n'
    ),
}
DEVICES = ("null", "zero", "full", "random", "urandom")
MOUNTS = ("proc", "tmp", "opt", "var/task", "var/rapid")


def assemble(archive, root):
    shutil.rmtree(root, ignore_errors=True)
    prefix = root / PREFIX[1:]
    program_archive.unpack(archive, prefix, PREFIX)
    sysroot = prefix / "x86_64-conda-linux-gnu/sysroot"
    shutil.copytree(sysroot / "lib64", root / "usr/lib64")
    shutil.copytree(sysroot / "usr/lib64/gconv", root / "usr/lib64/gconv")
    shutil.copytree(sysroot / "usr/lib64/locale/C.utf8", root / "usr/lib/locale/C.utf8")
    shutil.rmtree(sysroot.parent)
    for name in LIBRARIES:
        shutil.copy(prefix / "lib" / name, root / "usr/lib64")
    for name in MOUNTS:
        (root / name).mkdir(parents=True)
    for name, text in (FILES | {f"dev/{device}": "" for device in DEVICES}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for name, target in LINKS.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(target)
    subprocess.run([prefix / "bin/python3.13", "-I", "-m", "compileall", "-q", prefix / "lib/python3.13"], check=True)


if __name__ == "__main__":
    assemble(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
