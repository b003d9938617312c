"""Reads the XML parts of an Office file with the C parser, which is several times as fast as defusedxml's."""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

import defusedxml.ElementTree

CHUNK_BYTES = 2**15
SKIPPED_BYTES = 2**20


class Bookmark(NamedTuple):
    """The place in a part at which a later stream can go on."""

    head: int
    """How many bytes at the start must be parsed again, since they open the elements around that place."""
    start: int


def whole(archive: ZipFile, name: str) -> Element:
    with _opened(archive, name) as file:
        return ElementTree.parse(file).getroot()


def batches(
    archive: ZipFile, name: str, path: str, tag: str, after: Bookmark | None = None
) -> Iterator[tuple[list[Element], Bookmark | None]]:
    """Yields the children of the element at `path` a few at a time, and keeps none of them.

    `path` starts above the root. A batch comes with a bookmark if the next one is known to start with a `tag`.
    """
    start_tag = re.compile(rf"<(?:\w+:)?{tag}(?:\s[^<>]*)?>".encode())
    tree = _GrowingTree(path)
    head = after.head if after else None
    with _opened(archive, name) as file:
        if after:
            tree.feed(file.read(after.head))
            tree.take(keep=0)
            file.seek(after.start)
        while chunk := file.read(CHUNK_BYTES):
            bookmark = None
            if found := start_tag.search(chunk):
                start = file.tell() - len(chunk) + found.start()
                children = tree.feed(chunk[: found.start()])
                if tree.feed(found[0]) == children + 1:  # Otherwise it is nested, or only text that looks like a tag.
                    head = head or start
                    bookmark = Bookmark(head, start)
                chunk = chunk[found.end() :]
            if finished := tree.take(keep=1):  # The last child may be unfinished.
                yield finished, bookmark
            tree.feed(chunk)
    tree.close()
    yield tree.take(keep=0), None


def without(archive: ZipFile, name: str, tag: str) -> Element:
    """Returns a part's root without the content of its child `tag`, which is skipped as fast as it unpacks."""
    tree = _GrowingTree(f"*/{{*}}{tag}")
    with _opened(archive, name) as file:
        chunk = file.read(SKIPPED_BYTES)
        if found := re.search(rf"<((?:\w+:)?{tag})>".encode(), chunk):
            tree.feed(chunk[: found.end()])
            chunk, end_tag = chunk[found.end() :], b"</" + found[1]
            while (end := chunk.find(end_tag)) < 0 and (more := file.read(SKIPPED_BYTES)):
                chunk = chunk[-len(end_tag) :] + more
            chunk = chunk[end:]
        while chunk:
            tree.feed(chunk)
            tree.take(keep=1)
            chunk = file.read(SKIPPED_BYTES)
    tree.close()
    return tree.root()


def refuse_entities(file: IO[bytes]) -> None:
    """Raises if a document defines entities. It could only do so before its root, so defusedxml reads that far."""
    next(defusedxml.ElementTree.iterparse(file, events=("start",)))


def _opened(archive: ZipFile, name: str) -> IO[bytes]:
    """Opens a part, unless it defines entities."""
    with archive.open(name) as file:
        refuse_entities(file)
    return archive.open(name)


class _GrowingTree:
    """An XML document in the middle of being parsed, from which one element's children can be taken."""

    def __init__(self, path: str) -> None:
        builder = ElementTree.TreeBuilder()
        self._top = builder.start("top", {})  # The builder hands out the root only at the end.
        self._parser = ElementTree.XMLParser(target=builder)
        self._path = path

    def feed(self, data: bytes) -> int:
        """Parses more of the document, and returns how many children there are now."""
        self._parser.feed(data)
        return len(self._parent())

    def take(self, keep: int) -> list[Element]:
        """Removes and returns the children, except the last `keep`."""
        parent = self._parent()
        taken = parent[: max(len(parent) - keep, 0)]
        del parent[: len(taken)]
        return taken

    def close(self) -> None:
        """Raises if the document is cut short."""
        self._parser.close()

    def root(self) -> Element:
        return self._top[0]

    def _parent(self) -> Element:
        found = self._top.find(self._path)
        return Element("missing") if found is None else found
