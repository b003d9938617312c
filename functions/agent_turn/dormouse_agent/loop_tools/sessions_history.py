from typing import Annotated

from pydantic import Field

from dormouse.sdk import Effect, Role, ToolResult, tool, translatable
from dormouse_agent.loop_tools import sessions
from dormouse_agent.loop_tools.context import LoopContext
from dormouse_agent.turn import transcript
from dormouse_agent.turn.markup import escape


@tool(
    sentence=translatable("Read the end of a conversation"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    icon="🗂",
    keywords="conversation transcript subagent progress",
)
def sessions_history(
    context: LoopContext, session: sessions.Session = "", max_chars: Annotated[int, Field(ge=7000, le=100_000)] = 12_000
) -> ToolResult:
    """Read the end of a conversation as its agent has it, with tool calls. For older messages, use history_search."""
    state = sessions.state_of(context, key := sessions.key_of(context.call, session))
    text = transcript.render(state.history.messages, max_chars)
    # Its tags are another conversation's, and must not pass for this one's.
    return ToolResult(text=escape(text) or "It is empty.", outside=key != context.call.conversation.key)
