from dormouse import clock
from dormouse.sdk import OTHER_CHAT, CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse.telegram import bot
from dormouse_tools.telegram import chats, texts


@tool(
    sentence=translatable("Replace the text of the message {message_id}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    carries_data_out=True,
    subjects=OTHER_CHAT,
    grants=chats.MESSAGE_GRANTS + grants.TELEGRAM,
    layers=("telegram",),
    timeout=30,
    icon="✏️",
    keywords="change correct fix update typo",
)
async def telegram_edit_message(
    context: CallContext, message_id: chats.MessageId, text: texts.Text, chat_id: chats.ChatId = None
) -> ToolResult:
    """Replace the text of a message that you sent. This removes its buttons."""
    target = chats.target_of_message(context, chat_id, message_id)
    piece, *rest = texts.pieces_of(text)
    if rest:
        raise ToolError("text: it does not fit one message (4,096 characters, 100 formatted spans). Shorten it.")
    chats.check_may_change(context, target, message_id)
    with chats.as_tool_errors():
        await bot.edit(target.chat_id, message_id, piece)
    chats.amend_history(target, message_id, text=piece.bare_text, edited=int(clock.now()), marked=int(context.marked))
    return ToolResult(text=f"Edited message {message_id}.", said=text if target == context.conversation else None)
