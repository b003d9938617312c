"""Decides which chat and messages a call may touch, and words Telegram's failures for the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import Field

from dormouse.configuration import group_upgrades
from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.messaging import history
from dormouse.sdk import CallContext, Role, ToolError, grants
from dormouse.storage.table import Value
from dormouse.telegram.errors import RefusedError, UnavailableError

GRANTS = grants.table("config", "BatchGetItem")
"""The grants needed to find the scope of another chat, which may be a group that became a supergroup."""
MESSAGE_GRANTS = GRANTS + grants.table("messages", "GetItem")
"""The grants of a tool that also names a message, which may be from before that."""

ONLY_SHOWS = "It only shows something new to the people who would read the reply."

ChatId = Annotated[int | None, Field(description="Another chat")]
MessageId = Annotated[int, Field(gt=0)]


def target(context: CallContext, chat_id: int | None, thread_id: int | None = None) -> Conversation:
    """Returns the conversation that a call addresses. Only the owner may name another chat."""
    here = context.conversation
    if chat_id is None or context.scope_of(chat_id) == here.scope:
        addressed = here.model_copy(update={"thread_id": thread_id or here.thread_id})
        return addressed if chat_id in (None, here.chat_id) else group_upgrades.current(addressed)
    if context.caller.role is not Role.OWNER:
        raise ToolError("chat_id: only the owner may name another chat. Leave it out to use this one.")
    return group_upgrades.current(Conversation(chat_id=chat_id, thread_id=thread_id))


def target_of_message(context: CallContext, chat_id: int | None, message_id: int) -> Conversation:
    """Returns the conversation of a message that a call is to change."""
    conversation = target(context, chat_id)
    context.require_open(conversation.scope, "chat_id")
    if is_from_before_upgrade(conversation, chat_id, message_id):
        raise ToolError(
            f"message_id: {message_id} is from before the group became a supergroup, and can no longer be changed. "
            f"For a message sent since, give chat_id {conversation.chat_id}."
        )
    return conversation


def is_from_before_upgrade(conversation: Conversation, chat_id: int | None, message_id: int) -> bool:
    """Returns whether the ids name a message of a group's old chat. The supergroup gives that number to another."""
    if chat_id is None or chat_id != conversation.former_id:
        return False
    return history.find(Conversation(chat_id=chat_id), message_id) is not None


def reply_to(conversation: Conversation, chat_id: int | None, message_id: int | None) -> int | None:
    """Returns the id of the message to reply to, or None if there is none that can be replied to."""
    return None if message_id and is_from_before_upgrade(conversation, chat_id, message_id) else message_id


def check_may_change(context: CallContext, conversation: Conversation, message_id: int) -> None:
    """Refuses a member's change to a message that is neither the bot's nor their own.

    A bot that is an admin can delete anything in a group. A member does not get to borrow that right.
    """
    if context.caller.role is not Role.OWNER:
        message = history.find(conversation, message_id)
        if message is None or (message.direction != "out" and message.user_id != context.caller.user_id):
            raise ToolError(f"message_id: {message_id} is neither your reply nor this person's message in this chat.")


def amend_history(conversation: Conversation, message_id: int, **fields: Value) -> None:
    """Records a change to a message in the history, and only logs a failure.

    The change is already made in Telegram, so a failure here must not read as a failed call.
    """
    try:
        history.amend(conversation, message_id, **fields)
    except (BotoCoreError, ClientError):
        logger.exception("A change to a message is missing from the history")


@contextmanager
def as_tool_errors(done: str = "") -> Iterator[None]:
    """Turns Telegram's failures into `ToolError`. `done` says what the call had achieved before this request."""
    try:
        yield
    except RefusedError as error:
        raise ToolError(f"{done}Telegram refused: {error}") from None
    except UnavailableError as error:
        outcome = "Whether it took effect is unknown." if error.maybe_done else "It can be tried again later."
        raise ToolError(f"{done}{error} {outcome}") from None
