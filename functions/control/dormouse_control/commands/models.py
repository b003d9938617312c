"""/model and /think: show and choose a chat's model, and how hard it thinks."""

import re

from dormouse.configuration import group_upgrades, preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.preferences import GENERAL, BotPreferences
from dormouse.i18n import tr, translatable
from dormouse.identity import Conversation
from dormouse.llm import choices
from dormouse.llm.choices import EFFORTS, USUAL_EFFORT, Effort
from dormouse.money.prices import PRICES, Prices
from dormouse.storage import config_table
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError
from dormouse_control.settings import end_times, store

OTHER_CHAT = re.compile(r"(?:(?:user|group)\s+)?(-?[1-9][0-9]{0,15})(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
MEANINGS: dict[Effort, str] = {
    "low": translatable("the quickest and cheapest"),
    "medium": translatable("the default, and enough for most things"),
    "high": translatable("slower and costs more, for hard problems"),
    "xhigh": translatable("slower than high, and costs more again"),
    "max": translatable("the slowest, and can cost several times as much"),
}


def model(request: CommandRequest) -> CommandReply | str:
    first, name = [*request.argument.split(maxsplit=1), "", ""][:2]
    if first.lower() == "all":
        return _model_for_all(request, name)
    chat, name = _named_chat(request)
    if not name:
        return _with_model_buttons(request, _model_status(request, chat), _command("model", request, chat))
    request.require_owner()
    changed = store.change_chat(chat, {"chosen_model": _parse_model(name)})
    chosen = changed.model(config_table.read(BotPreferences, GENERAL))
    if _is_here(request, chat):
        text = tr("From the next turn, in this chat, I answer with {model}.", model=chosen)
    else:
        text = tr("From the next turn, in chat {chat}, I answer with {model}.", chat=chat.chat_id, model=chosen)
    return text + _price_warning(chosen, _command("model", request, chat))


def _model_status(request: CommandRequest, chat: Conversation) -> str:
    bot, own = preferences.of_chat(chat.chat_id)
    if _is_here(request, chat):
        text = tr("In this chat I answer with {model}.", model=own.model(bot))
    else:
        text = tr("In chat {chat} I answer with {model}.", chat=chat.chat_id, model=own.model(bot))
    text += end_times.note(own, "chosen_model", request.entry.caller)
    if own.chosen_model:
        return text + " " + tr("Chats without a model of their own have {model}.", model=bot.model)
    return text + " " + tr("That is my default.")


def _model_for_all(request: CommandRequest, name: str) -> CommandReply | str:
    request.require_owner()
    if name:
        update = {"chosen_model": _parse_model(name)}
        config_table.change(BotPreferences, GENERAL, lambda old: old.model_copy(update=update))
    bot, own = preferences.of_chat(request.conversation.chat_id)
    kept = ""
    if own.chosen_model:
        kept = " " + tr("This chat keeps {model} until you send /model default.", model=own.model(bot))
    if not name:
        text = tr("Now, in every chat without a model of its own, I answer with {model}.", model=bot.model)
        return _with_model_buttons(request, text + kept, "/model all")
    text = tr("From the next turn, in every chat without a model of its own, I answer with {model}.", model=bot.model)
    return text + _price_warning(bot.model, "/model all") + kept


def _with_model_buttons(request: CommandRequest, text: str, command: str) -> CommandReply | str:
    if not request.is_from_owner:
        return text + " " + tr("Only my owner can change it.")
    buttons = {name.title(): f"{command} {name}" for name in choices.SHORT_NAMES}
    return CommandReply(f"{text}\n\n{_model_usage()}", (buttons | {tr("Default"): f"{command} default"},))


def _model_usage() -> str:
    return tr(
        "/model NAME sets this chat's, /model all NAME every chat's that has none of its own, and /model 12345 NAME "
        "that of a user or group from /access. NAME is {names}, a model's id, or default to undo it.",
        names=", ".join((*choices.SHORT_NAMES, choices.SMALL)),
    )


def _parse_model(name: str) -> str | None:
    """Returns the choice to store. A name with no price is taken too: another server may have such a model."""
    if not re.fullmatch(preferences.MODEL_ID, name, re.ASCII):
        raise UsageError(tr("That is not a model's name.") + f" {_model_usage()}")
    return choices.parse(name)


def _price_warning(model_id: str, command: str) -> str:
    if config_table.read(Prices, PRICES).rate(model_id):
        return ""
    return " " + tr("I do not know it; {command} default goes back.", command=command)


def think(request: CommandRequest) -> CommandReply | str:
    chat, word = _named_chat(request)
    if not (word := word.lower()):
        levels = "\n".join(f"{level} – {tr(text)}" for level, text in MEANINGS.items())
        price = tr("Thinking is paid for like the answer itself.")
        allowed, command = store.allowed_efforts(request.entry.caller, chat), _command("think", request, chat)
        rows = (allowed, ("default",)) if allowed else ()
        buttons = tuple({each: f"{command} {each}" for each in row} for row in rows)
        return CommandReply(f"{_effort_status(request, chat)}\n\n{price}\n{levels}", buttons)
    if word not in (*EFFORTS, "default"):
        raise UsageError(tr("Send /think and one of {levels} or default.", levels=", ".join(EFFORTS)))
    effort = None if word == "default" else word
    store.require_effort_allowed(request.entry.caller, chat, effort)
    store.change_chat(chat, {"effort": effort})
    return _effort_status(request, chat)


def _effort_status(request: CommandRequest, chat: Conversation) -> str:
    bot, own = preferences.of_chat(chat.chat_id)
    wanted, model_id = own.effort or USUAL_EFFORT, own.model(bot)
    if _is_here(request, chat):
        text = tr("In this chat my thinking effort is {level}.", level=wanted)
    else:
        text = tr("In chat {chat} my thinking effort is {level}.", chat=chat.chat_id, level=wanted)
    if not choices.takes_effort(model_id):
        meaning = tr("But {model} takes no effort setting, so it applies only with another model.", model=model_id)
    elif (sent := choices.effort_for(model_id, wanted)) != wanted:
        meaning = tr("But {model} lacks that level, so it gets {level}.", model=model_id, level=sent)
    else:
        meaning = tr("That is {meaning}.", meaning=tr(MEANINGS[wanted]))
    return f"{text} {meaning}{end_times.note(own, 'effort', request.entry.caller)}"


def _named_chat(request: CommandRequest) -> tuple[Conversation, str]:
    """Returns the chat whose id the argument starts with, or else this one, and the rest of the argument."""
    if not (found := OTHER_CHAT.fullmatch(request.argument)):
        return request.conversation, request.argument
    request.require_owner()
    chat = group_upgrades.current(Conversation(chat_id=int(found[1])))
    if not config_table.read(Access, ACCESS).serves(chat):
        raise UsageError(tr("I serve no user or group {id}. /access shows whom I serve.", id=found[1]))
    return chat, found[2] or ""


def _is_here(request: CommandRequest, chat: Conversation) -> bool:
    return chat.chat_id == request.conversation.chat_id


def _command(name: str, request: CommandRequest, chat: Conversation) -> str:
    """Returns the start of a command that is about this chat."""
    return f"/{name}" if _is_here(request, chat) else f"/{name} {chat.chat_id}"
