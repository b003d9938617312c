"""/model and /think: show and choose a chat's model, and how hard it thinks."""

import re

from dormouse.configuration import group_upgrades, preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.preferences import GENERAL, BotPreferences, ChatPreferences
from dormouse.identity import Conversation
from dormouse.llm import choices
from dormouse.llm.choices import EFFORTS, USUAL_EFFORT, Effort
from dormouse.money.prices import PRICES, Prices
from dormouse.storage import config_table
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

OTHER_CHAT = re.compile(r"(?:(?:user|group)\s+)?(-?[1-9][0-9]{0,15})(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
MODEL_USAGE = (
    "/model NAME sets this chat's, /model all NAME every chat's that has none of its own, and /model 12345 NAME that "
    f"of a user or group from /access. NAME is {', '.join(choices.SHORT_NAMES)}, {choices.SMALL}, a model's id, or "
    "default to undo it."
)
THINK_USAGE = f"Send /think and one of {', '.join(EFFORTS)} or default."
MEANINGS: dict[Effort, str] = {
    "low": "the quickest and cheapest",
    "medium": "the default, and enough for most things",
    "high": "slower and costs more, for hard problems",
    "xhigh": "slower than high, and costs more again",
    "max": "the slowest, and can cost several times as much",
}
MEMBERS_EFFORTS = EFFORTS[: EFFORTS.index(USUAL_EFFORT) + 1]


def model(request: CommandRequest) -> CommandReply | str:
    first, name = [*request.argument.split(maxsplit=1), "", ""][:2]
    if first.lower() == "all":
        return _model_for_all(request, name)
    chat, name = _named_chat(request)
    if not name:
        bot, own = preferences.of_chat(chat.chat_id)
        whose = f"Chats without a model of their own have {bot.model}." if own.chosen_model else "That is my default."
        text = f"{_place(request, chat).capitalize()} I answer with {own.model(bot)}. {whose}"
        return _with_model_buttons(request, text, _command("model", request, chat))
    request.require_owner()
    chosen = _change(chat, chosen_model=_parse_model(name)).model(config_table.read(BotPreferences, GENERAL))
    warning = _price_warning(chosen, _command("model", request, chat))
    return f"From the next turn, {_place(request, chat)}, I answer with {chosen}.{warning}"


def _model_for_all(request: CommandRequest, name: str) -> CommandReply | str:
    request.require_owner()
    if name:
        update = {"chosen_model": _parse_model(name)}
        config_table.change(BotPreferences, GENERAL, lambda old: old.model_copy(update=update))
    bot, own = preferences.of_chat(request.conversation.chat_id)
    text = f"in every chat without a model of its own, I answer with {bot.model}."
    kept = f" This chat keeps {own.model(bot)} until you send /model default." if own.chosen_model else ""
    if not name:
        return _with_model_buttons(request, f"Now, {text}{kept}", "/model all")
    return f"From the next turn, {text}{_price_warning(bot.model, '/model all')}{kept}"


def _with_model_buttons(request: CommandRequest, text: str, command: str) -> CommandReply | str:
    if not request.is_from_owner:
        return f"{text} Only my owner can change it."
    buttons = {name.title(): f"{command} {name}" for name in (*choices.SHORT_NAMES, "default")}
    return CommandReply(f"{text}\n\n{MODEL_USAGE}", (buttons,))


def _parse_model(name: str) -> str | None:
    """Returns the choice to store. A name with no price is taken too: another server may have such a model."""
    if not re.fullmatch(preferences.MODEL_ID, name, re.ASCII):
        raise UsageError(f"That is not a model's name. {MODEL_USAGE}")
    return choices.parse(name)


def _price_warning(model_id: str, command: str) -> str:
    if config_table.read(Prices, PRICES).rate(model_id):
        return ""
    return f" I do not know it; {command} default goes back."


def think(request: CommandRequest) -> CommandReply | str:
    chat, word = _named_chat(request)
    allowed = EFFORTS if request.is_from_owner else MEMBERS_EFFORTS if chat.is_private else ()
    if not (word := word.lower()):
        levels = "\n".join(f"{level} – {text}" for level, text in MEANINGS.items())
        text = f"{_effort_status(request, chat)}\n\nThinking is paid for like the answer itself.\n{levels}"
        rows = (allowed, ("default",)) if allowed else ()
        command = _command("think", request, chat)
        return CommandReply(text, tuple({each: f"{command} {each}" for each in row} for row in rows))
    if word not in (*EFFORTS, "default"):
        raise UsageError(THINK_USAGE)
    if not allowed:
        raise UsageError("In a group, only my owner can change that.")
    if word not in (*allowed, "default"):
        raise UsageError(f"Only my owner can choose more than {USUAL_EFFORT}, since it costs more.")
    _change(chat, effort=None if word == "default" else word)
    return _effort_status(request, chat)


def _effort_status(request: CommandRequest, chat: Conversation) -> str:
    bot, own = preferences.of_chat(chat.chat_id)
    wanted, model_id = own.effort or USUAL_EFFORT, own.model(bot)
    text = f"{_place(request, chat).capitalize()} my thinking effort is {wanted}."
    if not choices.takes_effort(model_id):
        return f"{text} But {model_id} takes no effort setting, so it applies only with another model."
    if (sent := choices.effort_for(model_id, wanted)) != wanted:
        return f"{text} But {model_id} lacks that level, so it gets {sent}."
    return f"{text} That is {MEANINGS[wanted]}."


def _named_chat(request: CommandRequest) -> tuple[Conversation, str]:
    """Returns the chat whose id the argument starts with, or else this one, and the rest of the argument."""
    if not (found := OTHER_CHAT.fullmatch(request.argument)):
        return request.conversation, request.argument
    request.require_owner()
    chat = group_upgrades.current(Conversation(chat_id=int(found[1])))
    if not config_table.read(Access, ACCESS).serves(chat):
        raise UsageError(f"I serve no user or group {found[1]}. /access shows whom I serve.")
    return chat, found[2] or ""


def _place(request: CommandRequest, chat: Conversation) -> str:
    return "in this chat" if chat.chat_id == request.conversation.chat_id else f"in chat {chat.chat_id}"


def _command(name: str, request: CommandRequest, chat: Conversation) -> str:
    """Returns the start of a command that is about this chat."""
    return f"/{name}" if chat.chat_id == request.conversation.chat_id else f"/{name} {chat.chat_id}"


def _change(chat: Conversation, **fields: str | None) -> ChatPreferences:
    id_ = preferences.chat_id(chat.chat_id)
    return config_table.change(ChatPreferences, id_, lambda old: old.model_copy(update=fields))
