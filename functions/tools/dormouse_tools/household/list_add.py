import hashlib

from dormouse.household import list_names, lists
from dormouse.household.lists import ListItem, SharedList
from dormouse.household.people import folded
from dormouse.sdk import CallContext, Harmless, Subject, ToolError, ToolResult, translatable
from dormouse_tools.household import list_calls


@list_calls.list_tool(
    sentence=translatable("Add to the list {list}: {items}"),
    harmless=Harmless(
        reason="It stores only what the person has just said, on a list that they see.", if_said=("items",)
    ),
    subjects=(Subject(kind="name", argument="list"),),
    keywords="shopping groceries to-do checklist packing wishlist put",
)
async def list_add(context: CallContext, list: list_calls.Name, items: list_calls.Texts) -> ToolResult:
    """Add items to a list, such as shopping. A new name makes a new list, which only this chat sees until it is shared.

    People tick its items by tapping. Give each item in the person's own words.
    """
    visible = list_names.labelled(context.conversation.scope)
    found = list_names.among(visible, list)
    others = [] if found else visible
    if found is None:
        list_calls.require_short(list, "list")
        found = lists.create(context.conversation.scope, list, 0 if context.marked else context.caller.user_id)
    new = await list_calls.change(context, found, lambda old: _with_items(old, items, context))
    is_shown = context.conversation.scope not in new.messages and await list_calls.show(new, context.conversation)
    text = f"Added. The list has {list_calls.state_of(context, new)}."
    if is_shown:
        text += " It is shown in the chat, so do not repeat it."
    if any(each != found and folded(each.name) == folded(found.name) for _, each in visible):
        text += " Someone else's list here has the same name. If that was meant, list_show names it."
    if others:
        text += f" It is a new list, beside {len(others)} more. If one of those was meant, list_show names them."
    return ToolResult(text=text, said="" if is_shown else None)


def _with_items(old: SharedList, texts: list[str], context: CallContext) -> SharedList:
    """Returns the list with these items open. One that is on it already keeps its place."""
    wanted = {folded(text): text for text in texts}
    present = {folded(each.text) for each in old.items}
    new = [
        ListItem(
            id=hashlib.sha256(f"{context.call_id} {text}".encode()).hexdigest()[:8],
            text=text,
            user_id=context.caller.user_id,
            marked=context.marked,
        )
        for key, text in wanted.items()
        if key not in present
    ]
    items = (*old.ticked({each.id for each in old.items if folded(each.text) in wanted}, is_done=False).items, *new)
    if len(items) > lists.MAX_ITEMS:
        raise ToolError(
            f"items: a list holds {lists.MAX_ITEMS}. Clear the ticked ones with list_update, or start another."
        )
    return old.but(items=items)
