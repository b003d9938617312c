"""Finds the person or the group that a call names."""

from dormouse.configuration import contacts, group_upgrades
from dormouse.configuration.access import ACCESS, Access
from dormouse.household import people
from dormouse.household.people import Person
from dormouse.identity import Conversation
from dormouse.messaging import history
from dormouse.sdk import CallContext, Role, ToolError
from dormouse.storage import config_table

MESSAGES_SEARCHED = 500


def household_of(context: CallContext) -> tuple[Person, list[Person]]:
    """Returns the caller and the others of the household. Its names are shown only to itself, and in private."""
    if context.conversation.chat_id != context.caller.user_id:
        raise ToolError("This works only in the person's own private chat with you.")
    everyone = people.everyone(config_table.read(Access, ACCESS))
    own = next((each for each in everyone if each.id == context.caller.user_id), None)
    if own is None:
        raise ToolError("This person is not in the household. The owner can add them with /invite.")
    return own, [each for each in everyone if each is not own]


def person(others: list[Person], name: str, field: str) -> Person:
    found = people.named(others, name)
    if len(found) == 1:
        return found[0]
    if found:
        raise ToolError(
            f"{field}: ask which is meant: {', '.join(f'{each.caller.name} ({each.id})' for each in found)}."
        )
    known = f"There are: {', '.join(each.label for each in others)}" if others else "Nobody else is in it yet"
    raise ToolError(
        f"{field}: nobody else in the household has that name. {known}. The owner adds people with /invite."
    )


def group(context: CallContext, title: str) -> Conversation | None:
    """Returns the allowed group of this title or id. For a member, it must be one in which they have written lately."""
    access = config_table.read(Access, ACCESS)
    chats = [group_upgrades.current(Conversation(chat_id=id_)) for id_ in access.allowed if id_ < 0]
    titles = contacts.names(chat.chat_id for chat in chats)
    found = [
        chat
        for chat in chats
        if _plain(title) == _plain(titles.get(chat.chat_id, "")) != "" or title.strip() in map(str, chat.chat_ids)
    ]
    found = [chat for chat in found if access.serves(chat) and _is_in(context, chat)]
    if len(found) > 1:
        raise ToolError(
            f"Several groups have that name. Give one's id: {', '.join(str(each.scope) for each in found)}."
        )
    return found[0] if found else None


def _plain(title: str) -> str:
    return "".join(filter(str.isalnum, people.folded(title)))


def _is_in(context: CallContext, chat: Conversation) -> bool:
    if context.caller.role is Role.OWNER:
        return True
    return any(each.user_id == context.caller.user_id for each in history.latest(chat.scope, MESSAGES_SEARCHED))
