from dormouse.sdk import OTHER_CHAT, CallContext, Effect, Role, grants, tool, translatable
from dormouse.telegram import bot
from dormouse_tools.telegram import chats


@tool(
    sentence=translatable("Close the poll {message_id}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    carries_data_out=True,
    subjects=OTHER_CHAT,
    grants=chats.MESSAGE_GRANTS + grants.secret("bot-token"),
    layers=("telegram",),
    timeout=30,
    icon="📊",
    keywords="end vote results tally",
)
async def telegram_stop_poll(context: CallContext, message_id: chats.MessageId, chat_id: chats.ChatId = None) -> str:
    """Close a poll that you sent, and get its totals."""
    target = chats.target_of_message(context, chat_id, message_id)
    with chats.as_tool_errors():
        poll = await bot.call(lambda api: api.stop_poll(target.chat_id, message_id))
    totals = [f"{option.text}: {option.voter_count}" for option in poll.options]
    return "\n".join([f"Closed, with {poll.total_voter_count} voter(s): {poll.question}", *totals])
