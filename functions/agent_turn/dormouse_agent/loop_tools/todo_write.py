from typing import Annotated

from pydantic import Field

from dormouse.sdk import Effect, Role, ToolResult, tool, translatable
from dormouse.tools.wire import Todo
from dormouse_agent.loop_tools.context import LoopContext


# Not read-only, so that it runs in order with a todo_read beside it.
@tool(
    sentence=translatable("Update my checklist"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    harmless="It changes only the model's own checklist, which is dropped when the mark is.",
    icon="☑️",
    keywords="plan steps progress",
)
def todo_write(context: LoopContext, todos: Annotated[list[Todo], Field(max_length=15)]) -> ToolResult:
    """Replace your checklist for work of several steps. The person sees it live. For their own lists, use memory."""
    done = sum(todo.status == "completed" for todo in todos)
    return ToolResult(text=f"{done} of {len(todos)} done.", checklist=tuple(todos))
