from typing import Annotated

from pydantic import Field

from dormouse.sdk import OTHER_CHAT, CallContext, Effect, Role, ToolResult, grants, tool, translatable
from dormouse_tools.telegram import chats, texts


@tool(
    sentence=translatable("Send a message to {chat_id}: {text}"),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    carries_data_out=True,
    harmless=chats.ONLY_SHOWS,
    subjects=OTHER_CHAT,
    grants=chats.MESSAGE_GRANTS + grants.TELEGRAM,
    layers=("telegram",),
    timeout=30,
    icon="💬",
    everyday=True,
)
async def telegram_send_message(
    context: CallContext,
    text: texts.Text,
    chat_id: chats.ChatId = None,
    buttons: Annotated[
        list[texts.Label | texts.Link] | None,
        Field(max_length=12, description="Up to 64 characters each. A press comes back as input"),
    ] = None,
    reply_to_message_id: chats.MessageId | None = None,
    message_thread_id: Annotated[int | None, Field(description="Another topic")] = None,
) -> ToolResult:
    """Send a message now: with buttons, to another chat, or before long work. Your final answer needs no tool."""
    to = chats.target(context, chat_id, message_thread_id)
    return await texts.send(context, to, text, chats.reply_to(to, chat_id, reply_to_message_id), buttons or ())
