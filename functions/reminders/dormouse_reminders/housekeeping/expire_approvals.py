"""Expires the approval requests that nobody answered in time, so that no job waits for ever."""

from dormouse import clock
from dormouse.approvals import store
from dormouse.approvals.record import Answer
from dormouse.monitoring import audit


def run() -> None:
    for approval in store.waiting(overdue=True):
        # It is taken off the waiting list last, so that the next sweep finishes what a crash cut short.
        answer = store.answer(approval.id, Answer(choice="expired", at=clock.now()), stays_listed=True)
        if answer and answer.choice == "expired":
            store.notify_conversation(approval, answer.at)
            audit.note_approval(approval.model_copy(update={"answer": answer}), "expired")
            store.answer(approval.id, answer)
