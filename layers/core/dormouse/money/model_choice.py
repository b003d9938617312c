"""Checks the model that someone names for a task, an event source or a sub-agent."""

import re
from difflib import get_close_matches

from dormouse.configuration import preferences
from dormouse.i18n import tr
from dormouse.identity import Conversation, Role
from dormouse.llm import choices
from dormouse.money.prices import MODELS, PRICES, UNKNOWN, Prices
from dormouse.runtime import env_vars
from dormouse.storage import config_table
from dormouse.text import shorten


class ModelChoiceError(ValueError):
    """A model is refused. The message says why, and what to choose instead."""


def checked(name: str, where: Conversation, role: Role) -> str | None:
    """Returns the choice to store for a job of this chat, or None for `default`, which follows the chat.

    A model must have a price or be in use already, since nobody is there to see a job fail on a misspelt one. Only the
    owner may choose one that costs more than the chat's. It reads the config table.
    """
    if (choice := choices.parse(name)) is None:
        return None
    (bot, chat), prices = preferences.of_chat(where.chat_id), config_table.read(Prices, PRICES)
    model, chats_model = choices.model_id(choice), chat.model(bot)
    is_in_use = model in (chats_model, bot.model, env_vars.MODEL(), env_vars.CHEAP_MODEL())
    if not is_in_use and not (re.fullmatch(preferences.MODEL_ID, model, re.ASCII) and prices.rate(model)):
        raise ModelChoiceError(unknown_model(choice, prices))
    rate, chats_rate = prices.rate(model) or UNKNOWN, prices.rate(chats_model) or UNKNOWN
    if role is not Role.OWNER and (rate.input > chats_rate.input or rate.output > chats_rate.output):
        models = {"model": model, "usual": chats_model}
        raise ModelChoiceError(
            tr("Only the owner may choose {model}: it costs more than this chat's {usual}.", **models)
        )
    return choice


def unknown_model(name: str, prices: Prices) -> str:
    """Returns the error for a name that is no known model's."""
    names = [choices.SMALL, *choices.SHORT_NAMES]
    close = get_close_matches(name[:100].lower(), [*names, *MODELS, *prices.models], 1)
    sentences = (
        tr("I know no model “{name}”.", name=shorten(name, 100)),
        tr("Did you mean {name}?", name=close[0]) if close else "",
        tr("Choose {names}, default or a Claude model's id.", names=", ".join(names)),
        tr("Any other model needs a price in prices.json first."),
    )
    return " ".join(filter(None, sentences))
