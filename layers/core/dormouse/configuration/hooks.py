"""The owner's hooks: the config table's copy of `hooks.json`, and the requests that the hooks function takes."""

from typing import Any, Literal

from pydantic import Field

from dormouse.identity import Record

HOOKS = "hooks"
"""The document's id, the function's role, and the folder of scripts in the home folder and the bucket."""
OWN_FILE = f"{HOOKS}/"
TIMEOUT_MS = 5000
MEMORY_MB = 64

Event = Literal[
    "agent_start", "agent_end", "llm_request", "llm_response", "tool_call_start", "tool_call", "turn_complete", "error"
]


class Hook(Record):
    """One command or WebAssembly module to run on an event, with its limits."""

    command: str | None = None
    wasm: str | None = None
    args: tuple[str, ...] = ()
    timeout_ms: int = TIMEOUT_MS
    memory_mb: int = MEMORY_MB

    @property
    def name(self) -> str:
        return self.command or self.wasm or ""


class Hooks(Record):
    """The document that holds the owner's hooks, by event."""

    by_event: dict[Event, tuple[Hook, ...]] = Field(default_factory=dict)
    files: str | None = None
    """The digest of the `hooks/` folder, if it holds anything."""


def key_of(digest: str) -> str:
    """Returns the bucket key of the zipped `hooks/` folder with this digest."""
    return f"{HOOKS}/{digest}.zip"


class EventBatch(Record):
    """A request to the hooks function to run the hooks of these events."""

    v: Literal[1] = 1
    hooks: Hooks
    files_url: str | None = None
    events: tuple[dict[str, Any], ...]


class CommandCheck(Record):
    """A request to the hooks function, which answers with those of the commands that it lacks."""

    v: Literal[1] = 1
    commands: tuple[str, ...]
