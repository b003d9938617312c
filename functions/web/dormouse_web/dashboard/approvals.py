"""The routes that list and answer waiting approval requests, just as the chat does."""

from typing import Literal

from dormouse import clock
from dormouse.approvals import answering, sentences, store, wording
from dormouse.approvals.record import Approval
from dormouse.approvals.shown_text import escape_invisible
from dormouse.identity import Conversation
from dormouse_web.dashboard.route_io import ApiError, Fields, Json, Request

MAX_LISTED_BYTES = 400_000


class ChoiceBody(Fields):
    """The body that answers an approval request."""

    choice: Literal["once", "task", "always", "deny"]


def waiting(request: Request) -> Json:
    """Returns the requests that wait. Each is shown whole, so a few long ones leave the others for later."""
    approvals, size = [each for each in store.waiting() if each.may_be_answered_by(request.owner)], 0
    reader = sentences.Reader(request.owner, Conversation(chat_id=request.owner.user_id))
    shown: list[Json] = []
    for approval in approvals:
        if (size := size + len(approval.model_dump_json().encode())) > MAX_LISTED_BYTES and shown:
            break
        shown.append(_to_json(approval, reader))
    return {"waiting": len(approvals), "approvals": shown}


def answer(request: Request, id_: str) -> Json:
    choice = request.body(ChoiceBody).choice
    if (approval := store.find(id_)) is None or not approval.may_be_answered_by(request.owner):
        raise ApiError(404, "There is no such request.")
    if choice not in _choices(approval):
        raise ApiError(400, f"choice: this request takes {', '.join(_choices(approval))}.")
    try:
        # The same answer again counts as the same button press, so a request that died half way can be repeated.
        return {
            "result": answering.apply_answer(approval, choice, request.owner, tap=f"api:{choice}", received=clock.now())
        }
    except (answering.RefusedError, answering.SettledError) as error:
        raise ApiError(409, str(error)) from None


def _choices(approval: Approval) -> list[str]:
    choices = ["once"]
    if approval.task_grants:
        choices.append("task")
    if approval.may_stand:
        choices.append("always")
    return [*choices, "deny"]


def _to_json(approval: Approval, reader: sentences.Reader) -> Json:
    described = sentences.describe(approval, reader)
    return approval.model_dump(include={"id", "asked_at", "expires_at"}) | {
        "chat_id": approval.conversation.chat_id,
        "conversation": approval.conversation.key,
        "user_id": approval.caller.user_id,
        "name": approval.caller.name,
        "chat_name": sentences.chat_name(approval),
        "sentences": [each.sentence for each in described],
        "details": [_details(each) for each in described],
        "reasons": wording.reasons(approval),
        "calls": [
            {"tool": call.name, "args": call.arguments, "reason": call.reason, "action": wording.action(call)}
            for call in approval.calls
        ],
        "choices": _choices(approval),
        "covers": wording.describe_rules(approval.task_grants, approval),
        "always_covers": wording.describe_rules(approval.grants, approval),
    }


def _details(description: sentences.Description) -> Json:
    """Returns what a card lists under a sentence, with every value whole."""
    return {
        "notes": [escape_invisible(each) for each in (*description.notes, *description.quoted_notes)],
        "values": [
            {"label": each.label, "text": "\n".join(map(escape_invisible, each.text.split("\n")))}
            for each in description.listed
        ],
    }
