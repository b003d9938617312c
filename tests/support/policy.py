"""Calls the policy function with no stack around it."""

from dormouse.configuration.access import Access
from dormouse.configuration.plugins import Plugins
from dormouse.identity import Role
from dormouse.tools.tool_names import GROUPS
from dormouse_agent.policy.decision import PolicyConfig, decide

ALL_GROUPS_ON = Plugins(tool_groups=dict.fromkeys(GROUPS, True))


def decide_by_rules(spec, arguments, context, policy_context, permissions):
    """Decides on a call of a tool that is on and offered, by a caller who has access."""
    caller = context.caller
    owner_id = caller.user_id if caller.role is Role.OWNER else caller.user_id + 1
    access = Access(claimed_by=owner_id, policy="allowlist", allowed=(context.conversation.scope,))
    assert access.role_of(caller.user_id, context.conversation) is caller.role
    return decide(
        spec, arguments, context, policy_context, PolicyConfig(permissions, ALL_GROUPS_ON, access, {spec.name})
    )
