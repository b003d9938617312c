"""Reads and changes the settings that a conversation may change.

Who has access, the rules and the caps are not among them.
"""

import re
from collections.abc import Callable
from typing import Any, get_args

from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.configuration.preferences import GENERAL, MODEL_ID, BotPreferences
from dormouse.credentials import named_secrets
from dormouse.llm import choices
from dormouse.network import setting_parsers
from dormouse.network.rules import PROXY_PASSWORD, WEB, Backend, Proxy, WebSettings
from dormouse.sdk import ToolError
from dormouse.storage import config_table
from dormouse.tools.tool_names import GROUPS

RESET_WORDS = ("default", "none")
ON_OFF_WORDS = {"on": True, "true": True, "off": False, "false": False, **dict.fromkeys(RESET_WORDS, False)}


def _parse_search(value: str) -> str:
    if value.lower() not in get_args(Backend):
        raise ValueError(f"give one of {', '.join(get_args(Backend))}")
    return value.lower()


def _parse_domains(value: str) -> tuple[str, ...]:
    domains = tuple(dict.fromkeys(map(setting_parsers.domain, value.replace(",", " ").split())))
    if not 0 < len(domains) <= setting_parsers.MAX_DOMAINS:
        raise ValueError(f'give 1 to {setting_parsers.MAX_DOMAINS:,} domains, or "none"')
    return domains


WEB_PARSERS: dict[str, Callable[[str], Any]] = {
    "search": _parse_search,
    "search_url": setting_parsers.endpoint,
    "allowed_domains": _parse_domains,
    "blocked_domains": _parse_domains,
    "proxy": setting_parsers.proxy,
}
NAMES = ("model", "rich_messages", *(f"tool_groups.{group}" for group in GROUPS), *WEB_PARSERS)


def current() -> dict[str, str]:
    """Returns every changeable setting's value as text, by name."""
    documents = config_table.Snapshot(GENERAL, PLUGINS, WEB)
    web, groups = documents.read(WebSettings, WEB), documents.read(Plugins, PLUGINS).tool_groups
    return {
        "model": documents.read(BotPreferences, GENERAL).model,
        "rich_messages": "on" if documents.read(BotPreferences, GENERAL).rich_messages else "off",
        **{f"tool_groups.{group}": "on" if groups.get(group) else "off" for group in GROUPS},
        "search": web.search,
        "search_url": web.search_url or "none",
        "allowed_domains": ", ".join(web.allowed_domains) or "none",
        "blocked_domains": ", ".join(web.blocked_domains) or "none",
        "proxy": setting_parsers.proxy_url(web.proxy) if web.proxy else "none",
    }


def apply(name: str, value: str) -> None:
    """Parses `value` and stores it as the setting `name`. Raises `ToolError` if either is wrong."""
    if name not in NAMES:
        raise ToolError(f"name: these can be set: {', '.join(NAMES)}. For the rest, see action=settings.")
    try:
        if name == "model":
            _set_model(value)
        elif name == "rich_messages":
            _set_rich_messages(value)
        elif name in WEB_PARSERS:
            _set_web(name, value)
        else:
            _set_tool_group(name.partition(".")[2], value)
    except ValueError as error:
        raise ToolError(f"value: {str(error).rstrip('.')}. Nothing was changed.") from None


def _set_model(value: str) -> None:
    if not re.fullmatch(MODEL_ID, value, re.ASCII):
        raise ValueError(f'give {", ".join(choices.SHORT_NAMES)}, {choices.SMALL}, a model\'s id, or "default"')
    chosen = None if value.lower() in RESET_WORDS else choices.parse(value)
    config_table.change(BotPreferences, GENERAL, lambda old: old.model_copy(update={"chosen_model": chosen}))


def _set_rich_messages(value: str) -> None:
    is_on = value.lower() == "default" or _is_on(value)
    config_table.change(BotPreferences, GENERAL, lambda old: old.model_copy(update={"rich_messages": is_on}))


def _is_on(value: str) -> bool:
    if value.lower() not in ON_OFF_WORDS:
        raise ValueError("give on or off")
    return ON_OFF_WORDS[value.lower()]


def _set_tool_group(group: str, value: str) -> None:
    switched = {group: _is_on(value)}
    config_table.change(
        Plugins, PLUGINS, lambda old: old.model_copy(update={"tool_groups": old.tool_groups | switched})
    )


def _set_web(name: str, value: str) -> None:
    given = getattr(WebSettings(), name) if value.lower() in RESET_WORDS else WEB_PARSERS[name](value)

    def edit(old: WebSettings) -> WebSettings:
        new = old.model_copy(update={name: given})
        if new.search not in (old.search, "searxng"):
            new = new.model_copy(update={"search_url": None})  # The URL was the previous engine's.
        if new.search == "searxng" and not new.search_url:
            raise ValueError("searxng needs a search_url")
        if new.proxy and new.proxy != old.proxy:
            _check_password_may_go_to(new.proxy)
        return new

    config_table.change(WebSettings, WEB, edit)


def _check_password_may_go_to(proxy: Proxy) -> None:
    """Refuses a proxy with a user unless the proxy password is bound to its host.

    Otherwise one approved change could hand the stored password to any host.
    """
    hosts = named_secrets.listed().get(PROXY_PASSWORD, ())
    if proxy.user and not named_secrets.Secret("", hosts).may_go_to(proxy.host):
        raise ValueError(f"with a user, the owner must first send /secret set {PROXY_PASSWORD} {proxy.host}")
