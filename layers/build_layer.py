"""Builds one layer for Lambda, on any host: `python3.13 build_layer.py Core DIRECTORY`."""

import compileall
import py_compile
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

PYTHON = (3, 13)
PLATFORMS = ("manylinux_2_34", "manylinux_2_28", "manylinux_2_27", "manylinux_2_26", "manylinux2014")
UNUSED = (
    "zstandard/_cffi*.so",
    "icalendar/tests/**/*.*",
    "numpy/**/tests/**/*.*",
    "matplotlib/tests/**/*.*",
    "fontTools/**/*.c",
    "fontTools/**/*.so",  # Each has a twin in Python.
)
"""Large files that are not needed. A function and its layers may have 250 MiB, and some are near that."""


def build(source: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--require-hashes", "--no-compile"]
        options += ["--only-binary=:all:", "--python-version=3.13", *(f"--platform={p}_x86_64" for p in PLATFORMS)]
        requirements = str(source / "requirements.txt")
        subprocess.run([*_pip(scratch), "install", *options, "--target", str(target), "-r", requirements], check=True)
    remove_scripts(target)
    for unused in [path for pattern in UNUSED for path in target.glob(pattern) if path.is_file()]:
        unused.unlink()
    for marker in source.glob("*/__init__.py"):
        shutil.copytree(marker.parent, target / marker.parent.name, ignore=shutil.ignore_patterns("__pycache__"))
    if (source / "programs.txt").exists():
        build_programs(source, target)
    if (source / "finish.py").exists():
        finish(source, target)
    # Lambda cannot write .pyc files, and a zip's dates would make ordinary ones stale.
    compileall.compile_dir(
        target, ddir="/opt/python", quiet=1, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH
    )


def remove_scripts(target: Path) -> None:
    """Removes the packages' commands and their hashes, which name this host's Python and so differ between builds."""
    for folder in ("bin", "Scripts"):
        shutil.rmtree(target / folder, ignore_errors=True)
    for record in target.glob("*.dist-info/RECORD"):
        lines = record.read_bytes().splitlines(keepends=True)
        record.write_bytes(b"".join(line for line in lines if not line.startswith(b"..")))


def build_programs(source: Path, target: Path) -> None:
    """Adds the layer's programs from conda-forge, by running programs.py in an environment of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        python, tools = _new_python(scratch), str(source.with_name("programs-tools.txt"))
        options = ["--quiet", "--disable-pip-version-check", "--require-hashes", "--only-binary=:all:"]
        subprocess.run([python, "-m", "pip", "install", *options, "-r", tools], check=True)
        subprocess.run([python, source.with_name("programs.py"), "build", source.name, target], check=True)


def finish(source: Path, target: Path) -> None:
    """Runs a layer's own last step, finish.py, with the layer's requirements installed for this host."""
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--require-hashes", "--only-binary=:all:"]
        python = _new_python(scratch)
        subprocess.run([python, "-m", "pip", "install", *options, "-r", source / "requirements.txt"], check=True)
        subprocess.run([python, "-B", source / "finish.py", target], check=True)


def _pip(scratch: str) -> list[str]:
    return [sys.executable if find_spec("pip") else _new_python(scratch), "-m", "pip"]


def _new_python(scratch: str) -> str:
    """Creates a virtual environment, and returns its Python."""
    if subprocess.run([sys.executable, "-m", "venv", scratch], check=False).returncode:
        sys.exit("Building needs venv for Python 3.13. On Debian and Ubuntu, install python3.13-venv.")
    return str(Path(scratch, "Scripts" if sys.platform == "win32" else "bin", "python"))


if __name__ == "__main__":
    if sys.version_info[:2] != PYTHON:  # Lambda would ignore another version's bytecode.
        sys.exit(f"Building needs Python 3.13, and {sys.executable} is another. Set DORMOUSE_PYTHON to its path.")
    build(Path(__file__).parent / sys.argv[1].lower(), Path(sys.argv[2]) / "python")
