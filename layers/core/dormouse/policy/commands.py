"""Parses shell commands, to match rules against them. No rule allows a command that is not plainly understood."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_CHARS = 30_000
MAX_NESTING = 4
MAX_WRAPPED = 12
JOINTS = ("program", "list", "pipeline", "redirected_statement")
"""The kinds of syntax node that only join other nodes together."""
OPERATORS = (";", "&", "&&", "||", "|")
WRAPPERS = (
    *("sudo", "doas", "env", "command", "builtin", "exec", "time", "timeout", "nohup", "nice", "setsid", "stdbuf"),
    *("xargs", "then", "do", "else", "if", "!", "{"),
)
SHELLS = ("bash", "sh", "dash", "zsh", "eval")
WITH_SUBCOMMANDS = ("git", "npm", "pip", "uv", "cargo", "go", "make", "gh", "yarn", "pnpm", "docker", "aws")
HARMLESS_REDIRECT = re.compile(r"2>&1|[12]?> ?/dev/null")
QUOTED = r"'[^']*'" + r'|"(?:[^"$`\\]|\\[^"$`\\\n])*"'
# What bash takes as it is written, apart from wildcards. It holds each word to that, whatever the parser made of it.
LITERAL = re.compile(rf"(?:[\w@%+=:,./*?~^\[\]-]|{QUOTED})+")


@dataclass(frozen=True)
class Word:
    """One word of a command."""

    text: str
    """The word without its quotes."""
    has_wildcard: bool = False


Command = tuple[Word, ...]


@lru_cache(maxsize=32)
def plain(line: str) -> tuple[Command, ...] | None:
    """Returns a line's commands as literal words.

    Returns None if it substitutes, redirects, escapes or nests, and so may run what it does not name.
    """
    if (root := _parse(line)) is None or root.has_error:
        return None
    data, at, found, waiting = line.encode(), 0, list[Command](), [root]
    while waiting:
        node = waiting.pop()
        if node.type in JOINTS:
            waiting += reversed(node.children)
            continue
        gap, at = data[at : node.start_byte], node.end_byte
        if gap.strip(b" \t\n"):
            return None
        if node.type == "command" and (command := _literal(node)):
            found.append(command)
        elif node.type == "file_redirect":
            if not HARMLESS_REDIRECT.fullmatch(_text(node)) or not gap or data[at : at + 1] not in b" \t\n;|&":
                return None
        elif node.type not in OPERATORS:
            return None
    return tuple(found) if found and not data[at:].strip(b" \t\n") else None


def simple_commands(line: str) -> list[str] | None:
    """Returns the commands that `plain` finds, each as one string, or None."""
    found = plain(line)
    return [" ".join(_as_one_word(word.text) for word in command) for command in found] if found else None


def every_command(line: str, nesting: int = 0) -> Iterator[list[str]]:
    """Yields the words of each command, however deep: in a substitution, behind `env` or `xargs`, or in `bash -c`."""
    root = _parse(line)
    if root is None or root.has_error:
        yield from _split_roughly(line)
    waiting = [root] if root else []
    while waiting:
        waiting += (node := waiting.pop()).children
        if node.type == "command":
            parts = [node.child_by_field_name("name"), *node.children_by_field_name("argument")]
            for words in _unwrapped([_unquoted(_text(part)) for part in parts if part]):
                yield words
                if words[0] in SHELLS and nesting < MAX_NESTING:
                    yield from every_command(" ".join(w for w in words[1:] if not w.startswith("-")), nesting + 1)


@lru_cache(maxsize=32)
def possible_commands(line: str) -> tuple[str, ...]:
    """Returns everything in a line that could be a command, for rules that forbid.

    The line may be a script of another language.
    """
    found = [line.split(), *every_command(line), *_split_roughly(line)]
    return tuple(dict.fromkeys(" ".join(words) for words in found))


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _parse(line: str) -> "Node | None":
    from tree_sitter import Parser

    if len(line) > MAX_CHARS or re.search(r"[\0\ud800-\udfff]", line):
        return None
    return Parser(_bash()).parse(line.encode()).root_node


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _literal(command: "Node") -> Command | None:
    """Returns a command's words, or None unless each is literal and the first plainly names a program."""
    text = _text(command)
    written = [found[0] for found in LITERAL.finditer(text)]
    if not written or LITERAL.sub("", text).strip(" \t") or any(n.type.endswith("redirect") for n in command.children):
        return None
    words = tuple(Word(_unquoted(each), bool(re.search(r"[*?\[]", re.sub(QUOTED, "", each)))) for each in written)
    return None if words[0].has_wildcard or "=" in words[0].text else words


def _unquoted(word: str) -> str:
    if len(word) < 1000:  # shlex takes a long time over a long word.
        try:
            return " ".join(shlex.split(word))
        except ValueError:
            pass
    return re.sub(QUOTED, lambda found: found[0][1:-1], word)


def _unwrapped(words: list[str]) -> Iterator[list[str]]:
    """Yields the command, and each command that it may start if it is a wrapper such as `env`."""
    for start in range(min(len(words), MAX_WRAPPED)):
        yield [words[start].rpartition("/")[2], *words[start + 1 :]]
        follows_option = start > 0 and words[start - 1] in ("-u", "-n", "-s", "-k", "-I", "-P")
        if not (words[start].rpartition("/")[2] in WRAPPERS or re.match(r"-|\d|\w+=", words[start]) or follows_option):
            return


def _split_roughly(line: str) -> Iterator[list[str]]:
    """Yields possible commands by splitting at shell punctuation, with no parser."""
    for part in re.split(r"[;&|\n()`]", re.sub(r"[\"'\\]", "", line)):
        yield from _unwrapped(part.split())


def _as_one_word(word: str) -> str:
    return shlex.quote(word) if not word or re.search(r"\s", word) else word
