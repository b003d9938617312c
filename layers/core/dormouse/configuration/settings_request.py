"""What `settings_set` sends to the control function, and what comes back.

Control stores the settings, as it does for the commands. The tool's role must not: a chat's document also says whether
the bot listens there and which group it continues, and IAM cannot allow a part of a document.
"""

from typing import Literal

from dormouse.identity import Caller, Conversation, Record


class SettingsRequest(Record):
    """The event that has the control function change a person's settings and those of their chat."""

    v: Literal[1] = 1
    settings: dict[str, str]
    """The new values as the model wrote them, by the names of the tool's parameters."""
    until: str = ""
    caller: Caller
    conversation: Conversation


class SettingsResponse(Record):
    """The text for the model: what the settings are now, or why none was changed."""

    v: Literal[1] = 1
    text: str
    is_error: bool = False


def changed_key(user_id: int) -> str:
    """Returns the key in `seen` that says that this person's settings were changed within the conversation."""
    return f"settings:{user_id}"
