from typing import Annotated

from pydantic import Field

from dormouse import clock, i18n
from dormouse.household import consent, list_messages, list_names, lists, people
from dormouse.household.lists import SharedList
from dormouse.household.people import Person
from dormouse.i18n import tr
from dormouse.identity import Conversation
from dormouse.sdk import CallContext, Sentence, Subject, ToolError, ToolResult, translatable
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Piece, keyboard
from dormouse_tools.household import list_calls, recipients


@list_calls.list_tool(
    sentence=(
        Sentence(text=translatable("Stop sharing the list {list} with {to}"), when={"stop": True}),
        translatable("Share the list {list} with {to}"),
    ),
    subjects=(Subject(kind="name", argument="list", followed_by=("to",)),),
    keywords="shopping groceries household family partner together unshare",
)
async def list_share(
    context: CallContext,
    list: list_calls.Name,
    to: Annotated[str, Field(min_length=1, max_length=200, description="A person's name, or a group's title")],
    stop: Annotated[bool, Field(description="Take it back")] = False,
) -> ToolResult:
    """Share a list with a person of the household or a group, who can then see and edit it. Only in private."""
    own, others = recipients.household_of(context)
    if (found := list_calls.find(context, list)) is None:
        return list_calls.no_such(context)
    list_calls.require_own(context, found, "share")
    if stop:
        return await _take_back(context, found, to, others)
    group = recipients.group(context, to)
    if group and people.named(others, to):
        raise ToolError(f"to: a person and a group have that name. For the group, give {group.scope}.")
    person = None if group else recipients.person(others, to, "to")
    if person and consent.of(person.id, own.id) == "no":
        raise ToolError(f"Not shared: {person.label} takes nothing from this person through you.")
    chat = group or (person and person.chat)
    assert chat
    lists.point(chat.scope, found)
    new = await list_calls.change(context, found, lambda old: _shared(old, chat.scope))
    if chat.scope not in found.shared_with:
        await _announce(new, chat, own, person)
    return ToolResult(text=f"Shared. The list has {list_calls.state_of(context, new)}.")


def _shared(old: SharedList, scope: int) -> SharedList:
    scopes = tuple(dict.fromkeys((*old.shared_with, scope)))
    if len(scopes) > lists.MAX_SHARES:
        raise ToolError(f"A list can be shared with {lists.MAX_SHARES} people and groups at most.")
    return old.but(shared_with=scopes)


async def _take_back(context: CallContext, found: SharedList, name: str, others: list[Person]) -> ToolResult:
    """Ends a share. Whoever has it is also found if they have left the household since."""
    meant = {each.id for each in people.named(others, name)}
    wanted = people.folded(people.short_name(name))
    scopes = [
        scope
        for scope in found.shared_with
        if scope in meant or name.strip() == str(scope) or wanted == people.folded(list_names.names_of([scope]))
    ]
    if len(scopes) != 1:
        ids = ", ".join(f"{list_names.names_of([scope])} ({scope})" for scope in found.shared_with)
        raise ToolError(f"to: give one of those who have it, by name or id: {ids or 'nobody has'}.")
    [scope] = scopes
    await list_messages.leave(found, scope)
    return ToolResult(text=f"Updated. The list has {list_calls.state_of(context, found.without(scope))}.")


async def _announce(shared: SharedList, chat: Conversation, sender: Person, person: Person | None) -> None:
    """Tells a chat that it has the list. None of its items is shown until someone there asks."""
    address, reader = f"{shared.scope} {shared.id}", person or sender
    with i18n.language(reader.caller.language):
        text = tr("👥 {name} has shared the list “{list}” here.", name=sender.label, list=shared.name)
        row = {tr("Show"): f"/lists show {address}", tr("Leave it"): f"/lists leave {address}"}
    is_quiet = bool(person and person.preferences.is_quiet(clock.utc_now(), person.caller.timezone))
    try:
        await bot.send(chat.model_copy(update={"is_quiet": is_quiet}), Piece(text=text, buttons=keyboard([row])))
    except (RefusedError, UnavailableError):
        return  # /lists has it all the same.
