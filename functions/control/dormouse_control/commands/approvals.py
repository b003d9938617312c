"""/approve: handles the buttons of an approval request, and lists the requests that wait."""

from typing import cast

from dormouse.approvals import answering, store, wording
from dormouse.approvals.record import Approval, Choice
from dormouse_control.command_io import CommandReply, CommandRequest, Document, UsageError

MAX_SHOWN = 5
CHOICES = ("once", "task", "always", "deny")


def approve(request: CommandRequest) -> CommandReply | str:
    """Answers the approval request whose button was pressed, or else lists those that wait.

    Only a button answers: it is on the message that shows the action, and typed words may be somebody's advice.
    """
    id_, _, choice = request.argument.partition(" ")
    if not request.entry.by_button or choice not in (*CHOICES, "show"):
        return _list_waiting(request)
    if (approval := store.find(id_)) is None:
        return answering.EXPIRED
    if not _may_answer(request, approval):
        raise UsageError("That is not yours to answer.")
    if choice == "show":
        text = "\n\n".join(map(wording.action, approval.calls))
        return CommandReply(
            "The whole request.", document=Document(f"request-{id_}.txt", text.encode()), keeps_buttons=True
        )
    entry = request.entry
    try:
        return answering.apply_answer(
            approval, cast(Choice, choice), entry.caller, tap=entry.id, received=entry.received
        )
    except answering.SettledError as error:
        return str(error)
    except answering.RefusedError as error:
        raise UsageError(str(error)) from None


def _may_answer(request: CommandRequest, approval: Approval) -> bool:
    return request.is_from_owner or request.entry.caller.user_id in approval.approvers


def _list_waiting(request: CommandRequest) -> CommandReply | str:
    here = request.conversation
    answerable = [each for each in store.waiting() if _may_answer(request, each)]
    answerable = [each for each in answerable if here.is_private or each.conversation.scope == here.scope]
    if not answerable:
        return "Nothing waits for your approval."
    pieces = [
        piece
        for each in answerable[:MAX_SHOWN]
        for piece in wording.request(each, here, to_owner=request.is_from_owner)
    ]
    more = f" Here are the first {MAX_SHOWN}." if len(answerable) > MAX_SHOWN else ""
    return CommandReply(f"Waiting for you: {len(answerable)}.{more}", also=tuple((here, piece) for piece in pieces))
