from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from dormouse.household import list_messages, lists
from dormouse.household.lists import SharedList
from dormouse.household.people import folded
from dormouse.sdk import CallContext, Harmless, Subject, ToolError, ToolResult, translatable
from dormouse.text import has_words
from dormouse_tools.household import list_calls


@list_calls.list_tool(
    sentence=translatable("Change the list {list}"),
    harmless=Harmless(
        reason="A tick is undone by a tap, and it removes only what the person has just named.",
        when={"rename": (None,), "delete": (None, False), "clear_ticked": (None, False)},
        if_said=("remove",),
    ),
    subjects=(Subject(kind="name", argument="list"),),
    keywords="shopping groceries to-do checklist check cross off bought done",
)
async def list_update(
    context: CallContext,
    list: list_calls.Name,
    tick: list_calls.Texts | None = None,
    untick: list_calls.Texts | None = None,
    remove: list_calls.Texts | None = None,
    clear_ticked: bool = False,
    rename: list_calls.Name | None = None,
    delete: Annotated[bool, Field(description="The whole list, for everyone")] = False,
) -> ToolResult:
    """Tick, untick or remove items of a list, each named by some of its words. Or rename or delete the list."""
    if (found := list_calls.find(context, list)) is None:
        return list_calls.no_such(context)
    if delete:
        list_calls.require_own(context, found, "delete")
        await list_messages.withdraw(found.messages.values())
        lists.delete(found)
        return ToolResult(text="Deleted.")
    if not (tick or untick or remove or clear_ticked or rename):
        raise ToolError("Give tick, untick, remove, clear_ticked, rename or delete.")
    if rename:
        _check_new_name(context, found, rename)

    def edit(old: SharedList) -> SharedList:
        gone = _ids(old, remove, "remove")
        new = old.ticked(_ids(old, tick, "tick"), is_done=True).ticked(_ids(old, untick, "untick"), is_done=False)
        new = new.but(items=tuple(each for each in new.items if each.id not in gone))
        if rename:
            new = new.but(name=rename, named_by=0 if context.marked else context.caller.user_id)
        return new.cleared() if clear_ticked else new

    new = await list_calls.change(context, found, edit)
    return ToolResult(text=f"Updated. The list has {list_calls.state_of(context, new)}.")


def _check_new_name(context: CallContext, found: SharedList, name: str) -> None:
    list_calls.require_own(context, found, "rename")
    list_calls.require_short(name, "rename")
    if (same := list_calls.find(context, name)) and (same.scope, same.id) != (found.scope, found.id):
        raise ToolError("rename: another list here has that name.")


def _ids(within: SharedList, texts: Sequence[str] | None, field: str) -> set[str]:
    """Returns the ids of the items that the texts name. An error quotes no item, which may be someone else's words."""
    ids = set()
    for text in texts or ():
        exact = [each for each in within.items if folded(each.text) == folded(text)]
        found = exact or [each for each in within.items if has_words(folded(each.text), folded(text))]
        if not found or (len(found) > 1 and not exact):
            problem = f"{len(found)} items have" if found else "no item has"
            raise ToolError(f'{field}: {problem} "{text}", so nothing was changed. list_show gives the items.')
        ids |= {each.id for each in found}
    return ids
