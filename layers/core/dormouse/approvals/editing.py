"""Carries what a person wants changed in a request, after they have pressed Edit, to the conversation that made it.

Where that is the conversation of the button, their next message reaches its model like any other. Otherwise, as for a
member's or a task's request, the button's conversation passes that message on, if it comes within `EDIT_SECONDS`.
"""

from dormouse import clock
from dormouse.approvals import store
from dormouse.approvals.record import EDIT_PREFIX, EDIT_SECONDS, Answer, Approval
from dormouse.identity import Caller, Conversation
from dormouse.messaging import inbox
from dormouse.messaging.entry import InboxEntry, MessageContent


def is_relayed(approval: Approval, place: Conversation) -> bool:
    return place.key != approval.conversation.key


def was_relayed(approval: Approval) -> bool:
    """Returns whether a request was edited elsewhere. Only `end_relay` may take such a one off the waiting list."""
    return approval.answer is not None and approval.answer.is_relayed


def begin_relay(approval: Approval, answer: Answer, who: Caller, place: Conversation) -> None:
    """Has this conversation pass on the person's next message. Safe to repeat."""
    store.await_change(approval.id, answer.at + EDIT_SECONDS)
    entry = InboxEntry(
        id=EDIT_PREFIX + approval.id,
        at=int(answer.at),
        received=answer.at,
        kind="answer",
        conversation=place,
        caller=who,
        said=MessageContent(),
        approval=approval.id,
    )
    inbox.post(entry)


def end_relay(approval: Approval, change: str = "", *, message: str = "", is_outside: bool = False) -> None:
    """Tells the request's conversation what to change, or that nothing came. Only the first to do so is heard.

    `message` is the id of the inbox entry that gave the change.
    """
    store.notify_conversation(approval, clock.now(), change, is_outside=is_outside)
    store.stop_awaiting_change(approval.id, message)
