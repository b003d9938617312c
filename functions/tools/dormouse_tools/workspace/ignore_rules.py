"""Matches names against the lines of one `.gitignore`, which may have come with any clone."""

import re
from collections.abc import Iterable

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from dormouse.runtime.time_limits import TimeLimitError, processor_time
from dormouse.sdk import ToolError
from dormouse.text import shorten

MATCH_SECONDS = 2
"""The processor time that one file's rules may take over one name."""
STAR = re.escape("[^/]*")
BETWEEN_STARS = re.compile(rf"{STAR}((?:\\[^/]|\[\^/\](?![*+])|\[\^?[\w-]+\]|[^\\/()\[\]*+?|$])*+)(?={STAR})")
"""In pathspec's regular expression for a line: a `*`, and what lies between it and the next `*` of the same name."""


class IgnoreRules:
    """The rules of one ignore file. Like git, it skips a line that it cannot read."""

    def __init__(self, source: str, lines: Iterable[str]) -> None:
        self._source = source
        self._lines = list(filter(_is_valid, lines))
        self._spec = GitIgnoreSpec.from_lines(self._lines, _Pattern)

    def ignores(self, name: str) -> bool | None:
        """Returns whether a name is ignored, or None if no rule is about it."""
        try:
            with processor_time(MATCH_SECONDS):
                return self._spec.check_file(name).include
        except TimeLimitError:
            rules = (line for line in self._lines if not line.startswith("#"))
            slowest = shorten(max(rules, key=lambda line: line.count("*")), 100)
            raise ToolError(
                f"The patterns of {self._source} took over {MATCH_SECONDS} s on one name, probably for the line "
                f"{slowest}. Remove that line, or use glob or grep with include_ignored=true."
            ) from None


class _Pattern(GitIgnoreSpecPattern):
    """A line whose every `*` takes the first place where the text up to the next `*` fits.

    That matches the same names. Trying every place, as pathspec does, takes exponential time for `*a*a*a*a*a*b`.
    """

    @classmethod
    def pattern_to_regex(cls, pattern: str) -> tuple[str | None, bool | None]:  # type: ignore[override]
        expression, include = super().pattern_to_regex(pattern)
        return expression and BETWEEN_STARS.sub(r"(?>[^/]*?\1)", expression), include


def _is_valid(line: str) -> bool:
    try:
        _Pattern(line)
    except Exception:
        return False
    return True
