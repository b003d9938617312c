"""Models of the parts of a Telegram update that we use, under the Bot API's names. Nothing is stored in this form."""

from typing import Any

from pydantic import ConfigDict, Field

from dormouse.identity import Record

# The placeholder user ids of an anonymous admin, a channel and Telegram itself. Everyone shares them.
SHARED_IDS = (1087968824, 136817688, 777000)


class _UserOrChat(Record):
    """The fields that a user and a chat share. A private chat carries the names of its user."""

    id: int
    first_name: str = ""
    last_name: str | None = None
    username: str | None = None

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.first_name, self.last_name)))


class User(_UserOrChat):
    """A person or a bot."""

    is_bot: bool = False
    language_code: str | None = None


class Chat(_UserOrChat):
    """A private chat, a group, a supergroup or a channel."""

    type: str | None = None
    title: str | None = None

    @property
    def name(self) -> str:
        return self.title or super().name

    @property
    def is_bot(self) -> bool:
        """Returns False: a chat that acts as a sender is never a bot."""
        return False

    @property
    def language_code(self) -> None:
        return None


Sender = User | Chat
"""Who did something: a user, or the chat on whose behalf someone acted, as an anonymous admin does."""


class MessageEntity(Record):
    """A marked span of a message's text, such as a mention or a link. Its offset and length count UTF-16 units."""

    type: str
    offset: int
    length: int
    url: str | None = None
    user: User | None = None
    language: str | None = None
    unix_time: int | None = None


class _WithExtras(Record):
    """The base class of a model that keeps the fields that it does not name, so that they can be described."""

    model_config = ConfigDict(extra="allow")

    @property
    def extras(self) -> dict[str, Any]:
        return self.model_extra or {}


class MediaFile(_WithExtras):
    """The Bot API's PhotoSize, Animation, Document, Voice, Audio, Video or VideoNote."""

    file_id: str
    file_unique_id: str | None = None
    file_name: str | None = None
    mime_type: str | None = None
    file_size: int | None = None
    duration: int | None = None
    width: int = 0


class MessageOrigin(Record):
    """The original sender of a forwarded message, or of a message in another chat that is replied to."""

    date: int = 0
    author_signature: str | None = None
    sender_user: User | None = None
    sender_user_name: str | None = None
    sender_chat: Chat | None = None
    chat: Chat | None = None

    @property
    def name(self) -> str:
        sender = self.sender_user or self.sender_chat or self.chat
        name = sender.name if sender else self.sender_user_name or "someone unknown"
        return f"{name} ({self.author_signature})" if self.author_signature else name


class MessageBody(_WithExtras):
    """The fields that the Bot API's Message, TextQuote and ExternalReplyInfo share. Those not named here are extras."""

    text: str | None = None
    entities: tuple[MessageEntity, ...] = ()
    caption: str | None = None
    caption_entities: tuple[MessageEntity, ...] = ()
    photo: tuple[MediaFile, ...] = ()
    animation: MediaFile | None = None
    document: MediaFile | None = None
    voice: MediaFile | None = None
    audio: MediaFile | None = None
    video: MediaFile | None = None
    video_note: MediaFile | None = None
    origin: MessageOrigin | None = None
    live_photo: Any = None
    rich_message: Any = None
    link_preview_options: Any = None


class InlineKeyboardButton(_WithExtras):
    """A button under a message."""

    text: str
    callback_data: str | None = None


class InlineKeyboardMarkup(Record):
    """The rows of buttons under a message."""

    inline_keyboard: tuple[tuple[InlineKeyboardButton, ...], ...] = ()


