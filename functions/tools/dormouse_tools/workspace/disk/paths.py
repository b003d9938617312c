"""Paths as the model gives them: kept inside the workspace, through `..` and links too, and off what is denied."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from dormouse.policy.targets import touches_path
from dormouse.sdk import ToolError
from dormouse.tools.handover import WORKSPACE

HOME = ".home"
"""Of commands. What pip and npm install for the user is kept here."""
TEMPORARY = "tmp"
"""Beside the workspace: what commands need not keep."""
SETTINGS = (".git", HOME)
"""What is written here could be run by a command that only seems to read."""
MAX_LINKS = 40

Given = Annotated[str, Field(min_length=1, max_length=1000, description="Relative to the workspace.")]


@dataclass(frozen=True)
class Files:
    root: Path
    denied: Sequence[str] = ()

    def name(self, place: Path) -> str:
        return place.relative_to(self.root).as_posix()

    def is_denied(self, name: str) -> bool:
        return any(touches_path(pattern, name) for pattern in self.denied)

    def existing(self, given: str, field: str = "path") -> Path:
        """Follows links."""
        place = self._allowed(self._follow(given, field), given, field)
        if not place.exists():
            raise ToolError(f"{field}: there is no {given}.{self._hint(place)}")
        return place

    def file(self, given: str) -> Path:
        if not (place := self.existing(given)).is_file():
            raise ToolError(f"path: {given} is a folder. list_dir shows what is in it.")
        return place

    def folder(self, given: str, field: str = "path") -> Path:
        if not (place := self.existing(given, field)).is_dir():
            raise ToolError(f"{field}: {given} is a file, not a folder.")
        return place

    def to_change(self, given: str, field: str = "path", *, may_be_link: bool = False) -> Path:
        """Never through a link, so that the path that was approved is the one that changes."""
        name = posixpath.normpath(self._relative(given, field))
        real = self._follow(given, field, last_too=not may_be_link)
        place = self._allowed(real, given, field)
        if real != name:
            raise ToolError(f"{field}: {given} goes through a link. Give {real} instead.")
        if kept := next((part for part in real.split("/") if part.casefold() in SETTINGS), None):
            raise ToolError(f"{field}: only git and bash may change what is in {kept}.")
        if blocker := next((each for each in place.parents if each.is_file()), None):
            raise ToolError(f"{field}: {self.name(blocker)} is a file, not a folder.")
        return place

    def check_within(self, place: Path, as_if_at: Path | None = None) -> None:
        """Before a folder is deleted or moved whole."""
        for each in place.rglob("*") if self.denied and not place.is_symlink() else ():
            name = self.name((as_if_at or place) / each.relative_to(place))
            if self.is_denied(name):
                raise ToolError(f"Not run: the owner has denied access to {name}.")

    def _allowed(self, real: str, given: str, field: str) -> Path:
        if self.is_denied(real) or self.is_denied(self._relative(given, field)):
            raise ToolError(f"{field}: the owner has denied access to {given}.")
        return self.root / real

    def _relative(self, path: str, field: str) -> str:
        if "\0" in path or any(len(part.encode(errors="replace")) > 255 for part in path.split("/")):
            raise ToolError(f"{field}: a name can have 255 bytes at most, and no NUL.")
        for root in (WORKSPACE, str(self.root)):
            if f"{path}/".startswith(f"{root}/"):
                return path[len(root) :].lstrip("/")
        if path.startswith(("/", "~/")):
            raise ToolError(f"{field}: it leads outside the workspace. Give a path relative to it.")
        return path

    def _follow(self, given: str, field: str, *, last_too: bool = True) -> str:
        """As the kernel would, were the workspace where commands see it."""
        done: list[str] = []
        waiting, links = [part for part in reversed(self._relative(given, field).split("/")) if part], 0
        while waiting:
            part = waiting.pop()
            place = self.root.joinpath(*done, part)
            if part == "..":
                if not done:
                    raise ToolError(f"{field}: it leads outside the workspace. Give a path relative to it.")
                done.pop()
            elif part != "." and place.is_symlink() and (waiting or last_too):
                if (links := links + 1) > MAX_LINKS:
                    raise ToolError(f"{field}: its links go round in a circle.")
                target = os.readlink(place)  # noqa: PTH115, as it is written
                done = [] if target.startswith("/") else done
                waiting += filter(None, reversed(self._relative(target, field).split("/")))
            elif part != ".":
                done.append(part)
        return "/".join(done) or "."

    def _hint(self, place: Path) -> str:
        from difflib import get_close_matches

        folder = next(each for each in place.parents if each.is_dir())
        names = [each.name for each in folder.iterdir() if not self.is_denied(self.name(each))]
        near = get_close_matches(place.relative_to(folder).parts[0], names[:2000], 1)
        return f" Did you mean {self.name(folder / near[0])}?" if near else ""
