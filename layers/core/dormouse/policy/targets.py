"""Reads what a call acts on from its arguments, as its tool declares, and matches rules' patterns against that."""

import glob
import posixpath
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from dormouse.policy import command_patterns, commands, links
from dormouse.tools.handover import WORKSPACE
from dormouse.tools.spec import Kind, Subject, ToolSpec
from dormouse.tools.wire import CallContext, ToolError

CHAT_ID = re.compile(r"-?[0-9]{1,20}")
PAGE = "page"
"""The key in `seen` of the URL that the browser is at."""


@dataclass(frozen=True)
class Target:
    """One thing that a call acts on, such as a command, a URL, a path or a chat."""

    kind: Kind
    text: str
    is_readable: bool = True
    """Whether the text is understood well enough to match. If not, no rule with a pattern allows it."""
    aliases: tuple[str, ...] = ()
    """Other texts for the same thing: both ids of a group that became a supergroup."""

    def may_match(self, pattern: str) -> bool:
        """Returns whether the pattern could match. This is the broad test, for a rule that forbids or asks."""
        if self.kind == "command":
            return any(_matches_command(pattern, each) for each in commands.possible_commands(self.text))
        if self.kind == "path":
            return touches_path(pattern, self.text)
        return self.matches(pattern) if self.is_readable else True

    def matches(self, pattern: str) -> bool:
        """Returns whether the pattern surely matches. This is the strict test, for a rule that allows."""
        if not self.is_readable:
            return False
        if self.kind == "command":
            return _matches_command(pattern, self.text) and not command_patterns.overreaches(pattern, self.text)
        if self.kind in ("url", "page"):
            return matches_url(pattern, self.text)
        if self.kind == "path":
            return matches_path(pattern, self.text)
        return any(fnmatchcase(each, pattern) for each in (self.text, *self.aliases))

    @property
    def pattern(self) -> str | None:
        """The pattern that "Always" writes for this target, or None if it is not readable or could run anything."""
        if not self.is_readable:
            return None
        if self.kind == "command":
            return command_patterns.standing(self.text)
        return links.site_of(links.host_of(self.text) or "") if self.kind in ("url", "page") else glob.escape(self.text)

    @property
    def exact_pattern(self) -> str | None:
        """The pattern that matches just this text, or None if it is not readable."""
        return glob.escape(self.text) if self.is_readable else None


def matches_url(pattern: str, url: str) -> bool:
    """Returns whether a URL matches a pattern of a host, or of a host and a path.

    The two are matched apart, so that a `*` in the host cannot reach the path.
    """
    wanted_host, slash, wanted_path = pattern.rpartition("://")[2].partition("/")
    if (host := links.host_of(url)) is None:
        return False
    authority, _, path = (links.plain(url) or "").partition("#")[0].replace("?", "/?", 1).partition("/")
    hosts = [host, links.site_of(host), authority]
    if "*" not in wanted_host:
        hosts.append(f"www.{host}")
    path = posixpath.normpath(f"/{path}").lstrip("/").replace("/?", "?")
    is_on_path = not slash or fnmatchcase(path, wanted_path.rstrip("/")) or fnmatchcase(f"{path}/", wanted_path)
    return is_on_path and any(fnmatchcase(each, wanted_host.lower()) for each in hosts if each)


def matches_path(pattern: str, path: str) -> bool:
    """Returns whether a path matches a pattern. A pattern that matches a folder matches all in it."""
    parts, wanted = posixpath.normpath(f"/{_relative(path)}").strip("/").split("/"), _relative(pattern).strip("/")
    return any(fnmatchcase("/".join(parts[:depth]), wanted) for depth in range(1, len(parts) + 1))


def touches_path(pattern: str, path: str) -> bool:
    """Returns whether a path matches broadly, for a rule that forbids or asks.

    It ignores case, and matches in any folder unless the pattern starts with `/` or `./`.
    """
    pattern, path = (unicodedata.normalize("NFC", each).casefold() for each in (pattern, path))
    return matches_path(pattern, path) or (not pattern.startswith(("/", "./")) and matches_path(f"*/{pattern}", path))


def targets_of(spec: ToolSpec, arguments: Mapping[str, Any], context: CallContext) -> list[Target]:
    return list(
        dict.fromkeys(each for subject in spec.subjects for each in _targets_of_subject(subject, arguments, context))
    )


def _targets_of_subject(subject: Subject, arguments: Mapping[str, Any], context: CallContext) -> Iterator[Target]:
    given = [context.seen.get(PAGE)] if subject.kind == "page" else _values(arguments, subject.argument.split("."))
    for value in given:
        if value is None or value == "":
            continue
        text = subject.prefix + str(value)
        if subject.kind == "chat":
            yield from _other_chat(text, context, is_readable=type(value) is int)
        elif subject.kind == "memory":
            yield from _other_memory(text, context)
        elif subject.kind == "command":
            parts = None if arguments.get(subject.unreadable_with) else commands.simple_commands(text)
            yield from (Target("command", part) for part in parts) if parts else [Target("command", text, False)]
        elif subject.kind in ("url", "page"):
            yield Target(subject.kind, text, links.host_of(text) is not None)
        else:
            rest = [str(arguments[name]) for name in subject.followed_by if arguments.get(name)]
            yield Target(subject.kind, " ".join([text, *rest]))


def _values(value: Any, path: list[str]) -> Iterator[Any]:
    if isinstance(value, list):
        for each in value:
            yield from _values(each, path)
    elif not path:
        yield value
    elif isinstance(value, Mapping):
        yield from _values(value.get(path[0]), path[1:])


def _other_chat(text: str, context: CallContext, *, is_readable: bool = True) -> Iterator[Target]:
    """Yields the chat with this id, unless it is the call's own."""
    ids = tuple(map(str, context.ids_of(int(text)))) if is_readable and CHAT_ID.fullmatch(text) else (text,)
    if not any(str(own) in ids for own in context.conversation.chat_ids):
        yield Target("chat", text, is_readable, aliases=ids if len(ids) > 1 else ())


def _other_memory(path: str, context: CallContext) -> Iterator[Target]:
    """Yields the other chat whose memory a path names, if any. To write to that memory is to send to that chat."""
    from dormouse.memory.paths import locate_for_call  # Tools that only match patterns need none of it.

    try:
        location = locate_for_call(context, path)
    except ToolError:
        return
    yield from _other_chat(str(location.scope), context)


def _relative(path: str) -> str:
    return path.removeprefix(f"{WORKSPACE}/").removeprefix("./")


def _matches_command(pattern: str, command: str) -> bool:
    return fnmatchcase(command, pattern) or fnmatchcase(f"{command} ", pattern)
