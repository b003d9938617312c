"""Makes a call ask first if it may repeat, in other words, what an earlier attempt did before /retry.

Nothing can tell a reworded repeat from the next piece of unfinished work, so the person decides.
"""

from dormouse.i18n import tr
from dormouse.tools.spec import Effect, ToolSpec
from dormouse_agent.policy import workspace
from dormouse_agent.policy.decision import Decision
from dormouse_agent.turn import effects
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.state import State

ADD_ONE_MORE = ("reminder_set", "broadcast_message")
"""Tools that are safe to repeat after a crash, but of which each new call makes another reminder or message."""
ALIKE = {"telegram_reply_to_message": "telegram_send_message"}


def reviewed(decision: Decision, call: ToolCall, spec: ToolSpec | None, state: State) -> Decision:
    """Returns the policy's decision, or one that asks if an earlier attempt changed something with the same tool."""
    done = state.history.exchange.done_tools if state.history.exchange else ()
    is_used_again = ALIKE.get(call.name, call.name) in {ALIKE.get(each, each) for each in done}
    if not is_used_again or call.approval or spec is None or not _adds_up(call, spec):
        return decision
    if decision.verdict == "allow":
        return Decision("ask", tr("it may repeat what I did before /retry."), is_private=decision.is_private)
    if decision.verdict == "ask":
        reason = f"{decision.reason} " + tr("It may also repeat what I did before /retry.")
        return Decision("ask", reason, approvers=decision.approvers, is_private=decision.is_private)
    return decision


def _adds_up(call: ToolCall, spec: ToolSpec) -> bool:
    """Returns whether two such calls do more than one. Work in the workspace or browser would ask at every step."""
    if workspace.is_workspace_tool(spec) or spec.name.startswith("browser_"):
        return False
    if effects.only_reads(call, spec):
        return False
    return spec.effect is Effect.UNSAFE or spec.name in ADD_ONE_MORE
