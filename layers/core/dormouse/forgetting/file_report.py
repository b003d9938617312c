"""What the isolated function that searches files tells the eraser."""

from dormouse.identity import Record

SEARCH_FILES = "dormouse_search_files"
SEARCH_WORKSPACE = "dormouse_search_workspace"
"""The names of its two internal tools."""


class FileReport(Record):
    """The outcome of a search of files. A result's text is this, as JSON."""

    searched: int = 0
    """How many of the files it got to, in their order."""
    found: tuple[str, ...] = ()
    """The names of those that hold the text."""
    unnamed: int = 0
    """How many more do, in a workspace."""
    unreadable: int = 0
    has_git: bool = False
    """Whether a workspace has a git repository, whose history cannot be searched."""
