"""/approve: the buttons of a request for approval, and the list of those that wait."""

from typing import cast

from dormouse.approvals import answering, store, wording
from dormouse.approvals.record import Approval, Choice
from dormouse_control.command_io import CommandReply, CommandRequest, Document, UsageError

MAX_SHOWN = 5
CHOICES = ("once", "task", "always", "deny")


def approve(order: CommandRequest) -> CommandReply | str:
    """Only a button answers: it is on the message that shows the action, and typed words may be somebody's advice."""
    id_, _, choice = order.argument.partition(" ")
    if not order.entry.by_button or choice not in (*CHOICES, "show"):
        return _waiting(order)
    if (approval := store.find(id_)) is None:
        return answering.EXPIRED
    if not _may_answer(order, approval):
        raise UsageError("That is not yours to answer.")
    if choice == "show":
        text = "\n\n".join(map(wording.action, approval.calls))
        return CommandReply(
            "The whole request.", document=Document(f"request-{id_}.txt", text.encode()), keeps_buttons=True
        )
    entry = order.entry
    try:
        return answering.give(approval, cast(Choice, choice), entry.caller, tap=entry.id, received=entry.received)
    except answering.SettledError as error:
        return str(error)
    except answering.RefusedError as error:
        raise UsageError(str(error)) from None


def _may_answer(order: CommandRequest, approval: Approval) -> bool:
    return order.is_owners or order.entry.caller.user_id in approval.approvers


def _waiting(order: CommandRequest) -> CommandReply | str:
    here = order.here
    mine = [each for each in store.waiting() if _may_answer(order, each)]
    mine = [each for each in mine if here.is_private or each.conversation.scope == here.scope]
    if not mine:
        return "Nothing waits for your approval."
    pieces = [piece for each in mine[:MAX_SHOWN] for piece in wording.request(each, here, to_owner=order.is_owners)]
    more = f" Here are the first {MAX_SHOWN}." * (len(mine) > MAX_SHOWN)
    return CommandReply(f"Waiting for you: {len(mine)}.{more}", also=tuple((here, piece) for piece in pieces))
