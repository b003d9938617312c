from dormouse import clock
from dormouse.sdk import OTHER_CHAT, CallContext, Effect, Role, grants, tool, translatable
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError
from dormouse_tools.telegram import chats


@tool(
    sentence=translatable("Delete the message {message_id}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    carries_data_out=True,
    subjects=OTHER_CHAT,
    grants=chats.MESSAGE_GRANTS + grants.TELEGRAM,
    layers=("telegram",),
    timeout=30,
    icon="🗑️",
    keywords="remove unsend erase retract",
)
async def telegram_delete_message(
    context: CallContext, message_id: chats.MessageId, chat_id: chats.ChatId = None
) -> str:
    """Delete a message that is under 48 hours old."""
    target = chats.target_of_message(context, chat_id, message_id)
    chats.check_may_change(context, target, message_id)
    report = f"Deleted message {message_id}."
    with chats.as_tool_errors():
        try:
            await bot.call(lambda api: api.delete_message(target.chat_id, message_id))
        except RefusedError as error:
            if not error.mentions("message to delete not found"):
                raise
            report = f"This chat has no message {message_id}. It may have been deleted already."
    chats.amend_history(target, message_id, deleted=int(clock.now()))
    return report
