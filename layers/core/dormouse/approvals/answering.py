"""Applies a person's answer to an approval request, whether it came from a button or from the dashboard."""

from dormouse import clock
from dormouse.approvals import store, wording
from dormouse.approvals.record import Answer, Approval, Choice
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Caller, Role
from dormouse.monitoring import audit
from dormouse.policy.rules import MAX_RULES, PERMISSIONS, Permissions
from dormouse.storage import config_table

EXPIRED = "That request has expired, so nothing was done."


class RefusedError(Exception):
    """This answer is not accepted, but the person may try another. The message is shown to them."""


class SettledError(Exception):
    """The request has expired or was already answered, so no answer can change it.

    The message is shown to the person.
    """


def apply_answer(approval: Approval, choice: Choice, who: Caller, *, tap: str, received: float) -> str:
    """Records an answer, wakes the conversation that waits for it, and returns what to tell the person.

    The caller must have checked that `who` may answer. Safe to repeat with the same `tap`.
    """
    if approval.answer is None and choice == "always":
        _check_may_always_allow(approval, who)
    now = clock.now()
    given = Answer(choice=choice, at=now, user_id=who.user_id, name=who.name, tap=tap)
    answer = store.answer(approval.id, Answer(choice="expired", at=now) if received >= approval.expires_at else given)
    if answer is None:
        raise SettledError(EXPIRED)
    approval = approval.model_copy(update={"answer": answer})
    if answer.choice == "expired":
        audit.note_approval(approval, "expired")
        store.notify_conversation(approval, answer.at)
        raise SettledError(EXPIRED)
    if answer.tap != tap:
        raise SettledError(f"That was already {'approved' if answer.approves else 'denied'} by {answer.name}.")
    audit.note_approval(approval, "approved" if answer.approves else "rejected")
    if config_table.read(Access, ACCESS).role_of(approval.caller.user_id, approval.conversation) is Role.STRANGER:
        raise RefusedError(f"{approval.caller.name} no longer has access, so nothing was done.")
    if answer.choice == "always":
        config_table.change(Permissions, PERMISSIONS, lambda old: old.with_rules(approval.grants))
    store.notify_conversation(approval, answer.at)
    return {
        "once": f"✅ Approved: {wording.names(approval)}.",
        "task": f"✅ Allowed for this task: {wording.describe_rules(approval.task_grants)}.",
        "always": f"✅ Always allowed: {wording.describe_rules(approval.grants)}. /permissions takes it back.",
        "deny": f"🚫 Denied: {wording.names(approval)}.",
    }[answer.choice]


def _check_may_always_allow(approval: Approval, who: Caller) -> None:
    if who.role is not Role.OWNER:
        raise RefusedError("Only my owner can do that.")
    if not approval.may_stand:
        raise RefusedError("No standing rule can cover this request.")
    if len(config_table.read(Permissions, PERMISSIONS).rules) + len(approval.grants) > MAX_RULES:
        raise RefusedError(f"There can be {MAX_RULES} rules. Revoke some with /permissions, or approve this once.")
