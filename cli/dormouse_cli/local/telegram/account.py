"""Bot API methods about the bot itself, and how it gets its updates."""

import re
from urllib.parse import urlsplit

from dormouse_cli.local.telegram.errors import ApiError, require
from dormouse_cli.local.telegram.registry import method
from dormouse_cli.local.telegram.state import BOT, Json, TelegramState


@method
def get_me(state: TelegramState) -> Json:
    return {**BOT, "can_join_groups": True, "can_read_all_group_messages": not state.privacy_mode}


@method
def get_updates(
    state: TelegramState, offset: int = 0, limit: int = 100, timeout: int = 0, allowed_updates: list[str] | None = None
) -> list[Json]:
    if state.webhook:
        raise ApiError(
            409, "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete it first"
        )
    if allowed_updates is not None:
        state.allowed_updates = allowed_updates
    state.confirm(offset)
    state.changed.wait_for(lambda: state.updates, timeout)
    return state.updates[:limit]


@method
def set_webhook(
    state: TelegramState,
    url: str,
    secret_token: str | None = None,
    max_connections: int = 40,
    allowed_updates: list[str] | None = None,
) -> bool:
    state.pace("webhook", 0, (1, 1))
    require(url.startswith("https://"), "bad webhook: An HTTPS URL must be provided for webhook")
    require(
        urlsplit(url).port in (None, 443, 80, 88, 8443),
        "bad webhook: Webhook can be set up only on ports 80, 88, 443 or 8443",
    )
    require(re.fullmatch(r"[\w-]{1,256}", secret_token or "-", re.ASCII), "secret token contains unallowed characters")
    if allowed_updates is not None:
        state.allowed_updates = allowed_updates
    state.webhook = {"url": url, "max_connections": max_connections, "_secret": secret_token}
    return True


@method
def delete_webhook(state: TelegramState, drop_pending_updates: bool = False) -> bool:
    if drop_pending_updates:
        state.updates.clear()
    state.webhook = {}
    return True


@method
def get_webhook_info(state: TelegramState) -> Json:
    return {"url": "", "has_custom_certificate": False, "pending_update_count": len(state.updates)} | state.webhook


@method
def set_my_commands(
    state: TelegramState, commands: list[Json], scope: Json | None = None, language_code: str = ""
) -> bool:
    key = _menu_key(state, scope, language_code)
    require(len(commands) <= 100, "BOT_COMMANDS_TOO_MUCH")
    for command in commands:
        require(re.fullmatch(r"[a-z0-9_]{1,32}", command["command"]), "BOT_COMMAND_INVALID")
        require(1 <= len(command["description"]) <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")
    state.menus.pop(key, None)
    if commands:
        state.menus[key] = commands
    state.touch()
    return True


@method
def delete_my_commands(state: TelegramState, scope: Json | None = None, language_code: str = "") -> bool:
    return set_my_commands(state, [], scope, language_code)


@method
def get_my_commands(state: TelegramState, scope: Json | None = None, language_code: str = "") -> list[Json]:
    return state.menus.get(_menu_key(state, scope, language_code), [])


def _menu_key(state: TelegramState, scope: Json | None, language_code: str) -> tuple[int | None, str]:
    require(re.fullmatch("([a-z]{2})?", language_code), "invalid language code specified")
    if not scope or scope.get("type") == "default":
        return None, language_code
    require(scope.get("type") == "chat", "the stand-in knows only the scopes default and chat")
    require(scope.get("chat_id") in state.chats, "chat not found")
    return scope["chat_id"], language_code
