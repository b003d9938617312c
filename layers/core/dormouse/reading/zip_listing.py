"""Reads a zip archive: a listing of its files, and then one of them."""

import re
import unicodedata
from collections.abc import Iterator
from zipfile import ZipFile, ZipInfo

from dormouse.formats import text_encoding
from dormouse.reading import members, zip_files
from dormouse.reading.conversion import WholeSource
from dormouse.tools.wire import ToolError

ENCRYPTED, NAMED_IN_UTF8 = 0x1, 0x800
# macOS adds these to every archive that it makes.
FINDER_DATA = re.compile(r"^__MACOSX/|(?:^|/)\.DS_Store$")


def source(data: bytes, pages: str) -> WholeSource:
    if pages.strip() not in ("", "1"):
        raise ToolError("pages: a zip archive has none. Open one of its files with member.")
    files = _files(zip_files.open_archive(data))
    if not files:
        raise ToolError("The zip archive is empty.")
    return WholeSource(f"[Zip archive. Files: {len(files):,}. {members.HINT}]", _lines(files))


def member(data: bytes, name: str) -> bytes:
    """Returns the file with this name, or with this number in the listing."""
    archive = zip_files.open_archive(data)
    files = _files(archive)
    _, chosen = files[members.index_of(name, [each for each, _ in files])]
    if chosen.flag_bits & ENCRYPTED:
        raise ToolError("That file is encrypted. Ask for a copy with no password.")
    members.check_size(chosen.file_size)
    try:
        return archive.read(chosen)
    except NotImplementedError:
        raise ToolError("That file is packed by a method that cannot be read. Ask for it unpacked.") from None


def _files(archive: ZipFile) -> list[tuple[str, ZipInfo]]:
    """Returns each file with its name. A name that is not flagged as UTF-8 is in whatever its computer used."""
    files = [each for each in archive.infolist() if not each.is_dir() and not FINDER_DATA.search(each.filename)]
    unflagged = [each for each in files if not each.flag_bits & NAMED_IN_UTF8 and not each.orig_filename.isascii()]
    written = {each: each.orig_filename.encode("cp437") for each in unflagged}  # zipfile has read them as cp437.
    _, encoding = text_encoding.decode(b"\n".join(written.values()), code_pages=text_encoding.DOS_CODE_PAGES)

    def name_of(file: ZipInfo) -> str:
        name = written[file].decode(encoding, "replace").replace("\\", "/") if file in written else file.filename
        return unicodedata.normalize("NFC", " ".join(name.splitlines()))

    return [(name_of(each), each) for each in files]


def _lines(files: list[tuple[str, ZipInfo]]) -> Iterator[str]:
    for number, (name, file) in enumerate(files, 1):
        facts = [f"{file.file_size:,} bytes", "{:04}-{:02}-{:02}".format(*file.date_time)]
        if file.flag_bits & ENCRYPTED:
            facts.append("encrypted")
        yield f"{number}: {name} ({', '.join(facts)})\n"
