"""Says from where a person's accounts can be reached."""

from dormouse.identity import Caller, Conversation

ONLY_IN_PRIVATE = (
    "mail and calendars work only in the private chat of the person whose they are. Tell them to ask you there."
)


def is_own_chat(caller: Caller, conversation: Conversation) -> bool:
    """Returns whether this is the caller's private chat or one of its jobs: the only places that reach accounts."""
    return conversation.is_private and conversation.chat_id == caller.user_id
