"""Identifies the sender and the conversation of an update, and puts what they sent in an inbox."""

from typing import Any

from dormouse import clock
from dormouse.configuration import connecting, contacts, first_contact, owner, preferences
from dormouse.configuration.access import ACCESS, HELD, Access, HeldConversations
from dormouse.household import invitations
from dormouse.identity import Caller, Conversation, Record, Role
from dormouse.messaging import history, inbox
from dormouse.messaging.entry import CommandWakeUp, InboxEntry, MessageContent, Notice
from dormouse.messaging.inbox import REMEMBER_SECONDS, Inbox
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse.telegram.menu import QUEUED, TICKS, Command
from dormouse.telegram.pieces import Keyboard
from dormouse.telegram.plain_messages import PlainMessage
from dormouse_webhook import message_content, sender_rate
from dormouse_webhook.pastes import FOLLOW_SECONDS, Paste
from dormouse_webhook.updates import Chat, Message, Sender

MAX_HELD_CONVERSATIONS = 500


class LastActivity(Record):
    """What one person last sent in one chat, or one topic of it. This is a stored format."""

    at: int = 0
    """When they addressed the bot, if this is a group."""
    paste: Paste = Paste()


class UpdateContext:
    """One update's sender, conversation and settings, with the methods that pass it to the agent or to control."""

    def __init__(self, update_id: int, sender: Sender, chat: Chat, thread_id: int | None, at: int | None) -> None:
        person_id, chat_id = preferences.person_id(sender.id), preferences.chat_id(chat.id)
        self._activity_id = f"spoke:{chat.id}:{thread_id or 0}:{sender.id}"
        contact_ids = {id_: contacts.document_id(id_) for id_ in (sender.id, chat.id)}
        progress_id, connecting_id = first_contact.document_id(sender.id), connecting.document_id(sender.id)
        own_ids = (person_id, progress_id, connecting_id, self._activity_id)
        documents = config_table.Snapshot(ACCESS, config_table.BOT, chat_id, *own_ids, *contact_ids.values())
        self.connecting = documents.read(connecting.Connecting, connecting_id)
        self.first_contact = documents.read(first_contact.FirstContact, progress_id)
        self._sender = sender
        self._contacts = {id_: documents.read(contacts.Contact, each) for id_, each in contact_ids.items()}
        self.access = documents.read(Access, ACCESS)
        self.bot = documents.read(config_table.BotIdentity, config_table.BOT)
        self.chat = documents.read(preferences.ChatPreferences, chat_id)
        self.at, self._sent_at = at or int(clock.now()), at
        self._last_activity = documents.read(LastActivity, self._activity_id)
        self.is_continuation = self.at - self._last_activity.at <= FOLLOW_SECONDS
        """Whether the sender addressed the bot in this group and topic a moment ago.

        Only the first part of an album or a split paste holds the mention.
        """
        self.conversation = Conversation(chat_id=chat.id, thread_id=thread_id, former_id=self.chat.former_id)
        person = documents.read(preferences.PersonPreferences, person_id)
        language = person.language or sender.language_code or self._contacts[sender.id].language
        role = self.access.role_of(sender.id, self.conversation)
        self.caller = owner.with_preferences(
            Caller(user_id=sender.id, name=sender.name, role=role, language=language), person
        )
        self.is_served = self.caller.role is not Role.STRANGER and self.access.serves(self.conversation)
        self._id, self._title = str(update_id), chat.title
        self.position = f"{self.at:012d}:{update_id:012d}"
        """The update's time and id, in a form that sorts."""

    def is_later_part_of_paste(self, message: Message) -> bool:
        """Returns whether a message that reads as a command continues a long text."""
        paste = self._last_activity.paste
        if message.message_id < paste.first_id:  # A repeat from before the latest paste. No command is in the history.
            return history.find(self.conversation, message.message_id) is not None
        return paste.has_as_later_part(message)

    def is_for_bot(self, message: Message) -> bool:
        """Returns whether the agent should read a message. It reads no other bot's, so two cannot talk in circles."""
        is_heard = self.conversation.is_private or self.chat.listens or message_content.mentions(message, self.bot)
        return is_heard and not message.is_by_machine

    def is_invited(self, code: str) -> bool:
        """Returns whether this is the code of an invitation that the sender can use."""
        return self.caller.user_id not in self.access.denied and invitations.is_open(code, self._id)

    def send_to_agent(self, kind: str, content: MessageContent, **fields: Any) -> bool:
        """Adds an entry to the conversation's inbox, and wakes the agent unless the bot is paused.

        Returns False if the sender is over the rate limit. A duplicate wakes too: its first delivery may have died.
        """
        if fields.get("wakes", True) and not self._is_within_rate():
            return False
        is_new = Inbox.of(self.conversation).add(self._entry(kind, content, **fields))
        if not (paused_at := self._hold_if_paused()):
            inbox.wake(self.conversation, for_inbox=True)
        elif is_new or self.at >= int(paused_at):  # A repeat from before the pause may have been answered.
            self.notify("paused", paused_at)
        return True

    def send_command(self, command: Command, content: MessageContent, *, buttons: Keyboard = ()) -> None:
        """Passes a command to the control function. /stop goes to the agent instead, and /new goes to both.

        If a button sent it, `buttons` are those of its message.
        """
        entry = self._entry(
            "command", content.model_copy(update={"about": None}), by_button=bool(buttons), buttons=buttons
        )
        if command.name in QUEUED:
            self.send_to_agent("queued command", entry.said)
            return
        if command.name != "stop" and not self._is_within_rate(
            is_tick=bool(buttons) and content.text.startswith(TICKS)
        ):
            return
        if command.name in ("stop", "new"):
            # A running turn watches its inbox, so these two reach it without waiting for it.
            Inbox.of(self.conversation).add(entry)
            inbox.wake(self.conversation)
        if command.name != "stop":
            Inbox.of_commands(self.conversation.chat_id).add(entry)
            self._start_control()

    def notify(self, notice: Notice, once_per: object = "") -> None:
        """Has the control function send a notice, once for each value of `once_per`.

        The inbox's de-duplication is what makes it once.
        """
        entry = self._entry("notice", MessageContent(), notice=notice).model_copy(update={"id": f"{notice}:{once_per}"})
        if Inbox.of_commands(self.conversation.chat_id).add(entry):
            self._start_control()

    def with_original_text(self, message: Message, content: MessageContent) -> MessageContent:
        """Returns the content of one of the bot's rich messages with its text taken from the history.

        A rich message comes back only as blocks, and the history has it as the model wrote it. Any other content is
        returned as it is.
        """
        if not content.is_mine or content.is_excerpt or message.text or content.attachment or "poll" in message.extras:
            return content
        stored = history.find(self.conversation, message.message_id)
        return content.model_copy(update={"text": stored.text, "other": None}) if stored and stored.text else content

    def with_marked_quote(self, message: Message, content: MessageContent) -> MessageContent:
        """Returns a reply's content, which says whether the message of the bot's that it quotes is marked.

        One that is not in the history, such as a list, is marked unless it was sent as plain.
        """
        target, about = message.replied_to, content.about
        if target is None or about is None or not about.is_mine:
            return content
        stored = history.find(self.conversation, target.message_id)
        plain = PlainMessage(message.chat.id, target.message_id, target.text)
        is_marked = stored.marked if stored else not plain.is_recorded()
        return content.model_copy(update={"about": about.model_copy(update={"is_marked": is_marked})})

    def record_activity(self) -> None:
        """Notes that the sender addressed the bot. A repeat of an earlier message does not set the time back."""
        if self.at > self._last_activity.at:
            self._store_activity(at=self.at)

    def record_paste(self, message: Message, content: MessageContent) -> None:
        """Notes a message that begins or continues a long text. No app splits a forward."""
        may_command = self.is_served or self.caller.role is Role.OWNER
        if not may_command or message.is_by_machine or content.forwarded_from:
            return
        if (paste := self._last_activity.paste.after(message)) != self._last_activity.paste:
            self._store_activity(paste=paste)

    def record_contacts(self) -> None:
        """Stores the sender's name and language and the group's title, if they have changed."""
        sender, chat_id = self._sender, self.conversation.chat_id
        contacts.record(sender.id, self._contacts[sender.id], sender.name, sender.language_code)
        if self._title and chat_id != sender.id:
            contacts.record(chat_id, self._contacts[chat_id], self._title)

    def _store_activity(self, **changes: Any) -> None:
        self._last_activity = self._last_activity.model_copy(update=changes)
        config_table.write(self._activity_id, self._last_activity, lasts=REMEMBER_SECONDS)

    def _entry(self, kind: str, content: MessageContent, **fields: Any) -> InboxEntry:
        common = {"id": self._id, "at": self.at, "received": clock.now(), "chat_title": self._title}
        place = {"conversation": self.conversation, "caller": self.caller}
        return InboxEntry.model_validate({"kind": kind, "said": content} | common | place | fields)

    def _start_control(self) -> None:
        aws.start_function("control", CommandWakeUp(chat_id=self.conversation.chat_id).model_dump_json())

    def _is_within_rate(self, *, is_tick: bool = False) -> bool:
        """Counts this update, and returns whether its sender is within the rate limit."""
        if self.caller.role is Role.OWNER:
            return True
        minute = sender_rate.minute_of(int(self._id), self._sent_at)
        if is_tick and sender_rate.admit_tick(self.caller.user_id, minute, int(self._id)):
            return True
        if sender_rate.admit(self.caller.user_id, minute, int(self._id)):
            return True
        if self.caller.role is Role.MEMBER:
            self.notify("too_fast", f"{self.caller.user_id}:{minute}")
        return False

    def _hold_if_paused(self) -> float | None:
        """Returns when the pause began if the bot is paused, and then lists this conversation for /resume to wake."""
        if not (paused_at := self.access.paused_at):
            return None

        def add(held: HeldConversations) -> HeldConversations:
            conversations = (*(each for each in held.conversations if each != self.conversation), self.conversation)
            return HeldConversations(paused_at=paused_at, conversations=conversations[-MAX_HELD_CONVERSATIONS:])

        config_table.change(HeldConversations, HELD, add)
        # /resume ends the pause before it reads the list, so either it sees this conversation or we see the pause end.
        return paused_at if config_table.read(Access, ACCESS).paused_at else None
