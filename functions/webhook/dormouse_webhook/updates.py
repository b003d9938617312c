"""The parts of a Telegram update that we use. Nothing is stored in this form."""

from typing import Any

from pydantic import ConfigDict, Field

from dormouse.identity import Record

# Telegram's stand-ins for an anonymous admin, a channel and itself. Everyone shares them.
SHARED_IDS = (1087968824, 136817688, 777000)


class Party(Record):
    """A user or a chat."""

    id: int
    is_bot: bool = False
    type: str | None = None
    title: str | None = None
    first_name: str = ""
    last_name: str | None = None
    username: str | None = None

    @property
    def name(self) -> str:
        return self.title or " ".join(filter(None, (self.first_name, self.last_name)))


class MessageEntity(Record):
    type: str
    offset: int
    length: int
    url: str | None = None
    user: Party | None = None


class File(Record):
    file_id: str
    file_name: str | None = None
    mime_type: str | None = None
    file_size: int | None = None
    duration: int | None = None
    width: int = 0


class MessageOrigin(Record):
    sender_user: Party | None = None
    sender_user_name: str | None = None
    sender_chat: Party | None = None
    chat: Party | None = None

    @property
    def name(self) -> str:
        party = self.sender_user or self.sender_chat or self.chat
        return party.name if party else self.sender_user_name or "someone unknown"


class Content(Record):
    """What a message, a quote and a reply to another chat's message share. Kinds not named here are extras."""

    model_config = ConfigDict(extra="allow")

    text: str | None = None
    entities: tuple[MessageEntity, ...] = ()
    caption: str | None = None
    caption_entities: tuple[MessageEntity, ...] = ()
    photo: tuple[File, ...] = ()
    animation: File | None = None
    document: File | None = None
    voice: File | None = None
    audio: File | None = None
    video: File | None = None
    video_note: File | None = None
    origin: MessageOrigin | None = None

    @property
    def extras(self) -> dict[str, Any]:
        return self.model_extra or {}


class InlineKeyboardButton(Record):
    text: str
    callback_data: str | None = None


class InlineKeyboardMarkup(Record):
    inline_keyboard: tuple[tuple[InlineKeyboardButton, ...], ...] = ()


class Message(Content):
    message_id: int
    date: int
    chat: Party
    user: Party | None = Field(None, alias="from")
    sender_chat: Party | None = None
    via_bot: Party | None = None
    edit_date: int | None = None
    message_thread_id: int | None = None
    is_topic_message: bool | None = None
    is_automatic_forward: bool | None = None
    media_group_id: str | None = None
    forward_origin: MessageOrigin | None = None
    reply_to_message: "Message | None" = None
    external_reply: Content | None = None
    quote: Content | None = None
    reply_markup: InlineKeyboardMarkup | None = None
    migrate_to_chat_id: int | None = None
    migrate_from_chat_id: int | None = None

    @property
    def topic(self) -> int | None:
        """A reply in an ordinary supergroup has a thread id too, but is no topic."""
        return self.message_thread_id if self.is_topic_message else None

    @property
    def sender(self) -> Party:
        """Whoever writes as a group or a channel is that chat, whose id is never an owner's."""
        return self.sender_chat or (self.user if self.user and self.user.id not in SHARED_IDS else self.chat)

    @property
    def is_by_machine(self) -> bool:
        return bool(self.is_automatic_forward) or self.sender.is_bot

    @property
    def replied_to(self) -> "Message | None":
        """In a topic, a message that replies to nothing points at the topic's opening."""
        target = self.reply_to_message
        return None if target is None or "forum_topic_created" in target.extras else target


class CallbackQuery(Record):
    id: str
    user: Party = Field(alias="from")
    message: Message | None = None
    data: str | None = None


class ReactionType(Record):
    emoji: str = "a custom emoji"


class MessageReactionUpdated(Record):
    chat: Party
    message_id: int
    date: int
    user: Party | None = None
    actor_chat: Party | None = None
    new_reaction: tuple[ReactionType, ...]


class PollAnswer(Record):
    poll_id: str
    user: Party | None = None
    voter_chat: Party | None = None
    option_ids: tuple[int, ...]


class PollOption(Record):
    text: str
    voter_count: int


class Poll(Record):
    id: str
    options: tuple[PollOption, ...]
    is_anonymous: bool
    is_closed: bool


class ChatMember(Record):
    status: str

    @property
    def is_in(self) -> bool:
        return self.status not in ("left", "kicked")


class ChatMemberUpdated(Record):
    chat: Party
    user: Party = Field(alias="from")
    date: int
    old_chat_member: ChatMember
    new_chat_member: ChatMember


class StoppedDraft(Record):
    chat: Party
    message_thread_id: int | None = None


class Update(Record):
    update_id: int
    message: Message | None = None
    edited_message: Message | None = None
    callback_query: CallbackQuery | None = None
    message_reaction: MessageReactionUpdated | None = None
    poll_answer: PollAnswer | None = None
    poll: Poll | None = None
    my_chat_member: ChatMemberUpdated | None = None
    stopped_message_generation: StoppedDraft | None = None
