"""Tells people of work that stays delayed: once for each chat and reason, however much of its work waits."""

from dormouse import clock, i18n
from dormouse.configuration import contacts
from dormouse.configuration.access import ACCESS, Access
from dormouse.i18n import tr, translatable
from dormouse.identity import Conversation
from dormouse.messaging import delays, jobs
from dormouse.messaging.delays import Delay
from dormouse.messaging.entry import DelayCause
from dormouse.reminders import store, wording
from dormouse.reminders.record import Reminder, parse_run_name
from dormouse.storage import config_table
from dormouse_reminders.sending import send_notice

WAITED_SECONDS = 240
FOR_OWNER = translatable(
    "/logs errors shows the cause. Once it is fixed, `dormouse dead-letters retry` tries again at once."
)
OWN_FAULTS: tuple[DelayCause, ...] = ("crash", "aws")


def run() -> None:
    every = delays.listed()
    told = {_subject(each) for each in every if _is_told(each)}
    is_owner_told = any(_is_told(each) and each.cause in OWN_FAULTS for each in every)
    for delay in filter(_is_news, every):
        if _subject(delay) not in told:
            _tell(delay, owner_too=not is_owner_told)
            told.add(_subject(delay))
            is_owner_told = is_owner_told or delay.cause in OWN_FAULTS
        delays.mark_told(delay)


def _subject(delay: Delay) -> tuple[int, str]:
    return delay.conversation.chat_id, "own fault" if delay.cause in OWN_FAULTS else delay.reason


def _is_told(delay: Delay) -> bool:
    """Returns whether people know this reason. One outage of AWS can show as either of `OWN_FAULTS`."""
    if delay.cause in OWN_FAULTS:
        return delay.told in [delays.REASONS[cause] for cause in OWN_FAULTS]
    return delay.told == delay.reason


def _is_news(delay: Delay) -> bool:
    """Returns whether to tell of a delay now. The agent has told a chat of the model, a tool or a slot."""
    if _is_told(delay) or clock.now() - delay.since < WAITED_SECONDS:
        return False
    if delay.cause in OWN_FAULTS:
        return delay.tries > 1  # The first may be over already.
    return bool(delay.conversation.job) and delay.cause in ("model", "cap", "tool")


def _tell(delay: Delay, *, owner_too: bool) -> None:
    access, conversation = config_table.read(Access, ACCESS), delay.conversation
    is_owners_chat = conversation.chat_id == access.owner_id
    is_known = delay.cause == "cap" and is_owners_chat  # The notice that the cap was reached has said so.
    task = _task_of(conversation)
    if is_known or not access.serves(conversation) or (task and task.status in ("cancelled", "paused")):
        return
    with i18n.language(_language_of(conversation, task, access)):
        lines = _notice(delay, task)
        if is_owners_chat and delay.cause in OWN_FAULTS:
            lines.append(tr(FOR_OWNER))
    send_notice(conversation, "\n".join(lines))
    if access.owner_id and owner_too and not is_owners_chat and delay.cause in OWN_FAULTS:
        with i18n.language(contacts.language_of(access.owner_id)):
            text = tr(
                "⚠️ Work for chat {chat} is held up. {reason} I try again every five minutes.",
                chat=conversation.chat_id,
                reason=delay.shown_reason,
            )
            send_notice(Conversation(chat_id=access.owner_id), f"{text}\n{tr(FOR_OWNER)}")


def _language_of(conversation: Conversation, task: Reminder | None, access: Access) -> str | None:
    """Returns the language of a task's creator, or of a private chat's person. A group is told in the owner's."""
    if task:
        return contacts.language_of(task.creator.user_id)
    return contacts.language_of(conversation.chat_id if conversation.is_private else access.owner_id or 0)


def _notice(delay: Delay, task: Reminder | None) -> list[str]:
    lines = [
        f"⚠️ {_what_is_held_up(delay.conversation, task)} {delay.shown_reason}",
        tr("Nothing is lost: I keep trying, for all that waits."),
    ]
    if task:
        lines.append(
            tr("{command} calls it off.", command=f"/reminders {'pause' if task.cron else 'cancel'} {task.id}")
        )
    return lines


def _task_of(conversation: Conversation) -> Reminder | None:
    named = parse_run_name(conversation.job or "")
    return store.find(named[0]) if named else None


def _what_is_held_up(conversation: Conversation, task: Reminder | None) -> str:
    if not conversation.job:
        return tr("My answer is held up.")
    if task:
        return tr("Task {id} (“{title}”) is held up.", id=task.id, title=wording.title(task, 60))
    return tr("An event's task is held up.") if jobs.is_event(conversation) else tr("A sub-agent's work is held up.")
