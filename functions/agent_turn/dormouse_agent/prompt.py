"""Builds the system prompt and the tool list."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dormouse.llm.choices import USUAL_EFFORT, Effort
from dormouse.tools.shipped_tools import SHIPPED_TOOLS
from dormouse_agent.catalogue import Catalogue
from dormouse_agent.tool_definitions import definition
from dormouse_agent.turn.markup import text_block
from dormouse_agent.turn.steps import Block, Feature

FEATURES: tuple[Feature, ...] = ("thinking", "deferral", "caching", "long caching", "effort")
"""What we ask of a model server until it says that it lacks one."""

IF_NEEDED = "If one is needed, say that the owner can turn it on with /tools."
LEAST_GROUPED = 2
LOADED_TOGETHER = "browser_"
"""How the names of the shipped tools begin that one job uses many of."""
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
    household: Collection[str] = ()
    """The names of the household, the owner's first, if this is the private chat of one of several."""
    loaded: Collection[str] | None = None
    """The tools that need no `tool_search`, if not the everyday ones."""

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that is sent. When it changes, a new stretch begins."""
        whole = [self.model, self.effort, self.system(FEATURES), self.tools(FEATURES)]
        return hashlib.sha256(json.dumps(whole).encode()).hexdigest()[:16]

    def system(self, features: Collection[Feature]) -> list[Block]:
        text = BASE
        if "forget" in self.catalogue:
            text += "\n- Asked to forget something, call forget."
        if "settings_set" in self.catalogue:
            text += "\n- Set a person's zone (trips too), language or name with settings_set."
        if deferred := self._deferred(features):
            text += f"\n- Load these with tool_search first: {_grouped(deferred)}"
        if self.groups_off:
            text += f"\n- These tool groups are off: {', '.join(self.groups_off)}. {IF_NEEDED}"
        if self.household:
            text += f"\n- The household, owner first: {', '.join(self.household)}. Each has a private chat with you."
            if "tell_person" in self.catalogue:
                text += " Tell or remind another with tell_person."
        if self.skills and "skill_read" in self.catalogue:
            text += f"\n\n# Skills\nBefore work that one covers, read it with skill_read.\n{self.skills}"
        if self.instructions.strip():
            text += f"\n\n# Your owner's instructions\n{self.instructions.strip()}"
        block = text_block(text)
        # Tools and system prompt stay cached for the next stretch, and for other conversations.
        return [{**block, "cache_control": {"type": "ephemeral"}} if "caching" in features else block]

    def tools(self, features: Collection[Feature]) -> list[Block]:
        deferred = set(self._deferred(features))
        return [
            definition(spec) | ({"defer_loading": True} if spec.name in deferred else {})
            for spec in self.catalogue.values()
        ]

    def _deferred(self, features: Collection[Feature]) -> list[str]:
        if "deferral" not in features or "tool_search" not in self.catalogue:
            return []
        if self.loaded is None:
            return [spec.name for spec in self.catalogue.values() if not spec.everyday]
        return [name for name in self.catalogue if name not in self.loaded]


def _grouped(names: list[str]) -> str:
    """Returns the names with each common beginning written once, as in `pdf_{fields,fill,pages}`."""
    endings: dict[str, list[str]] = {}
    for name in dict.fromkeys(f"{LOADED_TOGETHER}*" if _is_loaded_together(each) else each for each in names):
        head, mark, ending = name.rpartition("__") if "__" in name else name.partition("_")
        endings.setdefault(head + mark, []).append(ending)
    return " ".join(
        f"{start}{{{','.join(ends)}}}" if len(ends) >= LEAST_GROUPED else " ".join(start + end for end in ends)
        for start, ends in endings.items()
    )


def _is_loaded_together(name: str) -> bool:
    return name.startswith(LOADED_TOGETHER) and name in SHIPPED_TOOLS
