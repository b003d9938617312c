"""Runs git in a repository: with no hooks, and with a token only if nothing in the repository could leak it."""

import os
import re
from pathlib import Path

from dormouse.sdk import ToolError
from dormouse.tools.handover import GitToken
from dormouse_tools.workspace import secret_scan
from dormouse_tools.workspace.disk.paths import WorkspaceFiles
from dormouse_tools.workspace.shell.session import OUTPUT_BYTES, CommandResult, Session, git_settings

MAX_SCANNED_BYTES = 30_000_000
SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.quotePath": "false",
    "core.safecrlf": "false",
    "color.ui": "false",
    "commit.gpgSign": "false",
    "log.showSignature": "false",
    "submodule.recurse": "false",
    "fetch.recurseSubmodules": "false",
    "push.recurseSubmodules": "no",
    "advice.detachedHead": "false",
}
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv")
HARMLESS_SETTING = re.compile(
    r"core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol"
    r"|hookspath)|user\.(name|email)|remote\.[\w-]+\.(url|fetch)|branch\..+\.(remote|merge)|submodule\..+\.(url|active)"
    r"|extensions\.(objectformat|refstorage)|pull\.(rebase|ff)|push\.(default|autosetupremote)|init\.defaultbranch"
)
# git asks a helper only after a host has refused it, and asks the one of that host: so not after a redirect elsewhere.
CREDENTIAL_HELPER = """!f() { test "$1" = get && printf 'username=%s\\npassword=%s\\n' "$TOKEN_USER" "$TOKEN"; }; f"""


class Repository:
    """A git repository in the workspace, with the shell and the environment in which its commands run."""

    def __init__(self, files: WorkspaceFiles, folder: Path, shell: Session, token: GitToken | None) -> None:
        self.folder, self._files, self._shell, self._token = folder, files, shell, token
        self._environment = git_settings(SETTINGS) | {"GIT_ALLOW_PROTOCOL": "https", "PATH": shell.trusted_path}
        if token:
            user, _, password = token.value.rpartition(":")
            self._environment |= git_settings(SETTINGS | {f"credential.{token.origin}.helper": CREDENTIAL_HELPER})
            self._environment |= {"TOKEN_USER": user or "x-access-token", "TOKEN": password}
            self._environment |= {"HOME": os.devnull, "GIT_CONFIG_GLOBAL": os.devnull}

    def attempt(self, *arguments: str, max_bytes: int = OUTPUT_BYTES) -> CommandResult:
        """Runs a git command and returns its result, whatever its exit code. A timeout raises `ToolError`."""
        location = () if arguments[0] == "clone" else ("--git-dir=.git", "--work-tree=.")
        is_slow = arguments[0] in ("clone", "fetch", "push")
        command = ["git", *location, *arguments]
        result = self._shell.run(
            command, self.folder, max_bytes=max_bytes, environment=self._environment, is_shown=is_slow
        )
        if result.ending == "timed out":
            raise ToolError(f"git did not finish within {self._shell.seconds} s. It said:\n{result.text}")
        return result

    def run(self, *arguments: str, max_bytes: int = OUTPUT_BYTES) -> str:
        """Runs a git command and returns its output. A failure raises `ToolError`."""
        if not (result := self.attempt(*arguments, max_bytes=max_bytes)).is_ok:
            raise ToolError(f"git failed:\n{result.text[-4000:]}{self._advice(result.text)}")
        return result.text

    def value(self, *arguments: str) -> str:
        """Runs a git command that looks something up, and returns its output, or an empty string if it fails."""
        return result.text if (result := self.attempt(*arguments)).is_ok else ""

    def names(self, *arguments: str) -> list[str]:
        """Runs a git command that is given `-z`, and returns the names that it lists."""
        result = self.attempt(*arguments, max_bytes=MAX_SCANNED_BYTES)
        if not result.is_ok or result.output.is_cut:
            raise ToolError(f"git failed:\n{result.text[-4000:]}")
        return [os.fsdecode(name) for name in result.output.data.split(b"\0")[:-1]]

    def is_denied(self, name: str) -> bool:
        return self._files.is_denied(self._files.name(self.folder / name))

    def check_for_secrets(self, verb: str, *arguments: str) -> None:
        """Raises `ToolError` if the lines that a git command's patch adds hold a secret key, or cannot be scanned."""
        result = self.attempt(*arguments, "-U0", "--no-prefix", *PLAIN_DIFF, max_bytes=MAX_SCANNED_BYTES)
        if not result.is_ok or result.output.is_cut:
            cause = f"it adds over {MAX_SCANNED_BYTES // 10**6} MB of text" if result.is_ok else result.text[-2000:]
            raise ToolError(f"Not {verb}, since it could not be scanned for secrets: {cause}")
        for section in re.split(r"(?m)^diff --", result.output.data.decode(errors="replace")):
            heading, _, hunks = section.partition("\n@@")
            if any(secret_scan.find("\n".join(re.findall(r"(?m)^ ?\+(.*)", hunks)))):
                name = heading.rpartition("+++ ")[2].strip()
                raise ToolError(f"Not {verb}: {name} adds what looks like a secret key. {secret_scan.ADVICE}")

    def check_safe_for_token(self) -> None:
        """Raises `ToolError` if there is a token, and something in `.git` could expose it.

        Commands may have left anything there, and git runs the programs that its config names.
        """
        if not self._token:
            return
        git_dir = self.folder / ".git"
        suspect = [
            each for each in (git_dir / "commondir", git_dir / "objects/info/alternates") if os.path.lexists(each)
        ]
        suspect += [git_dir] if git_dir.is_symlink() or not git_dir.is_dir() else _links(git_dir)
        found = [each.relative_to(self.folder).as_posix() for each in suspect] or [
            f"the setting {key}"
            for key in self.names("config", "--file=.git/config", "--no-includes", "--name-only", "--list", "-z")
            if not HARMLESS_SETTING.fullmatch(key)
        ]
        if found:
            raise ToolError(
                f"Not run: the repository has {found[0]}, which could expose the git token. Remove it, or clone afresh."
            )

    def _advice(self, output: str) -> str:
        """Returns advice about the token if git's output shows that authentication failed."""
        if not re.search("could not read Username|Authentication failed|error: 40[13]", output):
            return ""
        if self._token:
            return "\nThe host did not accept the owner's token for this."
        return (
            "\nIt needs a token. The owner can store one for this host with /secret, under a name that starts with GIT."
        )


def default_folder(files: WorkspaceFiles) -> Path:
    """Returns the workspace's repository if it has just one, and otherwise the workspace's root."""
    if os.path.lexists(files.root / ".git"):
        return files.root
    found = [each for each in files.root.iterdir() if not each.is_symlink() and os.path.lexists(each / ".git")]
    return files.folder(files.name(found[0])) if len(found) == 1 else files.root


def _links(folder: Path) -> list[Path]:
    """Returns the symbolic links below a `.git` folder, except hooks."""
    every = (Path(parent, name) for parent, folders, names in os.walk(folder) for name in folders + names)
    return [each for each in every if each.is_symlink() and each.parent != folder / "hooks"]
