"""/forget: asks for the preview of forgetting a text, and handles that preview's buttons."""

from typing import cast, get_args

from dormouse.forgetting import requests
from dormouse.forgetting.phrases import UnusableTextError
from dormouse.i18n import tr, translatable
from dormouse_control.command_io import CommandRequest, UsageError

USAGE = translatable(
    "Send /forget and the words themselves, such as /forget 12 Elm Street. I show where I keep them, and remove them "
    "when you tap. If you do not have the exact words, ask me instead: “forget my address”."
)


def forget(request: CommandRequest) -> str:
    """Hands the text to the eraser, which sends the preview. Only a button answers that."""
    entry = request.entry
    if entry.by_button:
        return _answer(request)
    if not request.argument:
        raise UsageError(tr(USAGE))
    origin = f"{entry.conversation.chat_id}:{entry.id}:{entry.at}"
    try:
        requests.submit(origin, [request.argument], entry.conversation, entry.caller, message_id=entry.said.message_id)
    except UnusableTextError as error:
        raise UsageError(str(error)) from None
    return ""


def _answer(request: CommandRequest) -> str:
    id_, _, choice = request.argument.partition(" ")
    asked = requests.find_open(id_)
    if asked is None or choice not in get_args(requests.Choice):
        return tr("That preview is no longer open. Send /forget again.")
    if not (request.is_from_owner or request.entry.caller.user_id == asked.caller.user_id):
        raise UsageError(tr("That is not yours to answer."))
    if requests.answer(id_, cast(requests.Choice, choice)) != choice:
        return tr("That has been answered already.")
    return tr("Cancelled. Nothing was removed.") if choice == "cancel" else ""
