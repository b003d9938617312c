"""Who is served."""

from typing import Literal

from dormouse.identity import Conversation, Record, Role
from dormouse.runtime import env_vars

ACCESS = "access"
HELD = "held"
MAX_LISTED = 1000

Policy = Literal["owner_only", "allowlist", "open"]


class HeldConversations(Record):
    """Where messages wait for a pause to end. It is apart from `Access`, which the webhook may not write."""

    paused_at: float | None = None
    """Tells one pause's list from the next one's."""
    conversations: tuple[Conversation, ...] = ()


class Access(Record):
    claimed_by: int | None = None
    policy: Policy = "owner_only"
    allowed: tuple[int, ...] = ()
    """People, and groups by their scope. A group's id is negative."""
    denied: tuple[int, ...] = ()
    paused_at: float | None = None
    held: tuple[Conversation, ...] = ()
    """Only read: release 0.1.0 kept here what `HeldConversations` now has."""

    @property
    def owner_id(self) -> int | None:
        """The template parameter wins over the claim link, so that an owner can always take the bot back."""
        return env_vars.OWNER_ID.optional() or self.claimed_by

    def serves(self, conversation: Conversation) -> bool:
        if self.owner_id is None or conversation.scope in self.denied:
            return False
        is_listed = self.policy == "allowlist" and conversation.scope in self.allowed
        return conversation.chat_id == self.owner_id or is_listed or self.policy == "open"

    def role_of(self, user_id: int, conversation: Conversation) -> Role:
        """Everyone in a group that is served is a member there, unless denied by name."""
        if user_id == self.owner_id:
            return Role.OWNER
        return Role.MEMBER if self.serves(conversation) and user_id not in self.denied else Role.STRANGER
