"""The policy: `decide` allows a tool call, refuses it or asks for approval. Every call passes it, whoever makes it."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from dormouse.accounts import reach
from dormouse.accounts.record import Holders
from dormouse.configuration.access import Access
from dormouse.configuration.plugins import Plugins
from dormouse.i18n import tr
from dormouse.identity import Role
from dormouse.policy import links, wording
from dormouse.policy.connections import Permission
from dormouse.policy.rules import Permissions, Rule
from dormouse.policy.targets import Target, targets_of
from dormouse.tools.shipped_tools import NEWER_TOOLS
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import CallContext
from dormouse_agent.policy import connections, mcp_resources, workspace
from dormouse_agent.policy.connections import ConnectionTool

PUBLIC_READS = ("web_search", "web_fetch", "time_now", "calculate", "think", "stay_silent", "tool_search", "skill_read")
"""The tools that read nothing of a chat, and so are left to the owner's default task in a closed one."""


@dataclass(frozen=True)
class PolicyConfig:
    """The owner's configuration that the policy applies."""

    permissions: Permissions
    plugins: Plugins
    access: Access
    offered: Container[str]
    """The names of the tools that this agent was given."""
    holders: Holders = field(default_factory=Holders)


@dataclass(frozen=True)
class PolicyContext:
    """What the policy knows of the conversation in which a call is made."""

    links: Container[str] = ()
    """Digests of the URLs that people and results have shown."""
    sites: Container[str] = ()
    """The sites that people have named."""
    granted: Sequence[Rule] = ()
    """What a person has allowed for this task."""
    own_words: str = ""
    """What the caller has written in this turn, without quotations."""
    is_approved: bool = False
    is_yolo: bool = False
    is_dry_run: bool = False
    has_allowlist: bool = True


@dataclass(frozen=True)
class Decision:
    """The policy's answer for one call."""

    verdict: Literal["allow", "ask", "deny", "dry run"]
    reason: str
    """For "ask" it is written for the approver, in the current language. Otherwise it is for the model."""
    grants: tuple[Rule, ...] = ()
    """The narrowest rules that would allow this call. Empty if none could."""
    may_stand: bool = False
    """Whether "Always" can store `grants` as rules. They would have no effect against a rule that asks."""
    approvers: tuple[int, ...] = ()
    denied: tuple[str, ...] = ()
    """The patterns that the tool must keep clear of."""
    task_grants: tuple[Rule, ...] = ()
    """What "Allow for this task" gives. It is `grants`, except in the workspace and for code."""
    reads_from: str = ""
    """The connection for which "read freely" would end such questions, if the owner has made no choice for it."""
    is_private: bool = False
    """Whether a question about the call goes to the member who made it, and to nobody else."""
    is_in_closed_chat: bool = False


def decide(
    spec: ToolSpec | None,
    arguments: Mapping[str, Any],
    context: CallContext,
    policy_context: PolicyContext,
    config: PolicyConfig,
) -> Decision:
    """Decides on one call: first whether the tool is available, then by the rules, then by /dryrun."""
    if spec is None:
        return Decision("deny", "there is no such tool.")
    spec = mcp_resources.for_server(spec, arguments, config.plugins)
    if reason := _why_unavailable(spec, context, config):
        return Decision("deny", reason)
    permissions = config.permissions if config.permissions.enabled else Permissions()
    chosen = connections.permission_for(spec, config.plugins)
    check = _RuleCheck(spec, arguments, context, policy_context, permissions, config.permissions.enabled, chosen)
    decision = check.decision()
    if policy_context.is_dry_run and not context.by_hand:
        return _in_dry_run(decision, spec, arguments)
    return decision


