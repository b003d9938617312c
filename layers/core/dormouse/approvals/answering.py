"""Applies a person's answer to an approval request, whether it came from a button or from the dashboard."""

from dormouse import clock
from dormouse.accounts import holders
from dormouse.approvals import editing, store, wording
from dormouse.approvals.record import EDIT_SECONDS, Answer, Approval, Choice
from dormouse.approvals.sentences import Reader
from dormouse.configuration.access import ACCESS, Access
from dormouse.i18n import tr, translatable
from dormouse.identity import Caller, Conversation, Role
from dormouse.monitoring import audit
from dormouse.policy.rules import MAX_RULES, PERMISSIONS, Permissions
from dormouse.storage import config_table

EXPIRED = translatable("That request has expired, so nothing was done.")


class RefusedError(Exception):
    """This answer is not accepted, but the person may try another. The message is shown to them."""


class SettledError(Exception):
    """The request has expired or was already answered, so no answer can change it.

    The message is shown to the person.
    """


def apply_answer(
    approval: Approval,
    choice: Choice,
    who: Caller,
    *,
    tap: str,
    received: float,
    place: Conversation | None = None,
    message_id: int | None = None,
) -> str:
    """Records an answer, wakes the conversation that waits for it, and returns what to tell the person.

    The caller must have checked that `who` may answer. Safe to repeat with the same `tap`. A button is on the message
    `message_id` of the conversation `place`.
    """
    if approval.answer is None and choice == "always":
        _check_may_always_allow(approval, who)
    if choice == "edit" and approval.conversation.chat_id in holders.closed_to(who.user_id):
        raise RefusedError(tr(holders.CLOSED))  # The change would be an instruction to a turn that can read their mail.
    now, place = clock.now(), place or Conversation(chat_id=who.user_id)
    is_relayed = choice == "edit" and editing.is_relayed(approval, place)
    given = Answer(
        choice=choice, at=now, user_id=who.user_id, name=who.name, tap=tap, message_id=message_id, is_relayed=is_relayed
    )
    if received >= approval.expires_at:
        given = Answer(choice="expired", at=now)
    answer = store.answer(approval.id, given, stays_listed=given.is_relayed or editing.was_relayed(approval))
    if answer is None:
        raise SettledError(tr(EXPIRED))
    approval = approval.model_copy(update={"answer": answer})
    if answer.choice == "expired":
        audit.note_approval(approval, "expired")
        store.notify_conversation(approval, answer.at)
        raise SettledError(tr(EXPIRED))
    if answer.tap != tap:
        raise SettledError(_why_settled(answer))
    audit.note_approval(approval, "approved" if answer.approves else "rejected")
    if config_table.read(Access, ACCESS).role_of(approval.caller.user_id, approval.conversation) is Role.STRANGER:
        raise RefusedError(tr("{name} no longer has access, so nothing was done.", name=approval.caller.name))
    if answer.choice == "always":
        config_table.change(Permissions, PERMISSIONS, lambda old: old.with_rules(approval.grants))
    if is_relayed:
        editing.begin_relay(approval, answer, who, place)
    else:
        store.notify_conversation(approval, answer.at)
    reader = Reader(who, place)
    return wording.signed(_confirmation(approval, answer, reader), approval, reader)


def _confirmation(approval: Approval, answer: Answer, reader: Reader) -> str:
    what = wording.summary(approval, reader)
    if answer.choice == "task":
        covered = wording.describe_rules(approval.task_grants, approval)
        return "✅ " + tr("Allowed for this task: {calls}.", calls=covered)
    if answer.choice == "always":
        covered = wording.describe_rules(approval.grants, approval)
        return "✅ " + tr("Always allowed: {calls}. /permissions takes it back.", calls=covered)
    if answer.choice == "edit":
        return "✏️ " + tr("Not done: {request}", request=what) + "\n" + _ask_for_change(approval, reader.place)
    return (
        "✅ " + tr("Approved: {request}", request=what)
        if answer.approves
        else "🚫 " + tr("Denied: {request}", request=what)
    )


def _ask_for_change(approval: Approval, place: Conversation) -> str:
    sentences = [tr("What should I change?")]
    if not place.is_private:
        sentences.append(tr("Reply to this message."))
    if editing.is_relayed(approval, place):
        sentences.append(
            tr(
                "What you write next, within {count} minutes, goes to the conversation that asked.",
                count=EDIT_SECONDS // 60,
            )
        )
    return " ".join(sentences)


def _why_settled(answer: Answer) -> str:
    if answer.choice == "replaced":
        return tr("That request was replaced by a newer one, so nothing was done.")
    if answer.choice == "withdrawn":
        return tr("That request was withdrawn, so nothing was done.")
    if answer.choice == "edit":
        return tr("That request was withdrawn to be edited, so nothing was done.")
    if answer.approves:
        return tr("That was already approved by {name}.", name=answer.name)
    return tr("That was already denied by {name}.", name=answer.name)


def _check_may_always_allow(approval: Approval, who: Caller) -> None:
    if who.role is not Role.OWNER:
        raise RefusedError(tr("Only my owner can do that."))
    if not approval.may_stand:
        raise RefusedError(tr("No standing rule can cover this request."))
    if len(config_table.read(Permissions, PERMISSIONS).rules) + len(approval.grants) > MAX_RULES:
        raise RefusedError(
            tr("There can be {count} rules. Revoke some with /permissions, or approve this once.", count=MAX_RULES)
        )
