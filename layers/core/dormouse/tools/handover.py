"""The handover: what the agent gives a tool in place of grants.

It is access to just what one call needs, for as long as the call lasts.
"""

import re
from typing import Literal

from pydantic import Field

from dormouse import log
from dormouse.identity import Record
from dormouse.network.rules import NetworkRules

WorkspaceNeed = Literal["disk", "live", "import", "export", "git token"]
ChromiumNeed = Literal["browser", "canvas", "upload", "new files"]
DocumentNeed = Literal["files", "query", "made files", "sent picture"]
Need = Literal[
    WorkspaceNeed,
    ChromiumNeed,
    DocumentNeed,
    "file",
    "converted text",
    "web",
    "named secrets",
    "server secrets",
    "cheap model",
]

WORKSPACE = "/tmp/workspace"
"""The path at which commands see the disk."""
SKILL_FOLDERS = ".skills/"
"""The folder of the disk that a skill's files are copied to, when a command names them."""
SEEN = "workspace:"
"""The prefix of a file's key in `seen`."""
RENDERS = "renders/"
"""The prefix of a new file's path."""
SECRET_REFERENCE = re.compile(r"\$(\$?)\{([A-Z_][A-Z0-9_]{0,63})\}")
"""Matches `${NAME}` in a call's arguments. With a second `$` it is only text."""


class DiskArchive(Record):
    """One archive of a disk. The first holds everything, and each later one what changed."""

    name: str
    size: int


class DiskAccess(Record):
    """Access to a stored workspace disk: its archives, and the URLs to read them and to add one."""

    parts: tuple[DiskArchive, ...]
    urls: tuple[str, ...] = Field(repr=False)
    next_name: str
    next_url: str | None = Field(repr=False)
    """The URL at which one new part can be put, once. A call that only reads gets none."""


class DiskChange(Record):
    """A tool's report that it has uploaded a new part of the disk.

    The part counts only once the agent has added it to the list.
    """

    keeps: int = Field(ge=0)
    """How many of the old parts come before it."""
    size: int = Field(gt=0)


class LiveOutput(Record):
    """The URLs through which a running call shows its output and learns that it is to stop."""

    output_url: str = Field(repr=False)
    """The URL that takes the latest output."""
    stop_url: str = Field(repr=False)
    """The URL of an object that exists once the call is to stop."""


class ChatFile(Record):
    """Access to one of the chat's files."""

    path: str
    url: str = Field(repr=False)


class GitToken(Record):
    """A token for one git host."""

    origin: str
    """The `https://host` that it is for."""
    value: str = Field(repr=False)


class ObjectAccess(Record):
    """Access to one object in the bucket, to read and to replace it."""

    get_url: str = Field(repr=False)
    put_url: str = Field(repr=False)
    link: str = ""
    """The address at which people can see it."""


class NewFile(Record):
    """A file that a tool made, for the agent to store among the chat's files."""

    path: str = Field(pattern=rf"^{RENDERS}[^/.][^/]{{0,199}}$")
    data: str = Field(repr=False)
    """The content, as base64."""


class MadeFile(Record):
    """A file that a tool made. The agent stores it in the chat, under this name in a folder of its choice."""

    name: str = Field(pattern=r"^[^/.][^/]{0,199}$")
    data: str = Field(repr=False)
    """The content, as base64."""


class Secrets(Record):
    """The secrets that one call may use."""

    target: str
    """The host that they may be sent to, or the version of the MCP server that they belong to."""
    values: dict[str, str] = Field(default_factory=dict, repr=False)
    plain: tuple[str, ...] = ()
    """The names of those that need no hiding, such as a user's name."""
    refusals: dict[str, str] = Field(default_factory=dict)
    """Why there is no value here, for each name that has none."""

    def conceal(self) -> None:
        """Keeps the values out of this function's logs and results from then on."""
        for name in self.values.keys() - set(self.plain):
            log.conceal(self.values[name])


class SecretsRequest(Record):
    """The agent's request to the vault function: these names for this host, or else this MCP server's variables."""

    v: Literal[1] = 1
    host: str = ""
    names: tuple[str, ...] = ()
    server: str | None = None


class Handover(Record):
    """Everything that the agent hands over with one call. Only what the tool's `needs` name is set."""

    disk: DiskAccess | None = None
    live: LiveOutput | None = None
    chat_file: ChatFile | None = None
    chat_files: tuple[ChatFile, ...] = ()
    skills: tuple[ChatFile, ...] = ()
    """The zipped files of the skills that a command names. Each `path` is a skill's name."""
    rows_url: str = Field(default="", repr=False)
    """Where a query puts its rows, or where the tool that they are for gets them."""
    converted_text: ObjectAccess | None = None
    git_token: GitToken | None = None
    document: ObjectAccess | None = None
    web: NetworkRules | None = None
    secrets: Secrets | None = None


class Sandbox(Record):
    """The settings with which a function starts commands.

    On Lambda the function is the sandbox, and the defaults apply.
    """

    launcher: tuple[str, ...] = ()
    """The program that starts a command in the sandbox, given a folder and the command.

    It shows the function's `workspace` and `programs` folders below /tmp.
    """
    refusal: str = ""
    """Why no command may run."""
    path: str = "/usr/local/bin:/usr/bin:/bin"
    environment: dict[str, str] = Field(default_factory=dict)
