"""Tells people of work that stays delayed: once for each chat and cause, however much of its work waits."""

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Conversation
from dormouse.messaging import delays
from dormouse.messaging.delays import Delay
from dormouse.reminders import store, wording
from dormouse.reminders.record import parse_run_name
from dormouse.storage import config_table
from dormouse_reminders.sending import send_notice

WAITED_SECONDS = 240
NOTICE = "⚠️ {what} is held up. {reason}\nNothing is lost: I try again every five minutes, for all that waits."
FOR_OWNER = "/logs errors shows the cause. Once it is fixed, `dormouse dead-letters retry` tries again at once."
FOR_OWNER_OF_OTHER = "⚠️ Work for chat {chat_id} is held up. {reason} I try again every five minutes.\n" + FOR_OWNER
OWN_FAULTS = ("crash", "aws")


def run() -> None:
    every = delays.listed()
    told = {_subject(each) for each in every if each.is_told}
    is_owner_told = any(each.is_told and each.cause in OWN_FAULTS for each in every)
    for delay in filter(_is_news, every):
        if _subject(delay) not in told:
            _tell(delay, owner_too=not is_owner_told)
            told.add(_subject(delay))
            is_owner_told = is_owner_told or delay.cause in OWN_FAULTS
        delays.mark_told(delay)


def _subject(delay: Delay) -> tuple[int, str]:
    return delay.conversation.chat_id, "crash" if delay.cause in OWN_FAULTS else delay.cause


def _is_news(delay: Delay) -> bool:
    """Returns whether to tell of a delay now. The agent has told a chat of the model, a tool or a slot."""
    if delay.is_told or clock.now() - delay.since < WAITED_SECONDS:
        return False
    if delay.cause in OWN_FAULTS:
        return delay.tries > 1  # The first may be over already.
    return bool(delay.conversation.job) and delay.cause in ("model", "cap", "tool")


def _tell(delay: Delay, *, owner_too: bool) -> None:
    owner_id, conversation = config_table.read(Access, ACCESS).owner_id, delay.conversation
    is_owners_chat = conversation.chat_id == owner_id
    if delay.cause == "cap" and is_owners_chat:  # The notice that the cap was reached has said so.
        return
    text = NOTICE.format(what=_name(conversation), reason=delay.reason)
    send_notice(conversation, f"{text}\n{FOR_OWNER}" if is_owners_chat and delay.cause in OWN_FAULTS else text)
    if owner_id and owner_too and not is_owners_chat and delay.cause in OWN_FAULTS:
        text = FOR_OWNER_OF_OTHER.format(chat_id=conversation.chat_id, reason=delay.reason)
        send_notice(Conversation(chat_id=owner_id), text)


def _name(conversation: Conversation) -> str:
    if not conversation.job:
        return "My answer"
    if (named := parse_run_name(conversation.job)) and (task := store.find(named[0])):
        return f"Task {task.id} (“{wording.title(task, 60)}”)"
    return "An event's task" if conversation.job.startswith("event-") else "A sub-agent's work"
