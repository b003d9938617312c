"""`permissions.json`: the rules that allow, deny or ask about calls, in Synbot's format."""

import fnmatch
import re
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from dormouse.policy.rules import DAY, LONGEST_WAIT, MAX_RULES, PERMISSIONS, Level, Permissions, Rule
from dormouse.storage import config_table
from dormouse.tools.shipped_tools import SHIPPED_TOOLS
from dormouse.tools.tool_names import FOREIGN, MCP, NARROWER, covers
from dormouse_agent import catalogue
from dormouse_cli.home import plugins, validation
from dormouse_cli.home.document import DocumentPart
from dormouse_cli.home.folder import Folder, HomeError

# With a stray space, a rule that denies would deny nothing.
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Users = Annotated[list[Annotated[validation.Whole, Field(gt=0, lt=2**53)]], Field(max_length=50)]


class RuleFile(validation.FileModel):
    """One rule in `permissions.json`."""

    level: Level
    tool: Text | None = None
    pattern: Text | None = None
    who: Literal["owner", "members", "everyone"] | Annotated[Users, Field(min_length=1)] | None = None
    approvers: Users = Field(default_factory=list)
    description: str = Field(default="", max_length=200)


class PermissionsFile(validation.FileModel):
    """The contents of `permissions.json`."""

    enabled: bool = True
    defaultLevel: Level = "allow"
    approvalTimeoutSecs: int = Field(default=DAY, ge=60, le=LONGEST_WAIT)
    rules: list[RuleFile] = Field(default_factory=list, max_length=MAX_RULES)
    deniedPaths: list[Text] = Field(default_factory=list, max_length=100)


class PermissionsPart(DocumentPart[Permissions]):
    """Syncs `permissions.json` with the stored rules."""

    file, id, kind = "permissions.json", PERMISSIONS, Permissions

    def parse(self, given: Any, folder: Folder) -> Permissions:
        file = validation.parse(PermissionsFile, self.file, given)
        for index, given_rule in enumerate(file.rules):
            if given_rule.level == "allow" and given_rule.tool in NARROWER:
                raise HomeError(
                    f"{self.file}: rules[{index}].tool: {given_rule.tool} stands for "
                    f"{', '.join(FOREIGN[given_rule.tool])}, which can do more. Use our name, and a pattern."
                )
        rules = [
            Rule.model_validate(rule.model_dump() | {"tool": name})
            for index, rule in enumerate(file.rules)
            for name in self._tools(rule.tool, f"rules[{index}].tool", folder)
        ]
        for rule in rules:
            # One that is stored may be for an owner's tool, which has the name of one of ours and other subjects.
            if not _can_match(rule) and rule not in config_table.read(Permissions, PERMISSIONS).rules:
                raise HomeError(
                    f'{self.file}: {rule.tool} has nothing that "{rule.pattern}" could match. Leave the pattern out.'
                )
        fields = {"default_level": file.defaultLevel, "approval_seconds": file.approvalTimeoutSecs}
        whole = {"enabled": file.enabled, "denied_paths": file.deniedPaths, **fields}
        return Permissions.model_validate(whole).with_rules(rules)

    def dump(self, document: Permissions) -> dict[str, Any]:
        return {
            "enabled": document.enabled,
            "defaultLevel": document.default_level,
            "approvalTimeoutSecs": document.approval_seconds,
            "rules": [rule.model_dump(mode="json", exclude_defaults=True) for rule in document.rules],
        } | ({"deniedPaths": list(document.denied_paths)} if document.denied_paths else {})

    def _tools(self, name: str | None, place: str, folder: Folder) -> list[str | None]:
        """Returns the tools that a rule's name stands for, and refuses an unknown one.

        A misspelt name in a rule that denies would deny nothing.
        """
        if (
            name is None
            or name in self._known
            or ("*" in name and fnmatch.filter({*SHIPPED_TOOLS, *catalogue.load()}, name))
        ):
            return [name]
        return list(plugins.resolve(self.file, place, name, plugins.server_names(folder)))

    @cached_property
    def _known(self) -> set[str | None]:
        """The tools that the stored rules name, which are always accepted.

        A rule may outlive its MCP server, and `push` must accept what `pull` wrote.
        """
        return {rule.tool for rule in config_table.read(Permissions, PERMISSIONS).rules}


def _can_match(rule: Rule) -> bool:
    """Returns whether a rule's pattern could match a call of its tool.

    A rule that denies, with a pattern that is never consulted, would deny nothing.
    """
    if rule.tool is None or rule.pattern in (None, "*"):
        return True
    specs = [spec for spec in catalogue.load().values() if spec.goes_by(rule.tool)]
    if not specs:
        return not covers(MCP, rule.tool) and rule.tool != MCP
    is_chat_id = bool(re.fullmatch(r"[-\d*?]+", rule.pattern or ""))
    return any(is_chat_id or subject.kind not in ("chat", "memory") for spec in specs for subject in spec.subjects)
