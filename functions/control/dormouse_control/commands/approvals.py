"""/approve: handles the buttons of an approval request, and lists the requests that wait."""

from typing import cast

from dormouse.approvals import answering, editing, store, wording
from dormouse.approvals.record import Approval, Choice
from dormouse.approvals.sentences import Reader
from dormouse.i18n import tr
from dormouse.policy import connections
from dormouse.telegram.pieces import MAX_UNITS
from dormouse.text import utf16_length
from dormouse_control import connection_choices
from dormouse_control.command_io import CommandReply, CommandRequest, Document, UsageError
from dormouse_control.pressed_buttons import close_row

MAX_SHOWN = 5
CHOICES = ("once", "task", "always", "deny", "edit")


def approve(request: CommandRequest) -> CommandReply | str:
    """Answers the approval request whose button was pressed, or else lists those that wait.

    Only a button answers: it is on the message that shows the action, and typed words may be somebody's advice.
    """
    id_, _, choice = request.argument.partition(" ")
    if not request.entry.by_button or choice not in (*CHOICES, "show", "details", "drop", "reads"):
        return _list_waiting(request)
    if (approval := store.find(id_)) is None:
        return tr(answering.EXPIRED)
    if not approval.may_be_answered_by(request.entry.caller):
        raise UsageError(tr("That is not yours to answer."))
    if choice in ("show", "details"):
        return _raw_calls(request, approval, as_file=choice == "show")
    if choice == "drop":
        return _drop_edit(id_)
    return _answer(request, approval, choice)


def _answer(request: CommandRequest, approval: Approval, choice: str) -> CommandReply | str:
    """Applies a button's choice. That of "reads" approves, and sets the request's connection to "read freely"."""
    if choice == "reads":
        request.require_owner()
        # First, so that the turn which the answer wakes finds it. A choice that was made since stands.
        if approval.answer is None and request.entry.received < approval.expires_at:
            connection_choices.store(approval.reads_from, "read_freely", if_none=True)
    entry, here = request.entry, request.conversation
    try:
        text = answering.apply_answer(
            approval,
            "once" if choice == "reads" else cast(Choice, choice),
            entry.caller,
            tap=entry.id,
            received=entry.received,
            place=here,
            message_id=entry.said.message_id,
        )
    except answering.SettledError as error:
        return str(error)
    except answering.RefusedError as error:
        raise UsageError(str(error)) from None
    if choice == "reads" and (server := connection_choices.find(approval.reads_from)).permission:
        text += f"\n🔌 {connections.label(server.name, server.permission)}"
    if choice == "edit" and editing.is_relayed(approval, here):
        # Edit is in a card's last row, so a second tap lands on this one's.
        return CommandReply(text, choices=({tr("Never mind"): f"/approve {approval.id} drop"}, close_row()))
    return CommandReply(text, is_plain=approval.is_plain)  # Another's request has the sign that says so.


def _drop_edit(id_: str) -> str:
    if (approval := store.find_awaiting_change(id_)) is None:
        return tr("I am no longer waiting for that change.")
    editing.end_relay(approval)
    return "🚫 " + tr("Then it counts as denied.")


def _raw_calls(request: CommandRequest, approval: Approval, *, as_file: bool) -> CommandReply:
    """Returns a request's calls as the model made them: in a message, or in a file if they are long."""
    reader = Reader(request.entry.caller, request.conversation)
    heading = wording.signed(tr("The whole request."), approval, reader)
    raw = "\n\n".join(map(wording.action, approval.calls))
    if as_file or utf16_length(heading + raw) >= MAX_UNITS - 2:
        return CommandReply(heading, document=Document(f"request-{approval.id}.txt", raw.encode()), keeps_buttons=True)
    return CommandReply(f"{heading}\n\n{raw}", keeps_buttons=True)


def _list_waiting(request: CommandRequest) -> CommandReply | str:
    here = request.conversation
    answerable = [each for each in store.waiting() if each.may_be_answered_by(request.entry.caller)]
    answerable = [each for each in answerable if here.is_private or each.conversation.scope == here.scope]
    if not answerable:
        return tr("Nothing waits for your approval.")
    reader = Reader(request.entry.caller, here)
    pieces = [
        piece
        for each in answerable[:MAX_SHOWN]
        for piece in wording.request(each, here, to_owner=request.is_from_owner, reader=reader)
    ]
    text = tr("Waiting for you: {count}.", count=len(answerable))
    if len(answerable) > MAX_SHOWN:
        text += " " + tr("Here are the first {count}.", count=MAX_SHOWN)
    return CommandReply(text, also=tuple((here, piece) for piece in pieces))
