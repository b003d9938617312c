"""Turns a task's `tools` and `hosts` into rules."""

from fnmatch import fnmatchcase

from dormouse.identity import Caller
from dormouse.messaging.entry import Job
from dormouse.policy.rules import Rule
from dormouse_agent import catalogue


def granted(job: Job, caller: Caller) -> tuple[Rule, ...]:
    """Returns the rules for what was approved for every run of a task.

    A tool that goes to addresses is allowed for the listed hosts alone.
    """
    rules = []
    names = (*job.tools, "web_fetch") if job.hosts else job.tools
    for name in names:
        specs = [spec for spec in catalogue.load().values() if fnmatchcase(spec.name, name)]
        has_hosts = any(subject.kind in ("url", "page") for spec in specs for subject in spec.subjects)
        patterns = job.hosts if has_hosts else (None,)
        rules += [Rule(level="allow", tool=name, pattern=each, who=(caller.user_id,)) for each in patterns]
        prefixed = ((spec.name, subject.prefix) for spec in specs for subject in spec.subjects if subject.prefix)
        rules += [
            Rule(level="allow", tool=tool, pattern=f"{prefix}*", who=(caller.user_id,)) for tool, prefix in prefixed
        ]
    return tuple(rules)
