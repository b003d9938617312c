from dormouse import clock
from dormouse.agents import tree
from dormouse.messaging import history
from dormouse.sdk import Effect, Role, tool, translatable
from dormouse.storage import scopes
from dormouse.text import duration
from dormouse_agent.loop_tools.context import LoopContext

MAX_SCOPES = 50
LOOKED_AT = 100


@tool(
    sentence=translatable("List the conversations"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    icon="🗂",
    keywords="conversations chats topics groups",
)
def sessions_list(context: LoopContext) -> str:
    """List the conversations that you may see, as CHAT:TOPIC."""
    call, latest = context.call, dict[str, int]()
    others = scopes.known("messages")[:MAX_SCOPES] if call.sees_every_scope else []
    for scope in {call.conversation.scope, *others} - set(call.closed_chats):
        for line in history.latest(scope, LOOKED_AT):
            latest.setdefault(f"{scope}:{line.thread_id}", line.at)
    here = call.conversation.key
    lines = [
        f"{key}: last message {duration(clock.now() - at)} ago{' (this one)' if key == here else ''}"
        for key, at in sorted(latest.items(), key=lambda each: -each[1])
    ]
    lines += [f"{agent.id}: sub-agent, {agent.status}" for agent in tree.listed(call.conversation)[-20:]]
    return "\n".join(lines) or "There are no conversations yet."