def _why_unavailable(spec: ToolSpec, context: CallContext, config: PolicyConfig) -> str | None:
    if config.plugins.is_disabled(spec):
        return f"the owner has disabled {spec.name} in plugins.json."
    if not config.plugins.is_on(spec):
        return f"the group {spec.group} is off. The owner can turn it on with /tools."
    if context.conversation.job and not spec.for_jobs:
        return f"a task cannot use {spec.name}. If it says to remind someone, this is the moment: write the reminder."
    if spec.account and not reach.is_own_chat(context.caller, context.conversation):
        return reach.ONLY_IN_PRIVATE
    if spec.account and spec.name not in config.offered:
        return f"this person has no {spec.account} connected, or this agent was not given it. /connect connects one."
    if spec.name not in PUBLIC_READS and context.conversation.chat_id in config.holders.closed_to(
        context.caller.user_id
    ):
        return "this chat is private to its person, so another's task can use only the web here."
    if spec.name not in config.offered:
        return f"this agent was not given {spec.name}."
    if not config.access.role_of(context.caller.user_id, context.conversation).covers(context.caller.role):
        return "the person who asked for it no longer has access."
    return None


def _in_dry_run(decision: Decision, spec: ToolSpec, arguments: Mapping[str, Any]) -> Decision:
    """Returns the decision under /dryrun, in which only allowed reads and the agent's own tools run."""
    if decision.verdict == "deny" or not spec.function:
        return decision
    if decision.verdict != "allow":
        return Decision("dry run", f"It would need approval: {decision.reason}")
    if spec.effect is Effect.READ_ONLY or workspace.only_reads(spec, arguments):
        return decision
    return Decision("dry run", f"It would run: {decision.reason}")


