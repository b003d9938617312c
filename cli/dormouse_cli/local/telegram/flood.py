"""Flood control: after a 429, Telegram refuses that kind of call in that chat until `retry_after` has passed."""

import math

from dormouse import clock
from dormouse_cli.local.telegram.errors import ApiError, too_many
from dormouse_cli.local.telegram.state import Json, TelegramState

TYPING = ("sendchataction", "sendmessagedraft")


def check(state: TelegramState, method: str, parameters: Json) -> None:
    """Raises a 429 if a wait is running for this kind of call in its chat."""
    if (left := _waits(state, parameters).get(_kind(method), 0) - clock.now()) > 0:
        raise too_many(math.ceil(left))


def record(state: TelegramState, method: str, parameters: Json, error: ApiError) -> None:
    """Starts the wait that this error asks for, unless one is running."""
    waits, kind = _waits(state, parameters), _kind(method)
    if error.retry_after and waits.get(kind, 0) <= clock.now():
        waits[kind] = clock.now() + error.retry_after


def _waits(state: TelegramState, parameters: Json) -> dict[str, float]:
    chat = state.chats.get(parameters.get("chat_id", 0), {})
    waits: dict[str, float] = chat.setdefault("_waits", {})
    return waits


def _kind(method: str) -> str:
    """Returns the name of the limit that a method counts against.

    Telegram does not document which methods share a limit. Here drafts and typing do, and all other sends.
    """
    name = method.lower()
    if name in TYPING:
        return "typing"
    return "send" if name.startswith("send") else name
