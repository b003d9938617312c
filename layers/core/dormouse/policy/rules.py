"""The owner's permission rules, and each chat's modes. These are stored formats."""

import hashlib
from collections.abc import Iterable
from typing import Literal

from dormouse.identity import Caller, Record, Role
from dormouse.tools.spec import ToolSpec
from dormouse.tools.tool_names import covers

PERMISSIONS = "permissions"
MAX_RULES = 500
DAY = 86_400
LONGEST_WAIT = 30 * DAY

Level = Literal["allow", "require_approval", "deny"]


class Rule(Record):
    """A rule that allows, denies or requires approval for the calls that it matches."""

    level: Level
    tool: str | None = None
    """A tool's name, or a pattern of names. Without it the rule is for the tools that run commands."""
    pattern: str | None = None
    who: Literal["owner", "members", "everyone"] | tuple[int, ...] | None = None
    """The callers that it applies to. Without it, a rule that allows is for the owner and any other is for everyone."""
    approvers: tuple[int, ...] = ()
    description: str = ""

    def is_about(self, spec: ToolSpec, caller: Caller) -> bool:
        """Returns whether the rule applies to this tool and caller, whatever its pattern."""
        runs_commands = spec.group == "bash" or any(subject.kind == "command" for subject in spec.subjects)
        is_named_by = spec.goes_by if self.level == "allow" else spec.is_restricted_by
        if not (is_named_by(self.tool) if self.tool else runs_commands):
            return False
        who = self.who or ("owner" if self.level == "allow" else "everyone")
        if isinstance(who, tuple):
            return caller.user_id in who
        return who == "everyone" or (who == "owner") == (caller.role is Role.OWNER)

    @property
    def id(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:8]

    @property
    def reach(self) -> str:
        """What the rule covers, in words."""
        what = (
            f"{self.tool or 'commands'} with {self.pattern}"
            if self.pattern
            else f"any use of {self.tool or 'a command'}"
        )
        who = f"user {', '.join(map(str, self.who))}" if isinstance(self.who, tuple) else self.who
        return f"{what} (for {who})" if who else what


class Permissions(Record):
    """The document that holds the owner's rules and their defaults."""

    enabled: bool = True
    """Whether the rules and the default level apply. False leaves only what is built in."""
    default_level: Level = "allow"
    approval_seconds: int = DAY
    rules: tuple[Rule, ...] = ()
    denied_paths: tuple[str, ...] = ()
    """The patterns of the paths that are denied to all of the workspace's tools."""

    @property
    def guards_paths(self) -> bool:
        """Whether a denied path or a rule restricts reading files.

        A command that only reads could then read too much.
        """
        guarding = (rule for rule in self.rules if rule.level != "allow" and rule.who in (None, "everyone", "owner"))
        return bool(self.denied_paths) or any(covers(rule.tool or "", "read_file") for rule in guarding)

    def with_rules(self, more: Iterable[Rule]) -> "Permissions":
        return self.model_copy(update={"rules": tuple(dict.fromkeys((*self.rules, *more)))})


class Modes(Record):
    """The switches of one chat: /yolo, /dryrun and /allowlist."""

    yolo_until: float = 0
    dry_run: bool = False
    allowlist: bool = True


def modes_id(scope: int) -> str:
    """Returns the id of a chat's `Modes` document."""
    return f"modes:{scope}"
