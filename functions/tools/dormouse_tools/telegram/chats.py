"""Decides which chat and messages a call may touch, and words Telegram's failures for the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import Field

from dormouse.configuration import preferences
from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.messaging import history
from dormouse.sdk import CallContext, Role, ToolError, grants
from dormouse.storage import config_table
from dormouse.storage.table import Value
from dormouse.telegram.errors import RefusedError, UnavailableError

GRANTS = grants.table("config", "BatchGetItem")
"""The grants needed to find the scope of another chat, which may be a group that became a supergroup."""

ONLY_SHOWS = "It only shows something new to the people who would read the reply."

ChatId = Annotated[int | None, Field(description="Default: this chat.")]
MessageId = Annotated[int, Field(gt=0)]


def target(context: CallContext, chat_id: int | None, thread_id: int | None = None) -> Conversation:
    """Returns the conversation that a call addresses. Only the owner may name another chat."""
    here = context.conversation
    if chat_id is None or chat_id in (here.chat_id, here.scope):
        return here.model_copy(update={"thread_id": thread_id or here.thread_id})
    if context.caller.role is not Role.OWNER:
        raise ToolError("chat_id: only the owner may name another chat. Leave it out to use this one.")
    former_id = config_table.read(preferences.ChatPreferences, preferences.chat_id(chat_id)).former_id
    return Conversation(chat_id=chat_id, thread_id=thread_id, former_id=former_id)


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
