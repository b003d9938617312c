"""Chooses the pattern that "Always" stores for a shell command. None is as wide as an interpreter.

Too many programs can be made to run another for a list of them to be complete. So only a program that is known not to
gets any arguments, and an unknown one gets just those that were approved.
"""

import glob
import re

from dormouse.policy import allowlist, commands

ORDINARY = {
    *allowlist.ALWAYS,
    *("black", "chmod", "cp", "curl", "date", "df", "eslint", "file", "flake8", "gunzip", "gzip", "isort", "jest"),
    *("ln", "mkdir", "mv", "mypy", "paste", "prettier", "pytest", "rm", "rmdir", "ruff", "seq", "sleep"),
    *("tee", "touch", "tree", "tsc", "uname", "uniq", "unzip", "vitest", "whoami"),
    *("compileall", "json.tool", "py_compile", "unittest", "venv"),
}
"""The programs and Python modules that run no command or code from their arguments."""
SUBCOMMANDS = {
    "git": (
        *allowlist.GIT,
        *("add", "branch", "checkout", "clone", "commit", "fetch", "init", "merge", "mv", "pull", "push", "reset"),
        *("restore", "rm", "stash", "switch", "tag"),
    ),
    "pip": ("check", "freeze", "list", "show", "uninstall"),
    **dict.fromkeys(("npm", "pnpm", "yarn"), ("audit", "ci", "ls", "outdated", "test")),
    **dict.fromkeys(("cargo", "go"), ("build", "check", "fmt", "test", "vet")),
}
RUNNING_ARGUMENT = {
    "git": r"--(upl|rece|exe|conf|te|ext|ou)|ext::",
    "git clone": r"-\w*[cu]",
    "make": r"-(?!j\d*$|[Bkns]$)|.*=",
    "pip": r"--py",
    **dict.fromkeys(("npm", "pnpm", "yarn"), r"--?(scr|node-|user|global|conf|shell|git)"),
    "cargo": r"--config|-Z",
    "go": r"--?(exec|toolexec|vettool|ldflags|gccgoflags|overlay)",
}
"""The arguments with which such a subcommand does run any program. Options can be shortened."""
RUN_SCRIPTS = re.compile(
    r"(python|pypy|node|nodejs|perl|ruby|php|lua|luajit|tclsh|julia)[\d.]*|py|Rscript|tsx|ts-node|pwsh"
    r"|(ba|da|z|k|c|tc|fi|a)?sh"
)
RUN_ANYTHING = {
    *commands.WRAPPERS,
    *("eval", "source", ".", "trap", "su", "busybox", "chroot", "unshare", "flock", "watch", "parallel", "script"),
    *("ionice", "taskset", "strace", "gdb", "expect", "ssh", "awk", "gawk", "mawk", "nawk", "sqlite3", "R", "ipython"),
    *("npx", "pnpx", "bunx", "uvx", "pipx", "bun", "deno", "powershell", "osascript"),
    *("asyncio", "code", "cProfile", "IPython", "pdb", "profile", "runpy", "timeit", "trace"),
}
"""The interpreters, wrappers and Python modules that get no rule at all."""
WRAPPING_SUBCOMMANDS = ("-c", "--config-env", "dlx", "exec", "run", "tool", "x")
SCRIPT = re.compile(r"(\./)?(\w[\w-]*/)*\w[\w.-]*\.(py|[cm]?[jt]s|sh|bash|pl|rb|php|lua|R|jl|ps1)")


def standing(command: str) -> str | None:
    """Returns the pattern for one plain command, or None if "Always" is not to be offered."""
    program, *words = command.split(" ")
    name = program.rpartition("/")[2]
    if RUN_SCRIPTS.fullmatch(name):
        if name.startswith("py") and words[:1] == ["-m"] and words[1:]:
            of_module = standing(" ".join(words[1:]))
            return of_module and f"{glob.escape(program)} -m {of_module}"
        return _any_arguments(program, words[0]) if words and SCRIPT.fullmatch(words[0]) else None
    if name in ORDINARY or SCRIPT.fullmatch(program):
        return _any_arguments(program)
    if name in RUN_ANYTHING:
        return None
    if not words:  # It may run whatever is piped into it.
        return glob.escape(command) if name in commands.WITH_SUBCOMMANDS or program.startswith("./") else None
    return _of_subcommand(command, _family(program), words)


def runs_anything(pattern: str) -> bool:
    """Returns whether a pattern gives an interpreter or a wrapper any arguments, as "Always" once did."""
    name = pattern.removesuffix("*").rstrip().rpartition("/")[2]
    return pattern.endswith("*") and (name in RUN_ANYTHING or RUN_SCRIPTS.fullmatch(name) is not None)


def overreaches(pattern: str, command: str) -> bool:
    """Returns whether a pattern for a subcommand, such as `git push *`, would let this command run another program."""
    fixed = pattern.removesuffix(" *").split(" ")
    if len(fixed) < 2 or not pattern.endswith(" *"):
        return False
    program, *given = fixed[2:] if fixed[1] == "-m" and fixed[2:] else fixed
    names = _family(program), " ".join([_family(program), *given[:1]])
    rest = [word.strip("'") for word in command.split(" ")[len(fixed) :]]
    return any(re.match(RUNNING_ARGUMENT[name], word) for name in names if name in RUNNING_ARGUMENT for word in rest)


def _of_subcommand(command: str, name: str, words: list[str]) -> str | None:
    program, first = command.partition(" ")[0], words[0]
    if name in ("npm", "pnpm", "yarn") and first == "run" and words[1:] and _is_plain_name(words[1]):
        pattern = _any_arguments(program, *words[:2])
    elif first in SUBCOMMANDS.get(name, ()) or (name == "make" and _is_plain_name(first)):
        pattern = _any_arguments(program, first)
    else:
        return None if first in WRAPPING_SUBCOMMANDS and name in commands.WITH_SUBCOMMANDS else glob.escape(command)
    return glob.escape(command) if overreaches(pattern, command) else pattern


def _any_arguments(*words: str) -> str:
    return f"{glob.escape(' '.join(words))} *"


def _family(program: str) -> str:
    """Returns a program's name without its folder and version: `pip` for `.venv/bin/pip3.12`."""
    return program.rpartition("/")[2].rstrip("0123456789.")


def _is_plain_name(word: str) -> bool:
    return re.fullmatch(r"\w[\w:./-]*", word) is not None
