"""What the agent hands a tool in place of grants: access to just what one call needs, for as long as it lasts."""

import re
from typing import Literal

from pydantic import Field

from dormouse import log
from dormouse.identity import Record
from dormouse.network.rules import NetworkRules

WorkspaceNeed = Literal["disk", "live", "import", "export", "git token"]
ChromiumNeed = Literal["browser", "canvas", "upload", "new files"]
Need = Literal[WorkspaceNeed, ChromiumNeed, "file", "web", "named secrets", "server secrets", "cheap model"]

WORKSPACE = "/tmp/workspace"
"""Where commands see the disk."""
SEEN = "workspace:"
"""What a file's key in `seen` starts with."""
RENDERS = "renders/"
"""What the path of a new file starts with."""
SECRET_REFERENCE = re.compile(r"\$(\$?)\{([A-Z_][A-Z0-9_]{0,63})\}")
"""`${NAME}` in a call's arguments. With a second `$` it is only text."""


class DiskArchive(Record):
    """One archive of a disk. The first holds everything, and each later one what changed."""

    name: str
    size: int


class DiskAccess(Record):
    """A disk as it is stored."""

    parts: tuple[DiskArchive, ...]
    urls: tuple[str, ...] = Field(repr=False)
    next_name: str
    next_url: str | None = Field(repr=False)
    """Where one new part can be put, once. A call that only reads gets none."""


class DiskChange(Record):
    """The function has put the new part. It counts only once the agent has added it to the list."""

    keeps: int = Field(ge=0)
    """How many of the old parts come before it."""
    size: int = Field(gt=0)


class LiveOutput(Record):
    output_url: str = Field(repr=False)
    """Takes the latest output."""
    stop_url: str = Field(repr=False)
    """Exists once the call is to stop."""


class ChatFile(Record):
    path: str
    url: str = Field(repr=False)


class GitToken(Record):
    origin: str
    """The `https://host` that it is for."""
    value: str = Field(repr=False)


class ObjectAccess(Record):
    """One object, to read and to replace."""

    get_url: str = Field(repr=False)
    put_url: str = Field(repr=False)
    link: str = ""
    """Where people can see it."""


class NewFile(Record):
    path: str = Field(pattern=rf"^{RENDERS}[^/.][^/]{{0,199}}$")
    data: str = Field(repr=False)
    """Base64."""


class Secrets(Record):
    """The secrets that one call may use."""

    target: str
    """The host that they may be sent to, or the version of the MCP server that they belong to."""
    values: dict[str, str] = Field(default_factory=dict, repr=False)
    plain: tuple[str, ...] = ()
    """The names of those that need no hiding, such as a user's name."""
    refusals: dict[str, str] = Field(default_factory=dict)
    """A sentence for each name that has no value here."""

    def conceal(self) -> None:
        """Keep the values out of this function's logs and results from now on."""
        for name in self.values.keys() - set(self.plain):
            log.conceal(self.values[name])


class SecretsRequest(Record):
    """What the agent asks of the vault function: these names for this host, or else this MCP server's variables."""

    v: Literal[1] = 1
    host: str = ""
    names: tuple[str, ...] = ()
    server: str | None = None


class Handover(Record):
    disk: DiskAccess | None = None
    live: LiveOutput | None = None
    chat_file: ChatFile | None = None
    git_token: GitToken | None = None
    document: ObjectAccess | None = None
    web: NetworkRules | None = None
    secrets: Secrets | None = None


class Sandbox(Record):
    """How a function starts commands. On Lambda the function is the sandbox, and the defaults apply."""

    launcher: tuple[str, ...] = ()
    """It takes a folder and a command. It shows the function's `workspace` and `programs` folders below /tmp."""
    refusal: str = ""
    """Why no command may run."""
    path: str = "/usr/local/bin:/usr/bin:/bin"
    environment: dict[str, str] = Field(default_factory=dict)
