"""Reads the skill that a job names, so that the model need not spend a call on asking for it."""

import re
from collections.abc import Sequence

from dormouse.library import SkillSummary, documents, skill_notes, skills
from dormouse.messaging.entry import Job
from dormouse_agent.turn.markup import escape, tag, text_block
from dormouse_agent.turn.steps import Block

MAX_BYTES = 60_000  # As much as skill_read shows at once.
NOTE = "Already read for you"


def name_in(job: Job, text: str, available: Sequence[SkillSummary]) -> str | None:
    """Returns the skill that the job's schedule starts, or else one that its text speaks of as a skill."""
    if job.skill:
        return job.skill if any(each.name == job.skill for each in available) else None
    words = set(re.findall(r"[\w-]+", text.lower()))
    named = (each.name for each in available if each.name in words and not each.invoked)
    return next(named, None) if "skill" in words else None


def read(name: str, *, has_shell: bool) -> Block | None:
    """Returns the block that shows a skill's text, or None if it is gone or too long."""
    skill = skills.read(name) or skills.as_shipped(name)
    if skill is None or len(skill.source) > MAX_BYTES:
        return None
    text = documents.plain(documents.decode(skill.source)[0])
    note = ". ".join(filter(None, (NOTE, skill_notes.of(name, text, skill.paths, has_shell=has_shell))))
    return text_block(tag("skill_text", escape(text), name=name, note=note, other_files=", ".join(skill.paths) or None))
