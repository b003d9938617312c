"""The Bot API method that sets the bot's reaction to a message."""

from telegram.constants import ReactionEmoji

from dormouse_cli.local.telegram.errors import require
from dormouse_cli.local.telegram.registry import method
from dormouse_cli.local.telegram.state import BOT, Json, TelegramState


@method
def set_message_reaction(
    state: TelegramState, chat_id: int, message_id: int, reaction: list[Json] | None = None
) -> bool:
    message = state.find(chat_id, message_id, "react")
    require(len(reaction or ()) <= 1, "REACTIONS_TOO_MANY")
    emoji = reaction[0].get("emoji") if reaction else None
    require(not reaction or emoji in set(ReactionEmoji), "REACTION_INVALID")
    state.save_message(message | {"_reactions": message.get("_reactions", {}) | {str(BOT["id"]): emoji}})
    return True
