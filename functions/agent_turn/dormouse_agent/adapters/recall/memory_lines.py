"""Finds the lines of a chat's memory that bear on a topic. A warm process reads a file again only when it changes."""

import re
import sys
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dormouse.formats import front_matter, related_words, search_terms
from dormouse.memory import MemoryFile, MemorySummary, paths, store
from dormouse.search.memory_ranking import EXCERPT
from dormouse_agent.adapters.recall.topic import Match, Topic, closeness_in

WARM_BYTES = 2 * 2**20
"""How much of other chats' memory a process keeps, beside that of the chat that it serves."""
MOST_LINES_A_WORD = 200
HEADING = re.compile(r"#{1,6} .{1,100}$")


class Line(NamedTuple):
    """A line of a memory file, or a part of a long one."""

    file: MemoryFile
    heading: str
    text: str
    words: tuple[str, ...]
    """Its distinct words. A set for each line would take several times the room."""
    title_words: frozenset[str]
    """The words of its heading and of its file's name and description, which say what the line is about."""


@dataclass
class MemoryLines:
    """One chat's memory files as lines, by their words."""

    versions: dict[str, str] = field(default_factory=dict)
    by_path: dict[str, list[Line]] = field(default_factory=dict)
    by_word: dict[str, list[Line]] = field(default_factory=dict)
    vocabulary: related_words.Vocabulary = field(default_factory=lambda: related_words.Vocabulary(()))
    size: int = 0

    def update(self, listed: Sequence[MemorySummary]) -> None:
        """Reads the files that are new or changed, and drops those that are gone."""
        wanted = [each for each in listed if each.path != paths.PROFILE or each.scope < 0]  # A person's is in view.
        versions = {each.path: each.version for each in wanted}
        if versions == self.versions:
            return
        changed = [each.place for each in wanted if self.versions.get(each.path) != each.version]
        kept = {path: lines for path, lines in self.by_path.items() if self.versions[path] == versions.get(path)}
        self.by_path = kept | {file.path: list(_lines(file)) for file in store.read_many(changed)}
        self.by_word = defaultdict(list)
        for line in (line for lines in self.by_path.values() for line in lines):
            for word in line.title_words.union(line.words):
                self.by_word[word].append(line)
        self.vocabulary = related_words.Vocabulary(self.by_word.keys(), is_thorough=False)
        self.versions, self.size = versions, sum(each.size for each in wanted)

    def matches(self, words: Mapping[str, float]) -> list[tuple[Match, Line]]:
        """Returns the lines that hold some of these words, best first. Of equals, one that needs no title is first."""
        if not self.by_word:
            return []
        forms = {word: self.vocabulary.forms(word) for word in words}
        files = {word: {line.file.path for form in own for line in self.by_word[form]} for word, own in forms.items()}
        topic = Topic.of(words, {word: len(paths_) for word, paths_ in files.items()}, len(self.by_path))
        found = {
            id(line): line for own in forms.values() for form in own for line in self.by_word[form][:MOST_LINES_A_WORD]
        }
        scored = [
            (
                topic.match(closeness_in(line.title_words.union(line.words), forms)),
                len(closeness_in(line.words, forms)),
                line,
            )
            for line in found.values()
        ]
        return [(match, line) for match, _, line in sorted(scored, key=lambda each: each[:2], reverse=True)]


_warm: OrderedDict[int, MemoryLines] = OrderedDict()


def of(scope: int, listed: Sequence[MemorySummary]) -> MemoryLines:
    """Returns the lines of the listed files, which are all of a scope's."""
    lines = _warm.pop(scope, None) or MemoryLines()
    while sum(each.size for each in _warm.values()) > WARM_BYTES:
        _warm.popitem(last=False)
    lines.update(listed)
    _warm[scope] = lines
    return lines


def _lines(file: MemoryFile) -> Iterator[Line]:
    name = file.path.removeprefix(paths.ROOT).removesuffix(".md").rpartition("/")[2]
    body, block = file.content, front_matter.BLOCK.match(file.content)
    if block and front_matter.FIELD.search(block[1]):  # Without one, the description is only the first line.
        name, body = f"{name} {file.name} {file.description}", body[block.end() :]
    title = frozenset(search_terms.words(name))
    heading, titles = "", title
    for line in body.splitlines():
        if HEADING.match(line):
            heading = line.strip("# ")
            titles = title.union(search_terms.words(line))
            continue
        for text in EXCERPT.findall(line.strip()):
            if words := tuple(map(sys.intern, set(search_terms.words(text)))):
                yield Line(file, heading, text, words, titles)
