"""Makes the names under which the dashboard shows chats."""

from dormouse.configuration import group_upgrades
from dormouse.messaging import history

MESSAGES_SEARCHED = 10


def chat_name(scope: int, owner_id: int, topic: int = 0) -> str:
    if scope == owner_id:
        name = "Your chat"
    elif scope < 0:
        new_id = next(iter(group_upgrades.former_ids([scope])), scope)
        name = f"Group {scope}" if new_id == scope else f"Group {new_id} (was {scope})"
    else:
        names = (message.name for message in history.latest(scope, MESSAGES_SEARCHED) if message.user_id == scope)
        name = f"{next(names, 'User')} ({scope})"
    return f"{name}, topic {topic}" if topic else name
