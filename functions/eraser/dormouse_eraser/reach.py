"""Decides whose data a request may remove, and where."""

from dataclasses import dataclass
from typing import Literal

from dormouse.forgetting.requests import ForgetRequest
from dormouse.identity import Role
from dormouse_eraser.progress import Progress

Level = Literal["all", "shared", "own", "copies", "prompt"]
"""How much of a scope is reached.

- all: everything.
- shared: what the person wrote in a group, and all that the bot wrote or kept there. They said the text first.
- own: only what they wrote in a group, and what was done for them.
- copies: in the owner's private chat, what the owner's searches and reads of this chat returned.
- prompt: the owner's instructions, which every conversation's journal holds.
"""
NAMES_THE_CHAT = ("history_search", "memory_", "telegram_read_attachment", "image")
"""How the names begin of the tools with which the owner reads other chats, and whose calls then hold the chat's id."""
READS_ANY_CHAT = ("database_", "sessions_", "result_read")
"""The same for those whose calls need not say which chat they read."""


@dataclass(frozen=True)
class Reach:
    """What one request reaches."""

    request: ForgetRequest
    progress: Progress
    owner_id: int | None

    @property
    def is_owners_chat(self) -> bool:
        return self.request.conversation.chat_id == self.owner_id

    @property
    def is_members_in_group(self) -> bool:
        return not self.request.conversation.is_private and self.request.caller.role is not Role.OWNER

    @property
    def scopes(self) -> list[int]:
        """The scopes whose own data is searched."""
        return [*self.request.conversation.chat_ids, *self.progress.groups]

    def level(self, scope: int) -> Level | None:
        if scope not in self.scopes:
            if self.is_owners_chat:
                return "prompt"
            # Only at the removal: a count would tell a member what the owner's chat holds.
            return "copies" if scope == self.owner_id and self.progress.phase == "removal" else None
        if not self.is_members_in_group:
            return "all"
        first = self.progress.first_said
        return "shared" if first and first[2] == self.request.caller.user_id else "own"

    def covers_words(self, scope: int, author: int | None) -> bool:
        """Returns whether it reaches what a person wrote or sent. With no `author`, the bot did."""
        level = self.level(scope)
        if level in ("shared", "own"):
            return author == self.request.caller.user_id or (author is None and level == "shared")
        return level == "all"

    def covers_work(self, scope: int, asker: int) -> bool:
        """Returns whether it reaches the record of something that the bot did for a person."""
        return self.covers_words(scope, None) or self.covers_words(scope, asker)

    def may_have_copied(self, tool: str, arguments: str, result: str) -> bool:
        """Returns whether a call of the owner's may have read the chat in which the request was made."""
        names_it = any(str(id_) in arguments or str(id_) in result for id_ in self.request.conversation.chat_ids)
        return tool.startswith(READS_ANY_CHAT) or (tool.startswith(NAMES_THE_CHAT) and names_it)


def scope_of(conversation_key: str) -> int | None:
    """Returns the scope in the key of a chat or a topic, or None for any other key."""
    head = conversation_key.partition(":")[0]
    return int(head) if head.removeprefix("-").isdecimal() else None