@dataclass
class _RuleCheck:
    """One call, checked against the owner's rules and the built-in ones."""

    spec: ToolSpec
    arguments: Mapping[str, Any]
    context: CallContext
    policy_context: PolicyContext
    permissions: Permissions
    are_rules_enabled: bool
    chosen: Permission | None
    """The owner's choice for the tool's connection."""

    def decision(self) -> Decision:
        """Returns the first of these outcomes that applies."""
        if reason := self._reason_to_deny():
            return Decision("deny", reason)
        if self.policy_context.is_approved or self.context.by_hand:
            return self._allow("it was approved.")
        if reason := self._reason_to_ask_despite_rules():
            return Decision("ask", reason)
        if self._is_granted_for_task():
            return self._allow("it is allowed for this task.")
        verdict, reason = self._by_rules()
        if verdict == "allow":
            return self._allow(reason)
        if self._is_owners_yolo:
            return self._allow("/yolo is on.")
        return self._ask(reason)

    def _reason_to_deny(self) -> str | None:
        spec = self.spec
        if not self.context.caller.role.covers(spec.role):
            return f"only the {spec.role} may use {spec.name}."
        for rule in self._rules:
            if rule.level == "deny" and _touches(rule, self._targets):
                return f"a rule of the owner's denies it: {rule.description or rule.reach}."
        if not self._is_owner and (reason := self._reason_to_deny_member()):
            return reason
        if reason := workspace.refusal(spec, self.arguments, self._targets, self._denied_paths):
            return reason
        if self._default_level == "deny":
            return "no rule allows it, and the owner's default is to deny."
        return None

    def _reason_to_deny_member(self) -> str | None:
        if any(target.kind == "chat" for target in self._targets):
            return "only the owner may name another chat."
        personal_rules = [rule for rule in self._rules if rule.who and rule.level != "deny"]
        if not self.spec.for_members and not _covers(personal_rules, self._targets):
            return f"{self.spec.name} is for the owner, and no rule opens this use of it to this person."
        return None

    def _reason_to_ask_despite_rules(self) -> str | None:
        if self.spec.asks == "every time":
            return tr(self.spec.because) if self.spec.because else tr("it is a question for a person.")
        if self.spec.account == "mail" and self.arguments.get("show_codes") and not self.context.asks_for_codes:
            return tr("whoever has such a code or link can get into your account.")
        if any(map(self.arguments.get, self.spec.empowers)) and not self._is_owners_yolo:
            return tr("what it lists will be allowed in every run, without asking.")
        return None

    def _is_granted_for_task(self) -> bool:
        granted = [rule for rule in self.policy_context.granted if rule.is_about(self.spec, self.context.caller)]
        if self._asking_rules:  # A wide grant for the task does not answer a rule that asks about one thing.
            granted = [rule for rule in granted if rule not in workspace.EDITING + workspace.RUNNING]
        return _covers(granted, self._targets)

    def _by_rules(self) -> tuple[Literal["allow", "ask"], str]:
        """Returns the verdict and its reason, by the owner's rules, choices and default, then the built-in rules."""
        if self._asking_rules:
            rule = self._asking_rules[0]
            return "ask", tr("a rule asks first: {rule}.", rule=rule.description or wording.describe(rule))
        if isinstance(self.spec, ConnectionTool) and self.chosen == "always_ask":
            return "ask", tr("{name} is set to “always ask” in /permissions.", name=self.spec.server.name)
        if self._is_allowed_by_rule:
            return "allow", "a rule allows it."
        if self._is_allowed_by_choice:
            return "allow", "the owner's choice for this connection allows it."
        if self._default_level == "require_approval":
            return "ask", tr("the owner's default is to ask.")
        uses_allowlist = self.policy_context.has_allowlist and not self.permissions.guards_paths
        if uses_allowlist and workspace.only_reads(self.spec, self.arguments):
            return "allow", "it only reads."
        if reason := self._built_in_reason_to_ask():
            return "ask", reason
        return "allow", "nothing speaks against it."

    def _built_in_reason_to_ask(self) -> str | None:
        spec = self.spec
        if spec.asks == "always" and not self._is_waived:
            return self._reason_to_always_ask()
        if not self.context.marked:
            return None
        if self._may_do_harm or (spec.asks == "if marked" and not self._is_waived):
            return self._reason_to_ask_while_marked()
        return self._new_destination() if spec.carries_data_out else None

    def _reason_to_always_ask(self) -> str:
        spec = self.spec
        if isinstance(spec, ConnectionTool):
            return tr("it may change or send something in {name}.", name=spec.server.name)
        if workspace.is_workspace_tool(spec):
            return workspace.reason_to_ask(spec, self.arguments)
        return tr(spec.because) if spec.because else tr("it cannot be undone.")

    def _reason_to_ask_while_marked(self) -> str:
        if isinstance(self.spec, ConnectionTool):
            return tr(
                "this conversation holds text from outside, and I have only the word of {name} that this just reads. "
                "To stop these questions, choose “read freely” in /permissions.",
                name=self.spec.server.name,
            )
        return tr("this conversation holds text from outside, which could have prompted this.")

    def _new_destination(self) -> str | None:
        """Returns a reason to ask if the call could carry data to a place that no person chose."""
        for target in self._targets:
            host = links.host_of(target.text)
            if target.kind == "chat":
                return tr("this conversation holds text from outside, and this goes to another chat.")
            if target.kind == "url" and (links.digest(target.text) or "") not in self.policy_context.links:
                return tr("this conversation holds text from outside, and I composed this address myself.")
            if (
                target.kind == "page"
                and not self._is_waived
                and links.site_of(host or "") not in self.policy_context.sites
            ):
                return tr(
                    "this conversation holds text from outside, and nobody here named {site}.",
                    site=host or tr("this site"),
                )
        return None

    def _allow(self, reason: str) -> Decision:
        patterns = tuple(rule.pattern for rule in self._rules if rule.level == "deny" and rule.pattern)
        return Decision("allow", reason, denied=patterns + self._denied_paths)

    def _ask(self, reason: str) -> Decision:
        task_grants = self._grants([target.pattern or target.exact_pattern for target in self._targets])
        grants = () if connections.evaluates_code(self.spec) else self._grants([each.pattern for each in self._targets])
        if self._is_owner and not self._asking_rules:
            task_grants = workspace.task_grants(self.spec, self.arguments, task_grants, is_marked=self.context.marked)
        return Decision(
            "ask",
            reason,
            grants=grants,
            may_stand=self.are_rules_enabled and not self._asking_rules and self.chosen != "always_ask",
            approvers=tuple(dict.fromkeys(each for rule in self._asking_rules for each in rule.approvers)),
            task_grants=task_grants,
            reads_from=self._undecided_connection(),
        )

    def _undecided_connection(self) -> str:
        spec = self.spec
        is_open = self._is_owner and self.chosen is None and not self._asking_rules
        return spec.server.name if is_open and isinstance(spec, ConnectionTool) and spec.says_read_only else ""

    def _grants(self, of_targets: list[str | None]) -> tuple[Rule, ...]:
        """Returns the rules that allow this tool with the targets' patterns, or none if a target has no pattern."""
        spec, patterns = self.spec, dict.fromkeys(of_targets)
        # A call that names no target, of a tool that can have one, would be granted every target.
        if None in patterns or (not self._targets and spec.carries_data_out and spec.subjects):
            return ()
        who = None if self._is_owner else (self.context.caller.user_id,)
        return tuple(Rule(level="allow", tool=spec.names[0], pattern=each, who=who) for each in patterns or [None])

    @cached_property
    def _targets(self) -> list[Target]:
        return targets_of(self.spec, self.arguments, self.context)

    @cached_property
    def _rules(self) -> list[Rule]:
        """The owner's rules about this tool and this caller."""
        rules = [rule for rule in self.permissions.rules if rule.is_about(self.spec, self.context.caller)]
        if isinstance(self.spec, ConnectionTool) and self.spec.name in NEWER_TOOLS:
            # A rule names a server's tool in full, so one that allows this name was made for the built-in tool.
            return [rule for rule in rules if (rule.level, rule.tool) != ("allow", self.spec.name)]
        return rules

    @cached_property
    def _asking_rules(self) -> list[Rule]:
        return [rule for rule in self._rules if rule.level == "require_approval" and _touches(rule, self._targets)]

    @cached_property
    def _is_allowed_by_rule(self) -> bool:
        return _covers([rule for rule in self._rules if rule.level == "allow"], self._targets)

    @property
    def _is_allowed_by_choice(self) -> bool:
        only_reads = isinstance(self.spec, ConnectionTool) and self.spec.says_read_only
        return self.chosen == "trust" or (self.chosen == "read_freely" and only_reads)

    @property
    def _default_level(self) -> str:
        """The owner's default, where it applies: to a tool with a function of its own that no rule decides on."""
        if not self.spec.function or self._is_allowed_by_rule or self._asking_rules:
            return "allow"
        return self.permissions.default_level

    @property
    def _denied_paths(self) -> tuple[str, ...]:
        return self.permissions.denied_paths if workspace.is_workspace_tool(self.spec) else ()

    @property
    def _may_do_harm(self) -> bool:
        """Whether the call changes something, and its tool declares no reason why that is harmless."""
        if self.spec.effect is Effect.READ_ONLY:
            return False
        harmless, is_job = self.spec.harmless, bool(self.context.conversation.job)
        seen, said = self.context.seen, self.policy_context.own_words
        return harmless is None or not harmless.covers(self.arguments, seen, is_job=is_job, said=said)

    @property
    def _is_waived(self) -> bool:
        """Whether the arguments have the values for which the tool declares that it need not ask."""
        unless = self.spec.unless
        return bool(unless) and all((self.arguments.get(name) or None) in safe for name, safe in unless.items())

    @property
    def _is_owner(self) -> bool:
        return self.context.caller.role is Role.OWNER

    @property
    def _is_owners_yolo(self) -> bool:
        return self.policy_context.is_yolo and self._is_owner


def _touches(rule: Rule, targets: list[Target]) -> bool:
    """Returns whether the rule may match any of the targets."""
    return rule.pattern in (None, "*") or any(target.may_match(rule.pattern or "") for target in targets)


def _covers(rules: list[Rule], targets: list[Target]) -> bool:
    """Returns whether the rules surely match all of the targets."""
    patterns = [rule.pattern or "*" for rule in rules]
    return "*" in patterns or (bool(targets) and all(any(map(target.matches, patterns)) for target in targets))
