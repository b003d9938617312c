"""Makes the names under which the dashboard shows chats."""

from dormouse.messaging import history

MESSAGES_SEARCHED = 10


def chat_name(scope: int, owner_id: int, topic: int = 0) -> str:
    if scope == owner_id or scope < 0:
        name = "Your chat" if scope > 0 else f"Group {scope}"
    else:
        names = (message.name for message in history.latest(scope, MESSAGES_SEARCHED) if message.user_id == scope)
        name = f"{next(names, 'User')} ({scope})"
    return f"{name}, topic {topic}" if topic else name
