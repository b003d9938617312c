"""Expires the approval requests that nobody answered in time, so that no job waits for ever."""

from dormouse import clock
from dormouse.approvals import editing, store
from dormouse.approvals.record import Answer, Approval
from dormouse.configuration.access import ACCESS, Access
from dormouse.messaging import delays
from dormouse.messaging.inbox import Inbox
from dormouse.monitoring import audit
from dormouse.storage import config_table


def run() -> None:
    for approval in store.waiting(overdue=True):
        if _is_held_up(approval):
            continue
        if editing.was_relayed(approval):  # Nobody said what to change.
            editing.end_relay(approval)
            continue
        # It is taken off the waiting list last, so that the next sweep finishes what a crash cut short.
        answer = store.answer(approval.id, Answer(choice="expired", at=clock.now()), stays_listed=True)
        if answer and answer.choice == "expired":
            store.notify_conversation(approval, answer.at)
            audit.note_approval(approval.model_copy(update={"answer": answer}), "expired")
            store.answer(approval.id, answer)


def _is_held_up(approval: Approval) -> bool:
    """Returns whether an outage may have kept the request from being sent, or a timely answer from being read."""
    if delays.find(approval.conversation):
        return True
    chats = {approval.conversation.chat_id, config_table.read(Access, ACCESS).owner_id, *approval.approvers}
    commands = (entry for chat_id in chats if chat_id for entry in Inbox.of_commands(chat_id).waiting())
    return any(approval.id in entry.said.text and entry.received < approval.expires_at for entry in commands)
