"""What a check is allowed: a read-only tool, called as the task's own run would call it."""

import json

from dormouse.identity import Caller
from dormouse.messaging.entry import Job
from dormouse.policy import links
from dormouse.reminders.checks import Check
from dormouse.tools.spec import Effect, ToolSpec
from dormouse_agent.policy.decision import Decision, PolicyContext
from dormouse_agent.policy.task_grants import granted


def why_unfit(check: Check, spec: ToolSpec | None) -> str | None:
    """Returns why this call cannot be a check, whoever asks, or None."""
    from dormouse_agent.checks import arguments

    if spec is None:
        return f"there is no tool {check.tool}."
    if not spec.function:
        return f"{spec.name} works only within a turn."
    if spec.effect is not Effect.READ_ONLY:
        return f"{spec.name} is not read-only. For a page, a feed or JSON, use web_fetch."
    wrong = arguments.problem(spec, check.arguments)
    return f"the arguments do not fit {spec.name}. {wrong}" if wrong else None


def why_refused(decision: Decision) -> str | None:
    """Returns why a check may not run after this decision of the policy, or None."""
    if decision.verdict == "allow":
        return None
    if decision.verdict == "deny":
        return decision.reason
    return f"a check cannot wait for approval, and {decision.reason} List it in the task's tools or hosts."


def named_links(check: Check, text: str) -> list[str]:
    """Returns the links in a task's text and check. Both were approved, or written with no outside content in view."""
    given = [each for each in check.arguments.values() if isinstance(each, str) and "://" in each]
    return [*given, *links.find(f"{text} {json.dumps(check.arguments, ensure_ascii=False)}")]


def policy_context(check: Check, text: str, job: Job, caller: Caller) -> PolicyContext:
    named = named_links(check, text)
    sites = {links.site_of(host) for url in named if (host := links.host_of(url))}
    return PolicyContext(links.digests(named), sites, granted(job, caller))
