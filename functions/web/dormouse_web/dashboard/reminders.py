"""The routes that list and change the reminders and tasks of every chat that is not closed to the owner."""

from collections.abc import Callable

from dormouse.accounts import holders
from dormouse.identity import Conversation, Role
from dormouse.reminders import changes, store, times, wording
from dormouse.reminders.record import Reminder, run_name
from dormouse.text import shorten
from dormouse_web.dashboard.chat_names import ChatNames
from dormouse_web.dashboard.route_io import ApiError, Json, Request

MAX_RUNS = 20
LISTED_CHARS = 300  # A thousand must fit one response.


def listed(request: Request) -> Json:
    is_visible = _visibility(request)
    visible = [each for each in store.live() if is_visible(each)]
    names = ChatNames((each.conversation.scope for each in visible), request.token.owner_id)
    return {"reminders": [_to_json(each, names) for each in visible]}


def runs(request: Request, id_: str) -> Json:
    reminder = _existing(request, id_)
    past = [
        run.model_dump(include={"due", "at", "outcome", "text"})
        | {"conversation": f"job:{run_name(reminder.id, run.due)}" if reminder.mode == "task" else None}
        for run in store.runs(reminder.id, MAX_RUNS)
    ]
    return {"text": reminder.text, "runs": past}


def change(request: Request, id_: str, verb: str) -> Json:
    reminder = _existing(request, id_)
    if reminder.default_task_name and verb == "cancel":
        raise ApiError(409, "A default task would come back. Pause it, or turn it off in default-reminders.json.")
    names = ChatNames([reminder.conversation.scope], request.token.owner_id)
    return _to_json(changes.edit(reminder.id, changes.EDITS[verb]), names)


def _visibility(request: Request) -> Callable[[Reminder], bool]:
    owner = request.owner
    here, closed = Conversation(chat_id=owner.user_id), holders.closed_to(owner.user_id)
    return lambda reminder: changes.is_visible(reminder, owner, here, closed)


def _existing(request: Request, id_: str) -> Reminder:
    if (reminder := store.find(int(id_))) and _visibility(request)(reminder):
        return reminder
    raise ApiError(404, f"There is no reminder {id_}.")


def _to_json(reminder: Reminder, names: ChatNames) -> Json:
    return reminder.model_dump(include={"id", "mode", "status", "due", "cron", "zone", "until", "failures"}) | {
        "text": shorten(reminder.text, LISTED_CHARS),
        "when": wording.when(reminder),
        "seed": reminder.default_task_name,
        "chat_id": reminder.conversation.chat_id,
        "chat_name": names.chat(reminder.conversation.scope),
        "creator": reminder.creator.name,
        "is_own": reminder.creator.role is Role.OWNER,
        "sender": reminder.sender.name if reminder.sender else None,
        "repeats": times.in_words(reminder.cron) if reminder.cron else None,
        "follows_calendar": reminder.meetings is not None,
    }
