"""Maps between media types and file extensions, the same way on every computer.

The functions of `mimetypes` also read the system's table, which Lambda lacks, and Python's own leaves out common types.
"""

import mimetypes  # noqa: TID251
from functools import cache
from pathlib import PurePosixPath

UNKNOWN = "application/octet-stream"
OFFICE = "application/vnd.openxmlformats-officedocument"
OPEN_DOCUMENT = "application/vnd.oasis.opendocument"
TYPES = {
    ".7z": "application/x-7z-compressed",
    ".apk": "application/vnd.android.package-archive",
    ".avif": "image/avif",
    ".bz2": "application/x-bzip2",
    ".deb": "application/vnd.debian.binary-package",
    ".docx": f"{OFFICE}.wordprocessingml.document",
    ".epub": "application/epub+zip",
    ".flac": "audio/flac",
    ".gpx": "application/gpx+xml",
    ".gz": "application/gzip",
    ".ics": "text/calendar",
    ".jar": "application/java-archive",
    ".js": "text/javascript",
    ".kml": "application/vnd.google-earth.kml+xml",
    ".m4a": "audio/mp4",
    ".md": "text/markdown",
    ".mkv": "video/x-matroska",
    ".odg": f"{OPEN_DOCUMENT}.graphics",
    ".odp": f"{OPEN_DOCUMENT}.presentation",
    ".ods": f"{OPEN_DOCUMENT}.spreadsheet",
    ".odt": f"{OPEN_DOCUMENT}.text",
    ".ogg": "audio/ogg",
    ".oga": "audio/ogg",
    ".ogv": "video/ogg",
    ".otf": "font/otf",
    ".pptx": f"{OFFICE}.presentationml.presentation",
    ".rar": "application/vnd.rar",
    ".rtf": "application/rtf",
    ".ttf": "font/ttf",
    ".wav": "audio/wav",
    ".webp": "image/webp",
    ".wmv": "video/x-ms-wmv",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".xlsx": f"{OFFICE}.spreadsheetml.sheet",
    ".xml": "application/xml",
    ".xz": "application/x-xz",
    ".yaml": "application/yaml",
    ".yml": "application/yaml",
    ".zst": "application/zstd",
}
"""The types that Python's table lacks, or gives differently from one version to the next.

A type's first extension here is the one that `extension_of` returns.
"""
ALIASES = {"audio/x-flac": "audio/flac", "audio/x-m4a": "audio/mp4", "audio/x-wav": "audio/wav"}


def of_name(name: str) -> str:
    """Returns a file's media type by its last extension, so that of `a.tar.gz` is gzip's."""
    extension = PurePosixPath(name).suffix.lower()
    return TYPES.get(extension) or _built_in().types_map[True].get(extension, UNKNOWN)


def extension_of(media_type: str) -> str:
    """Returns a media type's extension with its dot, or "" if the type is not known."""
    bare = media_type.partition(";")[0].strip().lower()
    bare = ALIASES.get(bare, bare)
    listed = (extension for extension, each in TYPES.items() if each == bare)
    return next(listed, None) or _built_in().guess_extension(bare) or ""


@cache
def _built_in() -> mimetypes.MimeTypes:
    return mimetypes.MimeTypes()
