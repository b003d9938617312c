"""The policy: one function that every call passes, whoever makes it."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from dormouse.identity import Role
from dormouse.policy import links
from dormouse.policy.rules import Permissions, Rule
from dormouse.policy.targets import Target, targets_of
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import CallContext
from dormouse_agent.policy import workspace

MARKED = "this conversation holds text from outside"


@dataclass(frozen=True)
class PolicyContext:
    """What the conversation has established."""

    links: Container[str] = ()
    """Digests of the URLs that people and results have shown."""
    sites: Container[str] = ()
    """Those that people named."""
    granted: Sequence[Rule] = ()
    """Allowed for this task."""
    is_approved: bool = False
    is_yolo: bool = False
    is_dry_run: bool = False
    has_allowlist: bool = True


@dataclass(frozen=True)
class Decision:
    verdict: Literal["allow", "ask", "deny", "dry run"]
    reason: str
    grants: tuple[Rule, ...] = ()
    """The narrowest rules that would allow this call. Empty if none could."""
    may_stand: bool = False
    """Whether those would hold as standing rules too: they do not against a rule that asks."""
    approvers: tuple[int, ...] = ()
    denied: tuple[str, ...] = ()
    """The patterns that the tool must keep clear of."""
    task_grants: tuple[Rule, ...] = ()
    """What "Allow for this task" gives. It is `grants`, except in the workspace."""


def decide(
    spec: ToolSpec,
    arguments: Mapping[str, Any],
    context: CallContext,
    standing: PolicyContext,
    permissions: Permissions,
) -> Decision:
    decision = _weigh(spec, arguments, context, standing, permissions)
    only_reads = spec.effect is Effect.READ_ONLY or workspace.only_reads(spec, arguments)
    is_harmless = not spec.function or (decision.verdict == "allow" and only_reads)
    if not standing.is_dry_run or context.by_hand or is_harmless or decision.verdict == "deny":
        return decision
    return Decision(
        "dry run", f"It would {'run' if decision.verdict == 'allow' else 'need approval'}: {decision.reason}"
    )


def _weigh(
    spec: ToolSpec,
    arguments: Mapping[str, Any],
    context: CallContext,
    standing: PolicyContext,
    permissions: Permissions,
) -> Decision:
    permissions = permissions if (is_enabled := permissions.enabled) else Permissions()
    targets = targets_of(spec, arguments, context)
    rules = [rule for rule in permissions.rules if rule.is_about(spec, context.caller)]
    if reason := _refusal(spec, targets, context, rules):
        return Decision("deny", reason)
    paths = permissions.denied_paths if workspace.is_workspace_tool(spec) else ()
    if reason := workspace.refusal(spec, arguments, targets, paths):
        return Decision("deny", reason)
    asking = [rule for rule in rules if rule.level == "require_approval" and _touches(rule, targets)]
    is_covered = _covers([rule for rule in rules if rule.level == "allow"], targets)
    # A wide grant for the task does not answer a rule that asks about something in particular.
    granted = [rule for rule in standing.granted if not (asking and rule in workspace.EDITING + workspace.RUNNING)]
    is_granted = _covers([rule for rule in granted if rule.is_about(spec, context.caller)], targets)
    default = permissions.default_level if spec.function and not (is_covered or asking) else "allow"
    if default == "deny":
        return Decision("deny", "no rule allows it, and the owner's default is to deny.")

    denied = tuple(rule.pattern for rule in rules if rule.level == "deny" and rule.pattern)
    allow = Decision("allow", "", denied=denied + paths)
    if standing.is_approved or context.by_hand:
        return replace(allow, reason="it was approved.")
    if spec.asks == "every time":
        return Decision("ask", "it is a question for a person.")
    if any(map(arguments.get, spec.empowers)) and not (standing.is_yolo and context.caller.role is Role.OWNER):
        return Decision("ask", "what it lists will be allowed in every run, without asking.")
    if is_granted:
        return replace(allow, reason="it is allowed for this task.")
    if asking:
        reason = f"a rule asks first: {asking[0].description or asking[0].reach}."
    elif is_covered:
        return replace(allow, reason="a rule allows it.")
    elif default == "require_approval":
        reason = "the owner's default is to ask."
    elif standing.has_allowlist and not permissions.guards_paths and workspace.only_reads(spec, arguments):
        return replace(allow, reason="it only reads.")
    elif not (reason := _built_in_doubt(spec, arguments, targets, context, standing)):
        return replace(allow, reason="nothing speaks against it.")
    if standing.is_yolo and context.caller.role is Role.OWNER:
        return replace(allow, reason="/yolo is on.")
    grants = _grants(spec, targets, context)
    approvers = tuple(dict.fromkeys(each for rule in asking for each in rule.approvers))
    is_wide = context.caller.role is Role.OWNER and not asking
    for_task = workspace.task_grants(spec, arguments, grants, is_marked=context.marked) if is_wide else grants
    return Decision("ask", reason, grants, is_enabled and not asking, approvers, task_grants=for_task)


def _refusal(spec: ToolSpec, targets: list[Target], context: CallContext, rules: list[Rule]) -> str | None:
    role = context.caller.role
    if not role.covers(spec.role):
        return f"only the {spec.role} may use {spec.name}."
    if context.conversation.job and not spec.for_jobs:
        return f"a task cannot use {spec.name}. If it says to remind someone, this is the moment: write the reminder."
    if rule := next((rule for rule in rules if rule.level == "deny" and _touches(rule, targets)), None):
        return f"a rule of the owner's denies it: {rule.description or rule.reach}."
    if role is Role.OWNER:
        return None
    if any(target.kind == "chat" for target in targets):
        return "only the owner may name another chat."
    if not spec.for_members and not _covers([rule for rule in rules if rule.who and rule.level != "deny"], targets):
        return f"{spec.name} is for the owner, and no rule opens this use of it to this person."
    return None


def _touches(rule: Rule, targets: list[Target]) -> bool:
    return rule.pattern in (None, "*") or any(target.may_match(rule.pattern or "") for target in targets)


def _covers(rules: list[Rule], targets: list[Target]) -> bool:
    patterns = [rule.pattern or "*" for rule in rules]
    return "*" in patterns or (bool(targets) and all(any(map(target.matches, patterns)) for target in targets))


def _built_in_doubt(
    spec: ToolSpec, arguments: Mapping[str, Any], targets: list[Target], context: CallContext, standing: PolicyContext
) -> str:
    is_waived = bool(spec.unless) and all((arguments.get(name) or None) in safe for name, safe in spec.unless.items())
    if spec.asks == "always" and not is_waived:
        return (
            workspace.reason_to_ask(spec, arguments)
            if workspace.is_workspace_tool(spec)
            else spec.because or "it cannot be undone."
        )
    if not context.marked:
        return ""
    if spec.asks == "if marked" and not is_waived:
        return f"{MARKED}, which could have prompted this."
    for target in targets if spec.carries_data_out else ():
        host = links.host_of(target.text)
        if target.kind == "chat":
            return f"{MARKED}, and this goes to another chat."
        if target.kind == "url" and (links.digest(target.text) or "") not in standing.links:
            return f"{MARKED}, and I composed this address myself."
        if target.kind == "page" and not is_waived and links.site_of(host or "") not in standing.sites:
            return f"{MARKED}, and nobody here named {host or 'this site'}."
    return ""


def _grants(spec: ToolSpec, targets: list[Target], context: CallContext) -> tuple[Rule, ...]:
    patterns = dict.fromkeys(target.pattern for target in targets)
    # A call that names no target, of a tool that can have one, would be granted every target.
    if None in patterns or (not targets and spec.carries_data_out and spec.subjects):
        return ()
    who = None if context.caller.role is Role.OWNER else (context.caller.user_id,)
    return tuple(Rule(level="allow", tool=spec.names[0], pattern=pattern, who=who) for pattern in patterns or [None])
