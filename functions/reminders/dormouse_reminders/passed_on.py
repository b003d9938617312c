"""Decides how a message that one person has for another is delivered, and whether it still may be."""

from dormouse import clock, i18n
from dormouse.configuration import contacts, preferences
from dormouse.configuration.access import Access
from dormouse.household import consent, people
from dormouse.i18n import tr
from dormouse.identity import Conversation
from dormouse.reminders.record import Reminder, Sender
from dormouse.storage import config_table
from dormouse.text import shorten
from dormouse_reminders import sending


def is_wanted(reminder: Reminder, access: Access) -> bool:
    """Returns whether its sender is still in the household, and its recipient still agrees."""
    sender = reminder.author_id
    return sender in people.ids(access) and consent.of(reminder.creator.user_id, sender) == "yes"


def destination(reminder: Reminder) -> Conversation:
    """Returns the recipient's chat, which makes no sound in their quiet hours."""
    person = config_table.read(preferences.PersonPreferences, preferences.person_id(reminder.creator.user_id))
    return reminder.conversation.model_copy(update={"is_quiet": person.is_quiet(clock.utc_now(), reminder.zone)})


def heading(sender: Sender) -> str:
    if sender.is_timed:
        return tr("⏰ A reminder from {name}:", name=sender.name)
    return tr("💬 A message from {name}:", name=sender.name)


def stop_row(sender: Sender) -> dict[str, str]:
    return {tr("Stop messages from {name}", name=sender.name): f"/people block {sender.user_id}"}


def tell_undelivered(reminder: Reminder) -> None:
    with i18n.language(contacts.language_of(reminder.author_id)):
        text = tr("I could not deliver this to {name}: {text}", name=reminder.creator.name, text=reminder.text)
    sending.send_notice(Conversation(chat_id=reminder.author_id), shorten(text, 500))
