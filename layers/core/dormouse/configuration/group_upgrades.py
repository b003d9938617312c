"""Links the two ids of a group that became a supergroup.

Its scope stays the old id, and messages go to the new one. The link is kept in each id's `ChatPreferences`.
"""

from collections.abc import Iterable
from typing import Literal

from dormouse import clock
from dormouse.configuration import preferences
from dormouse.configuration.preferences import ChatPreferences
from dormouse.identity import Conversation, Record
from dormouse.runtime import aws
from dormouse.storage import config_table


class MergeRequest(Record):
    """The event that has the control function move what was stored under a supergroup's new id to its scope."""

    v: Literal[1] = 1
    merge: int | Literal["all"]
    """The supergroup's id."""


def link(old_id: int, new_id: int) -> None:
    """Records an upgrade, and carries the group's preferences over. Safe to repeat."""
    old = config_table.change(
        ChatPreferences, preferences.chat_id(old_id), lambda old: old.model_copy(update={"upgraded_to": new_id})
    )

    def linked(new: ChatPreferences) -> ChatPreferences:
        if not new.former_id:  # What was chosen in the supergroup already wins.
            chosen = new.model_dump(exclude_defaults=True)
            new = old.model_copy(update=chosen | {"former_id": old_id, "upgraded_to": None})
        return new.model_copy(update={"linked_at": new.linked_at or int(clock.now())})

    config_table.change(ChatPreferences, preferences.chat_id(new_id), linked)


def request_merge(new_id: int | Literal["all"]) -> None:
    aws.start_function("control", MergeRequest(merge=new_id).model_dump_json())


def former_ids(chat_ids: Iterable[int]) -> dict[int, int]:
    """Returns the old id by the new one, for each of these chats that is an upgraded group under either id.

    It makes no request unless one of them is a group.
    """
    groups = {each for each in chat_ids if each < 0}
    if not groups:
        return {}
    documents, found = config_table.Snapshot(*map(preferences.chat_id, groups)), {}
    for id_ in groups:
        chat = documents.read(ChatPreferences, preferences.chat_id(id_))
        if chat.former_id:
            found[id_] = chat.former_id
        elif chat.upgraded_to:
            found[chat.upgraded_to] = id_
    return found


def scope_of(chat_id: int) -> int:
    """Returns the id under which a chat's data is stored."""
    return former_ids([chat_id]).get(chat_id, chat_id)


def scopes_of(chat_ids: Iterable[int]) -> tuple[int, ...]:
    """Returns the scopes of these chats, in their order and each once."""
    former = former_ids(chat_ids := list(chat_ids))
    return tuple(dict.fromkeys(former.get(each, each) for each in chat_ids))


def current(conversation: Conversation) -> Conversation:
    """Returns a conversation under its present address, which one stored before an upgrade lacks."""
    if conversation.former_id or not (former := former_ids([conversation.chat_id])):
        return conversation
    [(new_id, old_id)] = former.items()
    return conversation.model_copy(update={"chat_id": new_id, "former_id": old_id})
