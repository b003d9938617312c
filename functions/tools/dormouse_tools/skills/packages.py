"""Finds a skill in a zip archive, or takes a single SKILL.md for one."""

import base64
import posixpath
import stat
import zipfile
import zlib
from collections.abc import Container

from dormouse.credentials import credential_files
from dormouse.i18n import tr
from dormouse.library import foreign_skills, skill_format
from dormouse.library.prompt_content import SKILL_FILE
from dormouse.library.skill_package import SkillPackage
from dormouse.library.skills import MAX_BYTES
from dormouse.reading import zip_files
from dormouse.sdk import ToolError

MAX_CHOICES = 100


def read(data: bytes, name: str, within: str = "", choice: str = "") -> SkillPackage:
    """Returns the skill in a file called `name`. `within` is the end of its folder's path, and `choice` its name."""
    if not data.startswith(b"PK"):
        return _single_file(data, name)
    try:
        with zip_files.open_archive(data) as archive:
            return _from_archive(archive, posixpath.splitext(name)[0], within, choice)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError):
        raise ToolError(tr("That zip file is damaged or encrypted.")) from None


def _single_file(data: bytes, name: str) -> SkillPackage:
    is_markdown = name.lower().endswith(".md") or data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"---")
    if not is_markdown or data.lstrip()[:15].lower().startswith((b"<!doctype", b"<html")) or len(data) > MAX_BYTES:
        raise ToolError(
            tr("That is no skill. I take a zip file, a SKILL.md, or a link to one or to a folder on GitHub.")
        )
    folder_name = posixpath.splitext(name.removesuffix(f"/{SKILL_FILE}"))[0].rpartition("/")[2]
    return SkillPackage(folder_name=folder_name, files={SKILL_FILE: base64.b64encode(data).decode()})


def _from_archive(archive: zipfile.ZipFile, name: str, within: str, choice: str) -> SkillPackage:
    members = {each.filename: each for each in archive.infolist() if not each.filename.endswith("/")}
    mains = {
        posixpath.dirname(path): path
        for path in members
        if posixpath.basename(path).lower() == SKILL_FILE.lower() and not path.startswith("__MACOSX/")
    }
    names = {
        folder: posixpath.basename(folder or name) for folder in mains if f"/{within}/" in f"/{folder}/" or not within
    }
    if choice:
        names = {folder: each for folder, each in names.items() if each.casefold() == choice.casefold()}
    tops = sorted(each for each in names if not _is_inside_another(each, names))
    if not tops:
        raise ToolError(tr("I found no such skill there: it would be a folder with a SKILL.md."))
    if len(choices := dict.fromkeys(names[each] for each in tops)) > 1:
        return SkillPackage(choices=tuple(choices)[:MAX_CHOICES])
    top = min(tops, key=len)
    prefix = f"{top}/" if top else ""
    inside = {path.removeprefix(prefix): each for path, each in members.items() if path.startswith(prefix)}
    inside[SKILL_FILE] = inside.pop(mains[top].removeprefix(prefix))
    return _package(archive, names[top], inside)


def _is_inside_another(folder: str, others: Container[str]) -> bool:
    """Returns whether a skill's folder is a part of another skill, such as an example."""
    parts = folder.split("/") if folder else []
    return any("/".join(parts[:length]) in others for length in range(len(parts)))


def _package(archive: zipfile.ZipFile, name: str, inside: dict[str, zipfile.ZipInfo]) -> SkillPackage:
    unsafe = [
        path
        for path, each in inside.items()
        if stat.S_ISLNK(each.external_attr >> 16) or credential_files.is_among(path)
    ]
    unsafe += [path for path in inside if ".." in path.split("/")]
    kept = {
        path: each for path, each in inside.items() if path not in unsafe and not foreign_skills.LEFTOVERS.search(path)
    }
    if (
        len(kept) > skill_format.MAX_FILES
        or sum(each.file_size for each in kept.values()) > skill_format.MAX_FOLDER_BYTES
    ):
        raise ToolError(
            tr(
                "That skill is too large: it may have {files} files and {size} MiB.",
                files=skill_format.MAX_FILES,
                size=skill_format.MAX_FOLDER_BYTES // 2**20,
            )
        )
    files = {}
    for path, member in kept.items():
        with archive.open(member) as file:  # No more than it claims to hold is unpacked.
            files[path] = base64.b64encode(file.read(member.file_size + 1)).decode()
    return SkillPackage(folder_name=name, files=files, left_out=tuple(unsafe[:20]))
