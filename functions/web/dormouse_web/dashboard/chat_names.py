"""What the dashboard calls a chat."""

from dormouse.messaging import history

LOOKED_AT = 10


def chat_name(scope: int, owner_id: int, topic: int = 0) -> str:
    if scope == owner_id or scope < 0:
        name = "Your chat" if scope > 0 else f"Group {scope}"
    else:
        spoke = (line.name for line in history.latest(scope, LOOKED_AT) if line.user_id == scope)
        name = f"{next(spoke, 'User')} ({scope})"
    return f"{name}, topic {topic}" if topic else name
