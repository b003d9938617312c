"""Says who is asked about a call: a member answers for what touches only their own data."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dormouse.identity import Role
from dormouse.tools.spec import ToolSpec
from dormouse.tools.wire import CallContext
from dormouse_agent import catalogue
from dormouse_agent.policy.decision import Decision, PolicyConfig, PolicyContext, decide

OWN_IN_A_GROUP = ("reminder_cancel", "reminder_update", "list_add", "list_update")
"""The tools whose calls a member also answers for in a group: they reach only what that member can change by a tap."""


def decide_and_route(
    spec: ToolSpec | None,
    arguments: Mapping[str, Any],
    context: CallContext,
    policy_context: PolicyContext,
    config: PolicyConfig,
) -> Decision:
    """Returns the policy's decision, with any question going to the caller alone if it is theirs to answer.

    So it is for a tool that uses an account. In a member's private chat, it also is for deleting their memory, and for
    a call that they could make unasked with no outside content in view. What a rule of the owner's asks about, and what
    gives a task more rights or money, goes to the owner.
    """
    decision = decide(spec, arguments, context, policy_context, config)
    if spec is None or decision.verdict not in ("allow", "ask"):
        return decision
    closed = config.holders.closed_to(config.access.owner_id)
    decision = replace(decision, is_in_closed_chat=context.conversation.chat_id in closed)
    if context.caller.role is Role.OWNER:
        return replace(decision, approvers=()) if spec.account else decision
    private = replace(decision, is_private=True, approvers=(), may_stand=False)
    if spec.account:
        return private
    if not context.conversation.is_private and spec.name not in OWN_IN_A_GROUP:
        return decision
    unmarked = context.model_copy(update={"marked": False})
    as_usual = spec.model_copy(update={"asks": "never"}) if spec.name == "memory_forget" else spec
    if decide(as_usual, _without_account_tools(spec, arguments), unmarked, policy_context, config).verdict != "allow":
        return decision
    return replace(private, task_grants=())  # A grant could also cover calls that are the owner's to approve.


def _without_account_tools(spec: ToolSpec, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    """Returns a task's arguments without the tools that only the person can allow it."""
    if "tools" not in spec.empowers or not isinstance(listed := arguments.get("tools"), list):
        return arguments
    own = [each.name for each in catalogue.load().values() if each.account]
    return {**arguments, "tools": [name for name in listed if name not in own]}
