"""What `tool_search` knows of the mail and calendar tools: which go together, and how a person gets them."""

from collections.abc import Sequence

from dormouse.accounts import reach
from dormouse.tools.shipped_tools import SHIPPED_TOOLS
from dormouse.tools.spec import ToolSpec
from dormouse_agent.loop_tools.context import LoopContext

COMPANIONS = {
    "mail_search": ("mail_read",),
    "mail_read": ("mail_search",),
    "mail_send": ("mail_search", "mail_read"),
    "mail_draft": ("mail_search", "mail_read"),
    "mail_update": ("mail_search",),
    "calendar_free": ("calendar_create",),
    "calendar_create": ("calendar_events",),
    "calendar_update": ("calendar_events",),
    "calendar_delete": ("calendar_events",),
}
"""The tools that a request for each one nearly always needs too. Loading them with it saves a call of the model."""
HOW_TO_CONNECT = {
    "mail": "This person has connected no mail. Tell them that /connect mail does it, in about two minutes.",
    "calendar": "This person has connected no calendar. Tell them that /connect calendar does it.",
    "writable calendar": "This person has connected no calendar that can be changed; an iCal link is read-only. "
    "Tell them that /connect calendar connects one.",
}
IN_A_GROUP = (
    f"Not here: {reach.ONLY_IN_PRIVATE} Tell them to ask there, where /connect mail or /connect calendar sets it up."
)
UNLESS_A_SERVER = " But if an MCP server's tool that the system prompt names would do, load that by its name."


def companions(hits: Sequence[ToolSpec], specs: Sequence[ToolSpec]) -> list[ToolSpec]:
    """Returns those of `specs` that go with the tools that were found."""
    wanted = {name for spec in hits if spec.account for name in COMPANIONS.get(spec.declared_name, ())}
    return [spec for spec in specs if spec.account and spec.declared_name in wanted and spec not in hits]


def how_to_connect(missing: ToolSpec, context: LoopContext) -> str:
    """Returns what the model is told when the tool that fits lacks an account."""
    is_own_chat = reach.is_own_chat(context.call.caller, context.call.conversation)
    text = HOW_TO_CONNECT[missing.account or "mail"] if is_own_chat else IN_A_GROUP
    return text + UNLESS_A_SERVER if any(spec.source[0] for spec in context.callable_tools) else text


def is_added(spec: ToolSpec) -> bool:
    """Returns whether a tool is an MCP server's or the owner's own."""
    return bool(spec.source[0]) or not (spec.account or spec.name in SHIPPED_TOOLS)
