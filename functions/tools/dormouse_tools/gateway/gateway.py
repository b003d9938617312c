from typing import Annotated, Literal

from pydantic import Field

from dormouse import clock
from dormouse.configuration.plugins import PLUGINS
from dormouse.configuration.preferences import GENERAL, BotPreferences
from dormouse.credentials.redaction import redact
from dormouse.network.rules import WEB
from dormouse.sdk import (
    CallContext,
    Effect,
    Harmless,
    Role,
    Sentence,
    Subject,
    ToolError,
    ToolResult,
    grants,
    tool,
    translatable,
)
from dormouse.storage import config_table
from dormouse_tools.gateway import config_changes, status

TOOL_GROUPS = "tool_groups."


@tool(
    sentence=(
        Sentence(text=translatable("Look at my status"), when={"action": "status"}),
        Sentence(text=translatable("Look at my version"), when={"action": "version"}),
        Sentence(text=translatable("Look at my settings"), when={"action": "settings"}),
        Sentence(text=translatable("Change my setting {name} to {value}"), when={"action": "set"}),
        Sentence(text=translatable("Read my secrets again"), when={"action": "reload"}),
        Sentence(text=translatable("Set my proxy to {value}"), when={"action": "proxy"}),
        Sentence(text=translatable("Look at my proxy"), when={"action": "proxy"}),
    ),
    effect=Effect.REPEATABLE,
    role=Role.OWNER,
    asks="always",
    because=translatable("it changes my settings, for every chat."),
    unless={"value": (None,)},
    harmless=Harmless(
        reason="It changes no setting: it shows them, or has the stored secrets read again.", when={"value": (None, "")}
    ),
    subjects=(Subject(kind="name", argument="action", followed_by=("name", "value")),),
    grants=grants.table("config", "BatchGetItem")
    + grants.table("config", "PutItem", keys=(GENERAL, PLUGINS, WEB))
    + status.GRANTS,
    timeout=20,
    icon="⚙️",
    keywords="config configuration health model switch enable disable block domain search engine queue",
)
def gateway(
    context: CallContext,
    action: Literal["status", "version", "settings", "set", "reload", "proxy"],
    name: Annotated[str, Field(max_length=64, description="For set: a name that settings shows")] = "",
    value: Annotated[str, Field(max_length=20_000, description='Replaces the old one. "default" undoes it')] = "",
) -> str | ToolResult:
    """See this bot's status, version or settings, change a setting or the outbound proxy, or reload its secrets.

    proxy shows the web tools' proxy, or with a value (http://host:port or "none") sets it. reload makes a secret that
    was just replaced apply now. A change asks the owner by itself.
    """
    if not context.sees_every_scope:
        raise ToolError("This works only in the owner's private chat.")
    if (name and action != "set") or (value and action not in ("set", "proxy")):
        raise ToolError(f"{'name' if name else 'value'}: {action} takes none.")
    chat_id = context.conversation.chat_id
    match action:
        case "status":
            return status.status(context.caller.timezone, chat_id)
        case "version":
            return status.version()
        case "settings":
            return redact(status.all_settings(context.caller.timezone) + status.own_model_note(chat_id))
        case "reload":
            config_table.change(
                BotPreferences, GENERAL, lambda old: old.model_copy(update={"reloaded_at": clock.now()})
            )
            return "Reloaded: tools and the model's client read their secrets afresh. Settings are read every turn."
        case "proxy" if not value:
            return redact(f"proxy: {config_changes.current()['proxy']}")
        case _:
            changed = _set(name if action == "set" else "proxy", value.strip())
            note = status.own_model_note(chat_id) if name == "model" else ""
            return ToolResult(text=changed + note, changes_settings=name.startswith(TOOL_GROUPS))


def _set(name: str, value: str) -> str:
    if not value:
        raise ToolError('value: give one, or "default".')
    if redact(value) != value:
        raise ToolError("value: it seems to hold a password or key. The owner sets those with /secret.")
    before = config_changes.current().get(name)
    config_changes.apply(name, value)
    when = "from now on" if name.startswith(TOOL_GROUPS) else "from the next turn at the latest"
    return redact(f"{name} was {before}, and is {config_changes.current()[name]} {when}.")