class Message(MessageBody):
    """A message in a chat."""

    message_id: int
    date: int
    chat: Chat
    user: User | None = Field(None, alias="from")
    sender_chat: Chat | None = None
    via_bot: User | None = None
    edit_date: int | None = None
    message_thread_id: int | None = None
    is_topic_message: bool | None = None
    is_automatic_forward: bool | None = None
    media_group_id: str | None = None
    forward_origin: MessageOrigin | None = None
    reply_to_message: "Message | None" = None
    external_reply: MessageBody | None = None
    quote: MessageBody | None = None
    reply_to_checklist_task_id: int | None = None
    reply_to_poll_option_id: str | None = None
    reply_markup: InlineKeyboardMarkup | None = None
    migrate_to_chat_id: int | None = None
    migrate_from_chat_id: int | None = None

    @property
    def topic(self) -> int | None:
        """Returns the id of the message's topic, if any.

        A reply in an ordinary supergroup has a thread id too, but is in no topic.
        """
        return self.message_thread_id if self.is_topic_message else None

    @property
    def sender(self) -> Sender:
        """Returns who sent the message.

        Whoever writes as a group or a channel is that chat, whose id is never an owner's.
        """
        if self.sender_chat:
            return self.sender_chat
        return self.user if self.user and self.user.id not in SHARED_IDS else self.chat

    @property
    def buttons(self) -> list[InlineKeyboardButton]:
        return [button for row in self.reply_markup.inline_keyboard for button in row] if self.reply_markup else []

    @property
    def live_period(self) -> int:
        """Returns for how many seconds from its date a live location is shared, or 0 for any other message."""
        location = self.extras.get("location")
        period = location.get("live_period") if isinstance(location, dict) else None
        return period if isinstance(period, int) else 0

    @property
    def is_by_machine(self) -> bool:
        """Returns whether a bot sent the message, or Telegram forwarded it from a linked channel."""
        return bool(self.is_automatic_forward) or self.sender.is_bot

    @property
    def replied_to(self) -> "Message | None":
        """Returns the message that this one replies to, if any.

        In a topic, a message that replies to nothing points at the topic's opening, which does not count.
        """
        target = self.reply_to_message
        return None if target is None or "forum_topic_created" in target.extras else target


class CallbackQuery(Record):
    """A press of a button under a message."""

    id: str
    user: User = Field(alias="from")
    message: Message | None = None
    data: str | None = None


class ReactionType(Record):
    """One reaction to a message."""

    emoji: str = "a custom emoji"


class MessageReactionUpdated(Record):
    """A change in one sender's reactions to a message."""

    chat: Chat
    message_id: int
    date: int
    user: User | None = None
    actor_chat: Chat | None = None
    new_reaction: tuple[ReactionType, ...]


class PollAnswer(Record):
    """A vote in a poll that is not anonymous. It has no options if the vote was taken back."""

    poll_id: str
    user: User | None = None
    voter_chat: Chat | None = None
    option_ids: tuple[int, ...]


class PollOption(_WithExtras):
    """One of a poll's options, with its number of votes."""

    text: str
    voter_count: int


class Poll(_WithExtras):
    """The current state of a poll."""

    id: str
    question: str = ""
    options: list[PollOption]
    is_anonymous: bool
    is_closed: bool


class ChatMember(Record):
    """A member's status in a chat."""

    status: str

    @property
    def is_present(self) -> bool:
        return self.status not in ("left", "kicked")


class ChatMemberUpdated(Record):
    """A change of a member's status in a chat. We get only the bot's own."""

    chat: Chat
    user: User = Field(alias="from")
    date: int
    old_chat_member: ChatMember
    new_chat_member: ChatMember


class MessageGenerationStopped(Record):
    """A press of the stop button on a draft that the bot is streaming."""

    chat: Chat
    message_thread_id: int | None = None


class Update(Record):
    """One event that Telegram delivers to the webhook. At most one of its optional fields is set."""

    update_id: int
    message: Message | None = None
    edited_message: Message | None = None
    callback_query: CallbackQuery | None = None
    message_reaction: MessageReactionUpdated | None = None
    poll_answer: PollAnswer | None = None
    poll: Poll | None = None
    my_chat_member: ChatMemberUpdated | None = None
    stopped_message_generation: MessageGenerationStopped | None = None
