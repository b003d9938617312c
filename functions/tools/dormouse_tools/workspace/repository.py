"""Running git in a repository: with no hooks, and with a token only if nothing in it could take that elsewhere."""

import os
import re
from pathlib import Path

from dormouse.sdk import ToolError
from dormouse.tools.handover import GitToken
from dormouse_tools.workspace import secret_scan
from dormouse_tools.workspace.disk.paths import Files
from dormouse_tools.workspace.shell.session import OUTPUT_BYTES, Done, Session, git_settings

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
HARMLESS = re.compile(
    r"core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol"
    r"|hookspath)|user\.(name|email)|remote\.[\w-]+\.(url|fetch)|branch\..+\.(remote|merge)|submodule\..+\.(url|active)"
    r"|extensions\.(objectformat|refstorage)|pull\.(rebase|ff)|push\.(default|autosetupremote)|init\.defaultbranch"
)
# git asks a helper only after a host has refused it, and asks the one of that host: so not after a redirect elsewhere.
HELPER = """!f() { test "$1" = get && printf 'username=%s\\npassword=%s\\n' "$TOKEN_USER" "$TOKEN"; }; f"""


class Repository:
    def __init__(self, files: Files, folder: Path, shell: Session, token: GitToken | None) -> None:
        self.folder, self._files, self._shell, self._token = folder, files, shell, token
        self._environment = git_settings(SETTINGS) | {"GIT_ALLOW_PROTOCOL": "https", "PATH": shell.trusted_path}
        if token:
            user, _, password = token.value.rpartition(":")
            self._environment |= git_settings(SETTINGS | {f"credential.{token.origin}.helper": HELPER})
            self._environment |= {"TOKEN_USER": user or "x-access-token", "TOKEN": password}
            self._environment |= {"HOME": os.devnull, "GIT_CONFIG_GLOBAL": os.devnull}

    def attempt(self, *arguments: str, most: int = OUTPUT_BYTES) -> Done:
        here = () if arguments[0] == "clone" else ("--git-dir=.git", "--work-tree=.")
        is_slow = arguments[0] in ("clone", "fetch", "push")
        command = ["git", *here, *arguments]
        done = self._shell.run(command, self.folder, most=most, environment=self._environment, is_shown=is_slow)
        if done.ending == "timed out":
            raise ToolError(f"git did not finish within {self._shell.seconds} s. It said:\n{done.text}")
        return done

    def run(self, *arguments: str, most: int = OUTPUT_BYTES) -> str:
        if not (done := self.attempt(*arguments, most=most)).is_ok:
            raise ToolError(f"git failed:\n{done.text[-4000:]}{self._advice(done.text)}")
        return done.text

    def value(self, *arguments: str) -> str:
        """Empty if there is none."""
        return done.text if (done := self.attempt(*arguments)).is_ok else ""

    def names(self, *arguments: str) -> list[str]:
        """Of a command that is given `-z`."""
        done = self.attempt(*arguments, most=MAX_SCANNED_BYTES)
        if not done.is_ok or done.output.is_cut:
            raise ToolError(f"git failed:\n{done.text[-4000:]}")
        return [os.fsdecode(name) for name in done.output.data.split(b"\0")[:-1]]

    def is_denied(self, name: str) -> bool:
        return self._files.is_denied(self._files.name(self.folder / name))

    def check_for_secrets(self, verb: str, *arguments: str) -> None:
        """In the lines that a command's patch adds."""
        done = self.attempt(*arguments, "-U0", "--no-prefix", *PLAIN_DIFF, most=MAX_SCANNED_BYTES)
        if not done.is_ok or done.output.is_cut:
            cause = f"it adds over {MAX_SCANNED_BYTES // 10**6} MB of text" if done.is_ok else done.text[-2000:]
            raise ToolError(f"Not {verb}, since it could not be scanned for secrets: {cause}")
        for section in re.split(r"(?m)^diff --", done.output.data.decode(errors="replace")):
            heading, _, hunks = section.partition("\n@@")
            if any(secret_scan.find("\n".join(re.findall(r"(?m)^ ?\+(.*)", hunks)))):
                name = heading.rpartition("+++ ")[2].strip()
                raise ToolError(f"Not {verb}: {name} adds what looks like a secret key. {secret_scan.ADVICE}")

    def check_fit_for_token(self) -> None:
        """Commands may have left anything in it, and git runs the programs that its config names."""
        if not self._token:
            return
        own = self.folder / ".git"
        odd = [each for each in (own / "commondir", own / "objects/info/alternates") if os.path.lexists(each)]
        odd += [own] if own.is_symlink() or not own.is_dir() else _links(own)
        found = [each.relative_to(self.folder).as_posix() for each in odd] or [
            f"the setting {key}"
            for key in self.names("config", "--file=.git/config", "--no-includes", "--name-only", "--list", "-z")
            if not HARMLESS.fullmatch(key)
        ]
        if found:
            raise ToolError(
                f"Not run: the repository has {found[0]}, which could expose the git token. Remove it, or clone afresh."
            )

    def _advice(self, said: str) -> str:
        if not re.search("could not read Username|Authentication failed|error: 40[13]", said):
            return ""
        if self._token:
            return "\nThe host did not accept the owner's token for this."
        return (
            "\nIt needs a token. The owner can store one for this host with /secret, under a name that starts with GIT."
        )


def only_one(files: Files) -> Path:
    """The workspace's repository, if it has just one. Otherwise its root."""
    if os.path.lexists(files.root / ".git"):
        return files.root
    found = [each for each in files.root.iterdir() if not each.is_symlink() and os.path.lexists(each / ".git")]
    return files.folder(files.name(found[0])) if len(found) == 1 else files.root


def _links(folder: Path) -> list[Path]:
    every = (Path(parent, name) for parent, folders, names in os.walk(folder) for name in folders + names)
    return [each for each in every if each.is_symlink() and each.parent != folder / "hooks"]
