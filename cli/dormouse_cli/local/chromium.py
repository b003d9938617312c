"""The stand-in for the `chromium` layer: the same bundle, fetched once, or an installed browser."""

import hashlib
import logging
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from dormouse.runtime import env_vars
from dormouse_chromium import bundle

LAYER = "ChromiumLayer"
BROWSER_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge", "msedge")
MAC_BROWSERS = ("Google Chrome", "Chromium", "Microsoft Edge")
WINDOWS_BROWSERS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
OLDEST_GLIBC = (2, 34)

_fetch_lock = threading.Lock()


def environment() -> dict[str, str]:
    """Returns the variables that tell a function where the browser is.

    The first call on a computer takes as long as a download of 100 MB.
    """
    with _fetch_lock:
        folder = _fetched()
    return {env_vars.CHROMIUM_KIT.name: str(folder), env_vars.CHROMIUM.name: installed() or ""}


@cache
def installed() -> str | None:
    """Returns the path of an installed Chromium, Chrome or Edge, or None."""
    folders = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    places = [*BROWSER_COMMANDS, *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in MAC_BROWSERS)]
    places += [str(Path(folder, name)) for folder in folders for name in WINDOWS_BROWSERS]
    return next(filter(None, map(shutil.which, places)), None)


def runs_lambda_programs() -> bool:
    """Returns whether this computer can run programs that were built for Lambda."""
    library, version = platform.libc_ver()
    is_linux = (sys.platform, platform.machine(), library) == ("linux", "x86_64", "glibc")
    return is_linux and tuple(map(int, version.split(".")[:2])) >= OLDEST_GLIBC


@cache
def _fetched() -> Path:
    """Returns the bundle's folder in the user's cache, fetching it if needed.

    If that fails, the folder does not exist.
    """
    with_chromium = runs_lambda_programs()
    digest = hashlib.sha256(Path(bundle.__file__).read_bytes() + bytes(with_chromium)).hexdigest()[:12]
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "dormouse", f"chromium-{digest}")
    if folder.exists():
        return folder
    log = logging.getLogger(__name__)
    log.warning("Fetching the browser's files into %s, once.", folder)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            bundle.assemble(Path(scratch, "bundle"), with_chromium=with_chromium)
            with suppress(OSError):  # Another process was quicker.
                Path(scratch, "bundle").rename(folder)
    except (bundle.BundleError, OSError, subprocess.TimeoutExpired) as error:
        log.warning("Until the next start, an installed browser is used and formulas cannot be drawn. %s", error)
    return folder


if __name__ == "__main__":
    sys.exit(not _fetched().exists())
