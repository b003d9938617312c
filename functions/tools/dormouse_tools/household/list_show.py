from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.household import list_calls


@list_calls.list_tool(
    sentence=(translatable("Show the list {list}"), translatable("Show the lists")),
    harmless="It only shows a list of this chat to the people who would read the reply.",
    keywords="shopping groceries to-do checklist packing what is on need",
)
async def list_show(
    context: CallContext,
    list: list_calls.Name | None = None,
    send: Annotated[bool, Field(description="False to only read it yourself")] = True,
) -> ToolResult:
    """Show a list as a message whose items are ticked by tapping. With no name, name the lists of this chat."""
    if list is None:
        return list_calls.overview(context)
    if (found := list_calls.find(context, list)) is None:
        return list_calls.no_such(context)
    is_shown = send and await list_calls.show(found, context.conversation)
    heading = f"The list has {list_calls.state_of(context, found)}."
    if is_shown:
        heading += " It is shown in the chat, so do not repeat it."
    return ToolResult(
        text="\n".join([heading, *(f"[{'x' if each.is_done else ' '}] {each.text}" for each in found.items)]),
        said="" if is_shown else None,
        outside=any(each.marked or each.user_id != context.caller.user_id for each in found.items),
    )
