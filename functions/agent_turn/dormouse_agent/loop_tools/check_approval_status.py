from typing import Annotated

from pydantic import Field

from dormouse import clock
from dormouse.approvals import store, wording
from dormouse.sdk import Effect, Role, ToolError, tool, translatable
from dormouse.text import duration
from dormouse_agent.loop_tools.context import LoopContext


@tool(
    sentence=translatable("Check on a request for approval"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    icon="🔐",
    keywords="permission pending",
)
def check_approval_status(context: LoopContext, approval_id: Annotated[str, Field(min_length=1, max_length=64)]) -> str:
    """See where a request for approval stands. You are told of an answer anyway, so do not poll."""
    approval = store.find(approval_id)
    if approval is None or approval.conversation.scope != context.call.conversation.scope:
        raise ToolError("approval_id: this chat has no such request.")
    left, answer = approval.expires_at - clock.now(), approval.answer
    if answer and answer.choice in ("edit", "replaced", "withdrawn"):
        status = "withdrawn"
    elif answer and answer.choice != "expired":
        status = "approved" if answer.approves else "denied"
    else:
        status = "expired" if left <= 0 else f"pending for another {duration(left)}"
    return f"Request {approval.id} ({wording.names(approval)}) is {status}."
