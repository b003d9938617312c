"""The access settings: who owns the bot, whom it serves, and whether it is paused."""

from typing import Literal

from dormouse.identity import Conversation, Record, Role
from dormouse.runtime import env_vars

ACCESS = "access"
HELD = "held"
MAX_LISTED = 1000

Policy = Literal["owner_only", "allowlist", "open"]


class HeldConversations(Record):
    """The conversations whose messages wait for a pause to end.

    It is stored apart from `Access`, which the webhook may not write.
    """

    paused_at: float | None = None
    """When the pause began. It tells one pause's list from the next one's."""
    conversations: tuple[Conversation, ...] = ()


class Access(Record):
    """The document that says who owns the bot and who else may use it."""

    claimed_by: int | None = None
    policy: Policy = "owner_only"
    allowed: tuple[int, ...] = ()
    """The ids of the allowed people, and the scopes of the allowed groups. A group's id is negative."""
    denied: tuple[int, ...] = ()
    paused_at: float | None = None
    held: tuple[Conversation, ...] = ()
    """The held conversations as release 0.1.0 stored them. It is only read; `HeldConversations` is written instead."""

    @property
    def owner_id(self) -> int | None:
        """The owner's user id, or None if there is no owner yet.

        The template parameter wins over the claim link, so that an owner can always take the bot back.
        """
        return env_vars.OWNER_ID.optional() or self.claimed_by

    def serves(self, conversation: Conversation) -> bool:
        """Returns whether the bot may be used in this conversation."""
        if self.owner_id is None or any(each in self.denied for each in conversation.chat_ids):
            return False
        is_listed = self.policy == "allowlist" and any(each in self.allowed for each in conversation.chat_ids)
        return conversation.chat_id == self.owner_id or is_listed or self.policy == "open"

    def with_allowed(self, id_: int) -> "Access":
        """Returns the settings under which a user or a group is served by name."""
        allowed = (*(each for each in self.allowed if each != id_), id_)
        denied = tuple(each for each in self.denied if each != id_)
        policy = "allowlist" if self.policy == "owner_only" else self.policy
        return self.model_copy(update={"allowed": allowed, "denied": denied, "policy": policy})

    def role_of(self, user_id: int, conversation: Conversation) -> Role:
        """Returns a user's role in a conversation.

        Everyone in a group that is served is a member there, unless denied by name.
        """
        if user_id == self.owner_id:
            return Role.OWNER
        return Role.MEMBER if self.serves(conversation) and user_id not in self.denied else Role.STRANGER
