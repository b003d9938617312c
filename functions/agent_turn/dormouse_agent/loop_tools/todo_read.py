from dormouse.sdk import Effect, Role, tool, translatable
from dormouse_agent.loop_tools.context import LoopContext


@tool(
    sentence=translatable("Read my checklist"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    icon="☑️",
    keywords="plan steps progress",
)
def todo_read(context: LoopContext) -> str:
    """Read your checklist."""
    return "\n".join(f"[{todo.status}] {todo.content}" for todo in context.call.checklist) or "The checklist is empty."
