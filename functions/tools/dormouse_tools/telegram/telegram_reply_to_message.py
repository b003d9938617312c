from dormouse.sdk import OTHER_CHAT, CallContext, Effect, Role, ToolResult, grants, tool, translatable
from dormouse_tools.telegram import chats, texts


@tool(
    sentence=translatable("Send a reply to {chat_id}: {text}"),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    carries_data_out=True,
    harmless=chats.ONLY_SHOWS,
    subjects=OTHER_CHAT,
    grants=chats.MESSAGE_GRANTS + grants.TELEGRAM,
    layers=("telegram",),
    timeout=30,
    icon="💬",
    keywords="quote answer respond",
)
async def telegram_reply_to_message(
    context: CallContext, reply_to_message_id: chats.MessageId, text: texts.Text, chat_id: chats.ChatId = None
) -> ToolResult:
    """Send a message as a reply to a particular earlier one."""
    to = chats.target(context, chat_id)
    return await texts.send(context, to, text, chats.reply_to(to, chat_id, reply_to_message_id))
