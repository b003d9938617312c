"""Builds the system prompt and the tool list."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dormouse.llm.choices import USUAL_EFFORT, Effort
from dormouse_agent.catalogue import Catalogue
from dormouse_agent.turn.markup import text_block
from dormouse_agent.turn.steps import Block, Feature

FEATURES: tuple[Feature, ...] = ("thinking", "deferral", "caching", "long caching", "effort")
"""What we ask of a model server until it says that it lacks one."""

IF_NEEDED = "If a request needs one, say so: the owner can turn it on with /tools."
BASE = Path(__file__).with_name("system_prompt.md").read_text(encoding="utf-8").strip()


@dataclass
class Prompt:
    """The model, system prompt and tools with which a new stretch would begin."""

    model: str
    catalogue: Catalogue
    """The tools that are on."""
    groups_off: Collection[str] = ()
    skills: str = ""
    """The index of skills, with a line on each."""
    instructions: str = ""
    effort: Effort = USUAL_EFFORT

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that is sent. When it changes, a new stretch begins."""
        whole = [self.model, self.effort, self.system(FEATURES), self.tools(FEATURES)]
        return hashlib.sha256(json.dumps(whole).encode()).hexdigest()[:16]

    def system(self, features: Collection[Feature]) -> list[Block]:
        text = BASE
        if deferred := [tool["name"] for tool in self.tools(features) if tool.get("defer_loading")]:
            text += f"\n- More tools exist. Load them with `tool_search` before you call them: {', '.join(deferred)}."
        if self.groups_off:
            text += f"\n- These groups of tools are off: {', '.join(self.groups_off)}. {IF_NEEDED}"
        if self.skills and "skill_read" in self.catalogue:
            text += f"\n\n# Skills\nBefore work that one of these covers, read it with `skill_read`.\n{self.skills}"
        if self.instructions.strip():
            text += f"\n\n# Your owner's instructions\n{self.instructions.strip()}"
        block = text_block(text)
        # Tools and system prompt stay cached for the next stretch, and for other conversations.
        return [{**block, "cache_control": {"type": "ephemeral"}} if "caching" in features else block]

    def tools(self, features: Collection[Feature]) -> list[Block]:
        defers = "deferral" in features and "tool_search" in self.catalogue
        return [
            {"name": spec.name, "description": spec.description, "input_schema": spec.input_schema}
            | ({"defer_loading": True} if defers and not spec.everyday else {})
            for spec in self.catalogue.values()
        ]
