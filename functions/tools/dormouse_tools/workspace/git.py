import os
import re
from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from dormouse.credentials.redaction import redact
from dormouse.policy import links
from dormouse.sdk import CallContext, Harmless, Sentence, Subject, ToolError, ToolResult, translatable
from dormouse.tools.spec import Unless
from dormouse_tools.workspace import repository, secret_scan
from dormouse_tools.workspace.declarations import on_disk, running_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath
from dormouse_tools.workspace.repository import PLAIN_DIFF, Repository
from dormouse_tools.workspace.shell import session

REMOTE = ("clone", "pull", "push")
MAX_NEW_FILES = 30
EMPTY_TREE = ("hash-object", "-t", "tree", os.devnull)
UNASKED: Unless = {"operation": ("status", "log", "diff", "clone")}


@running_tool(
    sentence=(
        Sentence(text=translatable("Clone the repository {url}"), when={"operation": "clone"}),
        Sentence(text=translatable("Commit the changes: {message}"), when={"operation": "commit"}),
        Sentence(text=translatable("Push the commits to the remote repository"), when={"operation": "push"}),
        Sentence(text=translatable("Pull from the remote repository"), when={"operation": "pull"}),
        translatable("Run git {operation}"),
    ),
    needs=("disk", "live", "git token"),
    unless=UNASKED,
    harmless=Harmless(reason="It only reads, or clones into a new folder, and runs no hooks.", when=UNASKED),
    carries_data_out=True,
    subjects=(Subject(kind="command", argument="operation", prefix="git "), Subject(kind="url", argument="url")),
    icon="🌿",
    keywords="repository github gitlab checkout workspace",
)
def git(
    context: CallContext,
    operation: Literal["status", "log", "diff", "clone", "branch", "commit", "pull", "push"],
    path: Annotated[
        WorkspacePath | None,
        Field(description="The repository's folder, if there are several. For clone, the new one."),
    ] = None,
    url: Annotated[
        str | None, Field(max_length=1000, description="https://…, needed for clone, pull and push.")
    ] = None,
    ref: Annotated[
        str | None,
        Field(max_length=200, pattern=r"^[\w@][\w@./~^+{}-]*$", description="A branch; for log and diff, any range."),
    ] = None,
    files: Annotated[
        list[Annotated[str, Field(min_length=1, max_length=1000)]] | None,
        Field(max_length=100, description="For log, diff and commit: only these."),
    ] = None,
    message: Annotated[str | None, Field(max_length=20_000, description="Needed for commit.")] = None,
    limit: Annotated[int | None, Field(ge=1, le=10_000, description="Commits to show, or to clone.")] = None,
) -> ToolResult:
    """Use git in the workspace: status, log, diff, clone, branch, commit, pull or push.

    diff shows all that is not committed, new files too. branch switches to ref, making it if need be. commit takes
    every change. pull only fast-forwards, and push never forces.
    """
    if (operation in REMOTE) != bool(url):
        raise ToolError(
            f"url: {operation} takes none." if url else f"url: {operation} needs it. status shows origin's."
        )
    if url and (not url.startswith("https://") or not links.host_of(url) or re.search(r"[\s?#]", url)):
        raise ToolError("url: give https://host/path, with no name or password in it. SSH is not available.")
    pathspecs = [f":(literal){name}" for name in files or ()]

    def run(disk: WorkspaceFiles) -> str:
        with session.opened(context, disk, session.MAX_SECONDS) as shell:
            if operation == "clone":
                return _clone(
                    Repository(disk, disk.root, shell, context.handover.git_token), disk, url or "", path, ref, limit
                )
            folder = disk.folder(path) if path not in (None, ".") else repository.default_folder(disk)
            if not os.path.lexists(folder / ".git"):
                raise ToolError(f"path: {disk.name(folder)} is not the top folder of a repository.")
            repo = Repository(disk, folder, shell, context.handover.git_token)
            repo.check_safe_for_token()
            operations: dict[str, Callable[[], str]] = {
                "status": lambda: _status(repo),
                "log": lambda: _log(repo, ref, pathspecs, limit or 20),
                "diff": lambda: _diff(repo, ref, pathspecs),
                "branch": lambda: _branch(repo, ref),
                "commit": lambda: _commit(repo, message, pathspecs),
                "pull": lambda: _pull(repo, url or "", ref),
                "push": lambda: _push(repo, url or "", ref),
            }
            return operations[operation]()

    return on_disk(context, run)


def _clone(
    repo: Repository, disk: WorkspaceFiles, url: str, path: str | None, ref: str | None, limit: int | None
) -> str:
    name = url.rstrip("/").rpartition("/")[2].removesuffix(".git")
    full_path = disk.resolve_to_change(name if path in (None, ".") else path or name)
    if full_path.exists():
        raise ToolError(f"path: {disk.name(full_path)} exists. Use pull, or give another path.")
    options = [f"--depth={limit}", "--no-single-branch"] if limit else []
    repo.run("clone", "--progress", "--template=", *options, "--", url, f"./{disk.name(full_path)}")
    repo.folder = full_path
    if ref:  # `clone --branch` would send the name to the host, and a clone needs no approval.
        repo.run("checkout", ref, "--")
    return f"Cloned into {disk.name(full_path)}.\n{_status(repo)}"


