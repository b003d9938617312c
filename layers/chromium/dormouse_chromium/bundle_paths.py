"""Locates the bundle of Chromium, fonts and KaTeX.

The layer holds it as an archive, which the first call in a Lambda environment unpacks.
"""

import shutil
import tarfile
import tempfile
from functools import cache
from html import escape
from pathlib import Path

from dormouse.runtime import env_vars

ARCHIVE = Path(__file__).with_name("kit.tar.zst")
FAMILIES = {
    "sans-serif": "Noto Sans",
    "system-ui": "Noto Sans",
    "serif": "Noto Sans",
    "monospace": "Noto Sans Mono",
    "Courier New": "Noto Sans Mono",
    "emoji": "Noto Color Emoji",
}


@cache
def scratch() -> Path:
    """Returns this process's scratch folder, which starts empty.

    Lambda keeps /tmp when it restarts a function that timed out, so this clears what the last process left.
    """
    folder = Path(tempfile.gettempdir(), "chromium")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


@cache
def bundle_folder() -> Path:
    """Returns the bundle's folder, unpacking the layer's archive if there is one.

    The folder may be incomplete: callers look elsewhere for what is missing, or refuse with a reason.
    """
    if given := env_vars.CHROMIUM_KIT.optional():
        return Path(given)
    if ARCHIVE.exists():
        from backports import zstd

        with zstd.open(ARCHIVE) as stream, tarfile.open(fileobj=stream, mode="r|", bufsize=2**20) as tar:
            tar.copybufsize = 2**20  # type: ignore[attr-defined]
            tar.extractall(scratch() / "kit", filter="data")
    return scratch() / "kit"


@cache
def font_settings() -> Path:
    """Writes a fontconfig file for the bundle's fonts, and returns its path."""
    lines = [f"<dir>{escape(str(bundle_folder() / 'fonts'))}</dir>"]
    lines.append(f"<cachedir>{escape(str(scratch() / 'fonts'))}</cachedir>")
    lines += [
        f'<alias binding="same"><family>{name}</family><prefer><family>{font}</family></prefer></alias>'
        for name, font in FAMILIES.items()
    ]
    lines.append('<match><edit name="family" mode="append" binding="weak"><string>Noto Sans</string></edit></match>')
    (path := scratch() / "fonts.conf").write_text(f"<fontconfig>{''.join(lines)}</fontconfig>", encoding="utf-8")
    return path
