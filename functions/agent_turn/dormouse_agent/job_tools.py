"""Chooses the tools that a job is offered, and those that it starts with loaded.

A job has a prompt of its own, so this changes nothing in the prefix that chats share.
"""

import re

from dormouse.messaging.entry import Job
from dormouse_agent import tool_definitions
from dormouse_agent.catalogue import Catalogue

DELEGATING = ("agent_spawn", "agent_send", "agent_stop", "agents_list")
ALWAYS_REFUSED = {"reminder": DELEGATING, "event": (*DELEGATING, "reminder_cancel"), "agent": ("reminder_cancel",)}
"""The tools that would refuse every call of a kind of job, beside those that are for no job."""

FIRST = ("tool_search", "stay_silent", "web_search", "web_fetch", "memory_read", "reminder_cancel", "skill_read")
"""The everyday tools that never make room for a job's own."""
NOT_EVERYDAY = ("reminder_list",)
"""Chats have it loaded to find the id of a reminder to change. A task knows its own."""
MAX_LOADED_CHARS = 8200
"""What the system prompt leaves of 12,000 characters."""
MAX_MENTIONED = 20
NAME = re.compile(r"`([\w-]+)[`(]|([\w-]*_[\w-]+)")


def offered(job: Job, tools: Catalogue) -> Catalogue:
    """Returns the tools that the job was given and can use."""
    given = {name: spec for name, spec in tools.items() if job.offered is None or name in job.offered}
    return {name: spec for name, spec in given.items() if spec.for_jobs and name not in ALWAYS_REFUSED[job.origin]}


def mentioned(text: str, tools: Catalogue) -> tuple[str, ...]:
    """Returns the tools that a text names. A name that is also a word, such as "image", counts only in backticks."""
    names = dict.fromkeys(quoted or bare for quoted, bare in NAME.findall(text))
    return tuple(name for name in names if name in tools)[:MAX_MENTIONED]


def loaded(job: Job, tools: Catalogue) -> frozenset[str]:
    """Returns the tools that the job can call with no `tool_search`.

    Those that it lists by name always are. The others are added while there is room, its own before the everyday ones.
    A pattern's tools and a profile's are added together or not at all, since a part would be a guess.
    """
    listed = [[name for name, spec in tools.items() if spec.goes_by(pattern)] for pattern in job.tools]
    chosen = {name for name in FIRST if name in tools} | {names[0] for names in listed if len(names) == 1}
    groups = [
        *([name] for name in job.mentioned if name in tools),
        *listed,
        list(tools) if job.offered is not None else [],
        *([name] for name, spec in tools.items() if spec.everyday and name not in NOT_EVERYDAY),
    ]
    room = MAX_LOADED_CHARS - sum(tool_definitions.size(tools[name]) for name in chosen)
    for group in groups:
        if (needed := sum(tool_definitions.size(tools[name]) for name in set(group) - chosen)) <= room:
            chosen.update(group)
            room -= needed
    return frozenset(chosen)
