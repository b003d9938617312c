"""What the readers of all systems do alike: texts, memory folders, skills, logs and lists of ids."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from dormouse.library import foreign_skills, skill_format
from dormouse.library.prompt_content import SKILL_FILE
from dormouse_cli.moving.found import Found, Kind, Message, Skill, Text
from dormouse_cli.moving.reading import values
from dormouse_cli.moving.reading.source import STALE, Source, TooLargeError, UnreadableError, is_hidden, name_of

MAX_SKILL_DEPTH = 6
MAX_LOG_BYTES = 2**30
MAX_RECORD_BYTES = 32 * 2**20
MAX_MESSAGES = 1_000_000
MEMORY_ENDINGS = (".md", ".markdown", ".txt")
DAMAGED = "damaged or oversized records"


@dataclass
class Reader:
    """One home being read. Whatever fails is noted in `found`, and the reading goes on."""

    source: Source
    found: Found

    @contextlib.contextmanager
    def trying(self, kind: Kind, what: str) -> Iterator[None]:
        try:
            yield
        except UnreadableError as error:
            self.found.leave(kind, what, str(error))

    def data(self, kind: Kind, path: str) -> Any:
        """Returns what a JSON or YAML file holds, or None if it is missing or cannot be read."""
        if self.source.exists(path):
            with self.trying(kind, path):
                return self.source.data(path)
        return None

    def text(self, kind: Kind, path: str, to: str = "") -> Text | None:
        """Returns a text file, or None if it is missing, empty or cannot be read."""
        if self.source.exists(path):
            with self.trying(kind, path):
                if not (text := self.source.text(path)).strip():
                    raise UnreadableError("It is empty.")
                return Text(path, text, to)
        return None

    def add_rules(self, paths: Iterable[str]) -> None:
        self.found.instructions += filter(None, (self.text("Instructions", path) for path in paths))

    def add_memories(self, folder: str, to: str, endings: tuple[str, ...] = MEMORY_ENDINGS) -> None:
        """Adds a folder's notes. Dated ones come last and the newest first, in case there is no room for all."""
        paths = sorted((each for each in self.source.files(folder) if each not in self.source.used), reverse=True)
        for path in sorted(paths, key=lambda each: name_of(each)[:1].isdigit()):
            if not path.lower().endswith(endings):
                self.source.reasons[path] = "It is a program's data, and no note."
            elif note := self.text("Memory", path, f"{to}/{path.removeprefix(folder + '/')}"):
                self.found.memories.append(note)

    def add_skills(self, folder: str, depth: int = 0, *, is_in_skill: bool = False) -> None:
        """Adds each folder under this one that has a SKILL.md. One inside another is a skill of its own."""
        for path in self.source.children(folder) if depth < MAX_SKILL_DEPTH else ():
            if is_hidden(path) or STALE.search(path):
                continue
            if reason := self.source.refusal(path):
                if not is_in_skill:  # Or else that skill's note names it.
                    self.source.used.add(path)
                    self.found.leave("Skills", path, reason)
            elif main := self._main_file(path):
                with self.trying("Skills", path):
                    self.found.skills.append(self._skill(path, main))
            elif self.source.is_folder(path) and not (is_in_skill or self.source.children(path)):
                self.found.leave("Skills", path, "The folder is empty. If it is a git submodule, check that out.")
            self.add_skills(path, depth + 1, is_in_skill=is_in_skill or path in self.source.used)

    def _main_file(self, folder: str) -> str | None:
        return next(
            (each for each in self.source.children(folder) if name_of(each).lower() == SKILL_FILE.lower()), None
        )

    def _skill(self, folder: str, main: str) -> Skill:
        self.source.used.add(folder)
        files, left, room = {SKILL_FILE: self.source.read(main)}, [], skill_format.MAX_FOLDER_BYTES
        room -= len(files[SKILL_FILE])
        for path in sorted(self._skill_files(folder, folder), key=lambda each: each.count("/")):
            inner = path.removeprefix(folder + "/")
            try:
                if path != main:
                    if len(files) >= skill_format.MAX_FILES or not skill_format.is_valid_path(inner):
                        raise UnreadableError
                    files[inner] = self.source.read(path, room)
                    room -= len(files[inner])
            except UnreadableError:
                left.append(inner)
        shown = ", ".join(left[:10]) + (f" and {len(left) - 10:,} more" if len(left) > 10 else "")
        note = f"Left out, as links, credentials, or past a skill's limits: {shown}."
        return Skill(folder, files, (note,) if left else ())

    def _skill_files(self, folder: str, top: str) -> Iterator[str]:
        for path in self.source.children(folder):
            if self.source.refusal(path):
                yield path
            elif foreign_skills.LEFTOVERS.search(path.removeprefix(top + "/")):
                continue
            elif not self.source.is_folder(path):
                yield path
            elif not self._main_file(path):
                yield from self._skill_files(path, top)

    def records(self, path: str) -> Iterator[Any]:
        """Yields the JSON of each line of a log."""
        with self.trying("History", path):
            try:
                with self.source.checked(path, MAX_LOG_BYTES).open("rb") as file:
                    while line := file.readline(MAX_RECORD_BYTES):
                        if line.strip():
                            yield self.record(line)
            except OSError as error:
                raise UnreadableError(f"It cannot be read ({error.strerror}).") from None

    def record(self, data: Any) -> Any:
        """Returns the JSON in a line or a cell, or None if it is damaged, which is counted."""
        try:
            return json.loads(data)
        except (ValueError, TypeError, RecursionError):
            self.found.skipped_messages[DAMAGED] += 1
            return None

    def add_message(self, message: Message) -> None:
        if len(self.found.messages) >= MAX_MESSAGES:
            raise TooLargeError(f"The history has over {MAX_MESSAGES:,} messages. Move the oldest sessions aside.")
        self.found.messages.append(message)

    def allow(self, entries: Iterable[Any], note: str = "") -> None:
        for entry in entries:
            if chat := values.telegram_chat(entry):
                self.found.allowed.setdefault(chat[0], note)
            elif re.fullmatch(r"(\w+:)?\*", name := values.text(entry)):
                self.found.leave(
                    "People and groups", "Anyone (*)", "That would be at your expense. /policy open does it."
                )
            else:
                self.found.leave("People and groups", name, "It is no Telegram id. Send them a link from /invite.")
