import re
from typing import Annotated

from pydantic import Field
from telegram.constants import ReactionEmoji

from dormouse.messaging import history
from dormouse.sdk import OTHER_CHAT, CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse.telegram import bot
from dormouse_tools.telegram import chats

VARIANTS = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")  # No reaction has a variation selector or a skin tone.


@tool(
    sentence=translatable("React with {emoji} to the message {message_id}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    carries_data_out=True,
    harmless="It changes only the bot's own reaction, which another replaces.",
    subjects=OTHER_CHAT,
    grants=chats.MESSAGE_GRANTS + grants.TELEGRAM,
    layers=("telegram",),
    timeout=30,
    icon="👍",
    keywords="like thumbs up heart acknowledge",
)
async def telegram_add_reaction(
    context: CallContext,
    message_id: chats.MessageId,
    emoji: Annotated[str, Field(max_length=16, description="Such as 👍 ❤ 🔥 🎉 👀 🤣")],
    chat_id: chats.ChatId = None,
) -> ToolResult:
    """React to a message with an emoji, in place of your earlier reaction."""
    target = chats.target_of_message(context, chat_id, message_id)
    emoji = VARIANTS.sub("", emoji.strip())
    if emoji not in set(ReactionEmoji):
        raise ToolError(f"emoji: Telegram allows only {' '.join(ReactionEmoji)}")
    with chats.as_tool_errors():
        await bot.call(lambda api: api.set_message_reaction(target.chat_id, message_id, emoji))
    own_id = bot.connect().token.partition(":")[0]
    chats.amend_history(target, message_id, **{history.REACTION + own_id: emoji})
    return ToolResult(text=f"Reacted with {emoji}.", said="" if target == context.conversation else None)