def _status(repo: Repository) -> str:
    state, *changes = repo.run("status", "--short", "--branch").split("\n")
    named = repo.run("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/remotes").split()
    branches = [name for name in named if not name.endswith("/HEAD")]
    lines = [
        f"Branch: {state.removeprefix('## ')}",
        f"Branches: {', '.join(branches[:30]) or 'none'}" + (", …" if len(branches) > 30 else ""),
        f"origin: {redact(repo.value('config', 'remote.origin.url')) or 'none'}",
        f"Last commit: {repo.value('log', '-1', '--format=%h %s') or 'none'}",
    ]
    return "\n".join(lines + (changes or ["Nothing has changed."]))


def _log(repo: Repository, ref: str | None, pathspecs: list[str], limit: int) -> str:
    return repo.run("log", f"-{limit}", "--format=%h %as %an: %s", ref or "HEAD", "--", *pathspecs) or "No commits."


def _diff(repo: Repository, ref: str | None, pathspecs: list[str]) -> str:
    """Returns the diff against `ref` or HEAD, with new files and without denied ones."""
    base = ref or repo.value("rev-parse", "--verify", "--quiet", "HEAD") or repo.run(*EMPTY_TREE)
    changed = repo.names("diff", "--name-only", "--no-renames", "-z", base, "--", *pathspecs)
    hidden = [f":(exclude,literal){name}" for name in changed if repo.is_denied(name)]
    parts = [repo.run("diff", "--patch-with-stat", *PLAIN_DIFF, base, "--", *pathspecs, *hidden, max_bytes=200_000)]
    if ".." not in base:
        new = repo.names("ls-files", "--others", "--exclude-standard", "-z", "--", *pathspecs)
        new = [name for name in new if not repo.is_denied(name)]
        for name in new[:MAX_NEW_FILES]:
            parts.append(repo.attempt("diff", "--no-index", *PLAIN_DIFF, "--", os.devnull, name, max_bytes=20_000).text)
        if len(new) > MAX_NEW_FILES:
            parts.append(f"[And {len(new) - MAX_NEW_FILES:,} more new files.]")
    if hidden:
        parts.append(f"[Left out, as the owner has denied access: {len(hidden)} of the files.]")
    return "\n".join(filter(None, parts)) or "No differences."


def _branch(repo: Repository, ref: str | None) -> str:
    if not ref:
        raise ToolError("ref: name the branch. status lists them.")
    exists = repo.run("for-each-ref", "--format=%(refname)", f"refs/remotes/*/{ref}").strip()
    exists = exists or repo.value("show-ref", "--verify", f"refs/heads/{ref}")
    return repo.run("switch", *([] if exists else ["--create"]), ref)


def _commit(repo: Repository, message: str | None, pathspecs: list[str]) -> str:
    if not (message or "").strip():
        raise ToolError("message: a commit needs one.")
    secret_scan.check("the message", message or "")
    repo.run("add", "--all", "--", *pathspecs)
    if not (changed := repo.names("diff", "--cached", "--name-only", "--no-renames", "-z", "--", *pathspecs)):
        raise ToolError("There is nothing to commit.")
    if denied := next(filter(repo.is_denied, changed), None):
        raise ToolError(f"Not committed: the owner has denied access to {denied}. Name the others in files.")
    repo.check_for_secrets("committed", "diff", "--cached")
    defaults = {"user.name": "Dormouse", "user.email": "dormouse@localhost"}
    unset = [
        part for key, value in defaults.items() if not repo.value("config", key) for part in ("-c", f"{key}={value}")
    ]
    return repo.run(*unset, "commit", f"--message={message}", "--", *pathspecs)


def _pull(repo: Repository, url: str, ref: str | None) -> str:
    repo.run("fetch", "--progress", "--", _remote(repo, url), ref or _current_branch(repo))
    return repo.run("merge", "--ff-only", "FETCH_HEAD")


def _push(repo: Repository, url: str, ref: str | None) -> str:
    branch = ref or _current_branch(repo)
    source = f"refs/heads/{branch}" if repo.value("show-ref", "--verify", f"refs/heads/{branch}") else "HEAD"
    repo.check_for_secrets("pushed", "log", "--patch", "--format=", source, "--not", "--remotes")
    return repo.run("push", "--", _remote(repo, url), f"{source}:refs/heads/{branch}")


def _current_branch(repo: Repository) -> str:
    if not (branch := repo.value("symbolic-ref", "--short", "--quiet", "HEAD")):
        raise ToolError("ref: the repository is on no branch, so name one.")
    return branch


def _remote(repo: Repository, url: str) -> str:
    """Returns `origin` if that is exactly the approved URL, and otherwise the URL itself.

    Given a remote's name, git also updates its remote-tracking branches.
    """
    urls = {repo.value("remote", "get-url", "--all", *flags, "origin") for flags in ((), ("--push",))}
    return "origin" if urls == {url} else url
