"""Resolves the paths that the model gives.

They must stay inside the workspace, through `..` and links too, and off what the owner has denied.
"""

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
"""The home folder of commands. What pip and npm install for the user is kept here."""
TEMPORARY = "tmp"
"""The folder for commands' temporary files. It lies beside the workspace, and is not stored."""
PROTECTED_FOLDERS = (".git", HOME)
"""Folders that only git and bash may change: what is written there could be run by a command that seems to read."""
MAX_LINKS = 40

WorkspacePath = Annotated[str, Field(min_length=1, max_length=1000, description="Relative to the workspace.")]


@dataclass(frozen=True)
class WorkspaceFiles:
    """The workspace's root and the owner's denied patterns, with methods that resolve and check paths.

    A path that fails a check raises a `ToolError`, which starts with `field`, the name of the tool's parameter.
    """

    root: Path
    denied: Sequence[str] = ()

    def name(self, full_path: Path) -> str:
        """Returns a path relative to the workspace's root."""
        return full_path.relative_to(self.root).as_posix()

    def is_denied(self, name: str) -> bool:
        return any(touches_path(pattern, name) for pattern in self.denied)

    def existing(self, given: str, field: str = "path") -> Path:
        """Resolves the path of something that must exist, following links."""
        full_path = self._allowed(self._resolve_links(given, field), given, field)
        if not full_path.exists():
            raise ToolError(f"{field}: there is no {given}.{self._hint(full_path)}")
        return full_path

    def file(self, given: str) -> Path:
        """Resolves the path of a file that must exist."""
        if not (full_path := self.existing(given)).is_file():
            raise ToolError(f"path: {given} is a folder. list_dir shows what is in it.")
        return full_path

    def folder(self, given: str, field: str = "path") -> Path:
        """Resolves the path of a folder that must exist."""
        if not (full_path := self.existing(given, field)).is_dir():
            raise ToolError(f"{field}: {given} is a file, not a folder.")
        return full_path

    def resolve_to_change(self, given: str, field: str = "path", *, may_be_link: bool = False) -> Path:
        """Resolves a path that is to be written, moved or deleted.

        It may not go through a link, so that the path that was approved is the one that changes.
        """
        name = posixpath.normpath(self._relative(given, field))
        real = self._resolve_links(given, field, follow_last=not may_be_link)
        full_path = self._allowed(real, given, field)
        if real != name:
            raise ToolError(f"{field}: {given} goes through a link. Give {real} instead.")
        if protected := next((part for part in real.split("/") if part.casefold() in PROTECTED_FOLDERS), None):
            raise ToolError(f"{field}: only git and bash may change what is in {protected}.")
        if blocker := next((each for each in full_path.parents if each.is_file()), None):
            raise ToolError(f"{field}: {self.name(blocker)} is a file, not a folder.")
        return full_path

    def check_contents_allowed(self, full_path: Path, as_if_at: Path | None = None) -> None:
        """Refuses to delete or move a folder that holds a denied path, or that would hold one at `as_if_at`."""
        for each in full_path.rglob("*") if self.denied and not full_path.is_symlink() else ():
            name = self.name((as_if_at or full_path) / each.relative_to(full_path))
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

    def _resolve_links(self, given: str, field: str, *, follow_last: bool = True) -> str:
        """Resolves `..` and links as the kernel would, were the workspace where commands see it."""
        resolved: list[str] = []
        pending, links = [part for part in reversed(self._relative(given, field).split("/")) if part], 0
        while pending:
            part = pending.pop()
            full_path = self.root.joinpath(*resolved, part)
            if part == "..":
                if not resolved:
                    raise ToolError(f"{field}: it leads outside the workspace. Give a path relative to it.")
                resolved.pop()
            elif part != "." and full_path.is_symlink() and (pending or follow_last):
                if (links := links + 1) > MAX_LINKS:
                    raise ToolError(f"{field}: its links go round in a circle.")
                target = os.readlink(full_path)  # noqa: PTH115, to keep the exact text
                resolved = [] if target.startswith("/") else resolved
                pending += filter(None, reversed(self._relative(target, field).split("/")))
            elif part != ".":
                resolved.append(part)
        return "/".join(resolved) or "."

    def _hint(self, full_path: Path) -> str:
        """Suggests a similar name for a path that does not exist."""
        from difflib import get_close_matches

        folder = next(each for each in full_path.parents if each.is_dir())
        names = [each.name for each in folder.iterdir() if not self.is_denied(self.name(each))]
        near = get_close_matches(full_path.relative_to(folder).parts[0], names[:2000], 1)
        return f" Did you mean {self.name(folder / near[0])}?" if near else ""
