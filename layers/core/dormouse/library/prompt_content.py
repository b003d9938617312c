"""Reads what the prompt needs from the library on every turn: the instructions and the list of skills."""

import functools
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from dormouse.accounts.record import Accounts
from dormouse.identity import Record
from dormouse.library import documents, instructions
from dormouse.text import shorten

SKILL_FILE = "SKILL.md"
SKILL_KEY = "skill:"
MANUAL = "manual"
"""The shipped skill that `dormouse gen` makes from the docs."""
SHIPPED = Path(__file__).with_name("shipped")
SKILL_TAG = re.compile(r"""<skill\s+name\s*=\s*["'“”‘’]?([\w-]{1,64})["'“”‘’]?\s*/?>""", re.IGNORECASE)
INDEX_CHARS = 2000
SHORT_DESCRIPTION = 120
FEW_SKILLS = 3
FEW_LINE_CHARS = 72
"""The length of a line where only a few skills are listed. The whole prompt then stays within its budget."""

_instructions_by_digest: dict[str, str] = {}


class SkillSummary(Record):
    """A skill's name, description and flags, without its text."""

    name: str
    description: str
    invoked: bool = False
    """Whether the skill runs only from a real schedule."""
    needs_conversation: bool = False
    """Whether its schedule calls no model on a day with no conversation."""
    needs_account: tuple[str, ...] = ()
    """The kinds of account, one of which a person must have for the skill to be in their prompt."""
    only_by_name: bool = False
    """Whether it is for a person to ask for, and so is neither in the prompt nor suggested."""
    formats_tasks: bool = False
    """Whether it teaches hamroh's format of reminders, which here is only for tasks."""

    @property
    def line(self) -> str:
        """The skill's line in a list of skills."""
        note = " (runs only from a schedule)" if self.invoked else ""
        note += " (only for tasks, never for plain reminders)" if self.formats_tasks else ""
        return f"- {self.name}{note}: {self.description}"


@dataclass(frozen=True)
class PromptContent:
    """The owner's instructions and the summaries of the skills, as the prompt holds them."""

    instructions: str = ""
    skills: tuple[SkillSummary, ...] = ()
    """The skills, in order of name."""

    def without(self, disabled: Collection[str]) -> "PromptContent":
        return replace(self, skills=tuple(skill for skill in self.skills if skill.name not in disabled))

    def usable_with(self, accounts: Accounts) -> "PromptContent":
        kinds = {account.kind for account in accounts.all}
        return self.without(
            [each.name for each in self.skills if each.needs_account and kinds.isdisjoint(each.needs_account)]
        )

    def skill(self, name: str) -> SkillSummary | None:
        return next((skill for skill in self.skills if skill.name == name), None)

    @functools.cached_property
    def lines(self) -> dict[str, str]:
        """The prompt's line for each skill that it lists: all if they fit, whole or shortened, or else a few."""
        offered = [each for each in self.skills if not each.only_by_name]
        whole = {each.name: each.line for each in offered}
        short = {
            each.name: shorten(each.line, len(each.line) - len(each.description) + SHORT_DESCRIPTION)
            for each in offered
        }
        for lines in (whole, short):
            if len("\n".join(lines.values())) <= INDEX_CHARS:
                return lines
        own = [each for each in offered if each.name not in shipped() and not (each.invoked or each.formats_tasks)]
        few = [*(each for each in offered if each.name == MANUAL), *own[:FEW_SKILLS]]
        return {each.name: shorten(each.line, FEW_LINE_CHARS) for each in few}

    @property
    def unlisted(self) -> list[SkillSummary]:
        """The skills that the prompt has no room for, and that may be suggested for a message."""
        return [each for each in self.skills if not (each.name in self.lines or each.only_by_name or each.invoked)]

    @property
    def index(self) -> str:
        """The prompt's list of skills, one to a line."""
        more = [f"- {len(self.unlisted)} more: give skill_read English words as name to search them."]
        return "\n".join([*self.lines.values(), *(more if self.unlisted else ())])


def for_prompt(disabled: Collection[str] = (), *, with_instructions: bool = True) -> PromptContent:
    """Returns the instructions and the skills that are on.

    It takes one query, and one read more when the instructions have changed.
    """
    skills, text = dict(shipped()), ""
    for item in documents.listed():
        if item["key"].startswith(SKILL_KEY):
            summary = SkillSummary.model_validate_json(item["about"])
            skills[summary.name] = summary
        elif item["key"] == instructions.KEY and with_instructions:
            text = _instructions(item["about"])
    return PromptContent(text, tuple(skills[name] for name in sorted(skills))).without(disabled)


def invoked_by(task: str) -> str | None:
    """Returns the skill that a task's text names, as in `<skill name="self-reflection">run</skill>`, or None."""
    found = SKILL_TAG.search(task)
    return found[1].lower() if found else None


@functools.cache
def shipped() -> dict[str, SkillSummary]:
    """Returns the summaries of the skills that ship with Dormouse, by name.

    The agent has no YAML parser, so these skills keep each field on one plain line.
    """
    summaries = {}
    for file in SHIPPED.glob(f"*/{SKILL_FILE}"):
        front = file.read_text(encoding="utf-8").split("---\n")[1]
        fields = dict(re.findall(r'^ *([\w-]+): "?(.+?)"?$', front, re.MULTILINE))
        summaries[fields["name"]] = SkillSummary(
            name=fields["name"],
            description=fields["description"],
            invoked=fields.get("invocation") == "schedule",
            needs_conversation=fields.get("needs-conversation") == "true",
            needs_account=tuple(fields.get("needs-account", "").split()),
        )
    return summaries


def _instructions(digest: str) -> str:
    if (text := _instructions_by_digest.get(digest)) is None:
        item = documents.current(instructions.KEY)
        text = instructions.text_of(item).strip()
        _instructions_by_digest.clear()
        if item:
            _instructions_by_digest[item["about"]] = text
    return text
