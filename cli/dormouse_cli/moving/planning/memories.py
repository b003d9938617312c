"""Plans the profile and the memory files. All go to the owner's private memory, but hamroh's notes on a chat."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import count

from dormouse import memory
from dormouse.configuration import group_upgrades
from dormouse.formats import front_matter
from dormouse.memory import profile, writing
from dormouse.memory.paths import PROFILE, MemoryLocation, chat_named_by
from dormouse.tools.wire import ToolError
from dormouse_cli.moving.found import Text
from dormouse_cli.moving.planning.steps import KEY_REMOVED, Planner, Step, left

PART_BYTES = memory.MAX_BYTES - 2048
RULE_FIRST = "---\n---\n"
"""Empty front matter."""
FULL = f"A chat's memory holds {writing.MAX_FILES:,} files and {writing.MAX_SCOPE_BYTES // 2**20} MiB, and is full."


class Memories:
    """Each chat's memory as it will be, so that a new file takes only a free path, and only if there is room."""

    def __init__(self, planner: Planner) -> None:
        self._planner, self._scope_of = planner, cache(group_upgrades.scope_of)
        self._files = cache(lambda scope: {file.path: file.content for file in memory.files(scope)})

    def plan(self) -> Iterator[Step]:
        found, owner_id = self._planner.found, self._planner.owner.user_id
        about_owner = (
            each for each in found.memories if self._planner.here(chat_named_by(each.path) or -1) == owner_id
        )
        if file := found.profile or next(about_owner, None):
            yield from self._profile(file)
        yield from map(self._note, found.memories)

    def _profile(self, file: Text) -> Iterator[Step]:
        """Yields the step for the profile. What does not become the profile, whole, is kept as a file too."""
        planner, text = self._planner, self._planner.without_secrets(file.text)
        is_own_file, is_long = file is planner.found.profile, len(text) > profile.MAX_CHARS
        existing = self._files(planner.owner.user_id).get(PROFILE)
        start = _beginning(text, file.path) if is_long else text
        step = planner.earlier("Memory", f"{file.source}, as the profile", "profile", text)
        is_taken = step.outcome == "left" if step else existing not in (None, start)
        if step is None and not is_taken:
            notes = (
                [f"A profile has {profile.MAX_CHARS:,} characters at most, so this is its beginning."]
                if is_long
                else []
            )
            step = planner.bring(
                "Memory", file.source, "profile", text, notes + ([KEY_REMOVED] if text != file.text else [])
            )
            step = self._with_files(step, MemoryLocation(planner.owner.user_id, PROFILE), start)
        if step and not is_taken:
            yield step
        if is_own_file and (is_taken or is_long):
            yield self._note(file, ["The bot has a profile already, which stays."] if is_taken else [])

    def _note(self, file: Text, notes: list[str] | None = None) -> Step:
        planner, text = self._planner, self._planner.without_secrets(file.text)
        # By its content too, so that a file that has grown since comes beside its earlier self.
        if step := planner.earlier("Memory", file.source, (file.path, text), text):
            return step
        notes = [*(notes or ()), *([KEY_REMOVED] if text != file.text else [])]
        path = (
            f"memories/notes/users/{planner.owner.user_id}.md"
            if planner.old_id and chat_named_by(file.path) == planner.old_id
            else file.path
        )
        try:
            place = memory.locate(_valid(path), planner.owner.user_id, scope_of=self._scope_of)
        except ToolError:
            return left("Memory", file.source, "Its path is too long.")
        return self._with_files(planner.bring("Memory", file.source, (file.path, text), text, notes), place, text)

    def _with_files(self, step: Step, place: MemoryLocation, text: str) -> Step:
        if (placed := self.reserve(place, text)) is None:
            return left("Memory", step.what, FULL)
        paths = [each.path for each in placed]
        if len(paths) > 1:
            step.notes.append(f"It is split into {len(paths)} files, of {memory.MAX_BYTES // 1024} KiB at most.")
        elif paths != [place.path]:
            step.notes.append("The bot has another file of its name, which stays.")
        whose = "" if place.scope == self._planner.owner.user_id else f", in the memory of chat {place.scope}"
        step.outcome, step.detail = "changed" if step.notes else "brought", paths[0] + whose
        step.apply = partial(save, placed)
        return step

    def reserve(self, place: MemoryLocation, text: str) -> dict[MemoryLocation, str] | None:
        """Returns the files that a text becomes, at paths that are free or hold the same. None if there is no room."""
        files, placed = self._files(place.scope), {}
        stem, ending = posixpath.splitext(place.path)
        paths = (f"{stem}-{number}{ending}" if number > 1 else place.path for number in count(1))
        for part in map(_storable, _parts(text)):
            placed[next(path for path in paths if files.get(path, part) == part)] = part
        after = files | placed
        if (
            len(after) > writing.MAX_FILES
            or sum(len(each.encode()) for each in after.values()) > writing.MAX_SCOPE_BYTES
        ):
            return None
        files.update(placed)
        return {MemoryLocation(place.scope, path): part for path, part in placed.items()}


def save(placed: dict[MemoryLocation, str]) -> None:
    for place, content in placed.items():
        writing.save(place, content, expected=None, is_import=True)


def _beginning(text: str, whole_path: str) -> str:
    pointer = f"\n\nThe rest is in {whole_path}.\n"
    start = text[: profile.MAX_CHARS - len(pointer)]
    return (start.rpartition("\n")[0].rstrip() or start) + pointer


def _parts(text: str) -> Iterator[str]:
    """Yields a text in parts that fit a file, cut before a heading or at a line's end if there is one."""
    while len(text.encode()) > memory.MAX_BYTES - len(RULE_FIRST):
        room = text[:PART_BYTES].encode()[:PART_BYTES].decode(errors="ignore")
        ends = (room.rfind(mark, len(room) // 2) + 1 for mark in ("\n#", "\n\n", "\n", " "))
        end = next(filter(None, ends), len(room))
        yield text[:end]
        text = text[end:]
    yield text


def _storable(text: str) -> str:
    """Returns a text whose top cannot be taken for broken front matter."""
    try:
        front_matter.parse(text)
    except front_matter.FrontMatterError:
        return RULE_FIRST + text
    return text


def _valid(path: str) -> str:
    return re.sub(r"[:\\]", "-", "".join(each if each.isprintable() else "-" for each in path))
