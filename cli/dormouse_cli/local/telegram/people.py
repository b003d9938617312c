"""What people do in Telegram, and the updates that the bot gets for it."""

import re
import secrets
from typing import Any

from dormouse import clock
from dormouse.text import utf16_length
from dormouse_cli.local.telegram import checks, media
from dormouse_cli.local.telegram.errors import require
from dormouse_cli.local.telegram.state import BOT, Json, TelegramState, public

OWNER_ID = 1001
ENTITY_PATTERNS = {
    "bot_command": r"(?<!\S)/\w{1,64}(@\w+)?(?![\w/])",
    "mention": r"(?<![\w/@])@\w{5,32}",
    "url": r"https?://\S+",
}


class Person:
    """A Telegram user. Each action returns the update that it made."""

    def __init__(self, state: TelegramState, user_id: int, name: str) -> None:
        self.telegram_state = state
        self.id = user_id
        self.user = {"id": user_id, "is_bot": False, "first_name": name}

    def open_chat(self) -> Json:
        with self.telegram_state.changed:
            chat = {"id": self.id, "type": "private", "first_name": self.user["first_name"]}
            return self.telegram_state.chats.get(self.id) or self.telegram_state.save_chat(chat)

    def say(self, text: str, entities: list[Json] | None = None, **place: Any) -> Json:
        return self.send(_text_fields(text, entities, "text"), **place)

    def send_photo(self, data: bytes, caption: str = "", **place: Any) -> Json:
        return self.send(
            {"photo": media.photo_sizes(self.telegram_state, data)} | _text_fields(caption, None, "caption"), **place
        )

    def send_file(self, data: bytes, name: str, mime_type: str | None = None, caption: str = "", **place: Any) -> Json:
        document = self.telegram_state.add_file(data) | {"file_name": name, "mime_type": mime_type}
        return self.send({"document": document} | _text_fields(caption, None, "caption"), **place)

    def send(
        self,
        content: Json,
        *,
        chat_id: int | None = None,
        thread_id: int | None = None,
        reply_to: int | None = None,
        **fields: Any,
    ) -> Json:
        with self.telegram_state.changed:
            chat = self.open_chat() if chat_id in (None, self.id) else self.telegram_state.chats[chat_id or 0]
            if target := self.telegram_state.messages[chat["id"]].get(reply_to or 0):
                fields["reply_to_message"] = public(target | {"reply_to_message": None})
            elif topic := chat["type"] == "supergroup" and chat.get("_topics", {}).get(str(thread_id)):
                fields["reply_to_message"] = topic["opening"]
            return self._emit_if_visible(
                "message", self.telegram_state.add_message(chat, self.user, thread_id, content | fields)
            )

    def edit(self, message: Json, text: str) -> Json:
        with self.telegram_state.changed:
            changes = _text_fields(text, None, "text" if message.get("text") else "caption")
            edited = self.telegram_state.save_message(message | changes | {"edit_date": int(clock.now())})
            return self._emit_if_visible("edited_message", edited)

    def change(self, message: Json, **fields: Any) -> Json:
        """Edits any fields of a message, as moving a live location does. A field that is set to None goes."""
        with self.telegram_state.changed:
            current = self.telegram_state.messages[message["chat"]["id"]][message["message_id"]]
            require(current["from"]["id"] == self.id, "MESSAGE_AUTHOR_REQUIRED")
            edited = self.telegram_state.save_message(current | fields | {"edit_date": int(clock.now())})
            return self._emit_if_visible("edited_message", edited)

    def react(self, message: Json, emoji: str | None) -> Json:
        with self.telegram_state.changed:
            reactions = dict(message.get("_reactions", {}))
            old, reactions[str(self.id)] = reactions.get(str(self.id)), emoji
            self.telegram_state.save_message(message | {"_reactions": reactions})
            change = {"chat": message["chat"], "message_id": message["message_id"], "user": self.user}
            for key, each in (("old_reaction", old), ("new_reaction", emoji)):
                change[key] = [{"type": "emoji", "emoji": each}] if each else []
            return self.telegram_state.emit("message_reaction", change | {"date": int(clock.now())})

    def vote(self, message: Json, options: list[int]) -> Json:
        """Votes in a poll. Only a poll that is not anonymous tells the bot who voted."""
        with self.telegram_state.changed:
            poll = message["poll"]
            require(not poll["is_closed"], "MESSAGE_POLL_CLOSED")
            votes = poll["_votes"] = poll.get("_votes", {}) | {str(self.id): options}
            poll["total_voter_count"] = len([chosen for chosen in votes.values() if chosen])
            for index, option in enumerate(poll["options"]):
                option["voter_count"] = sum(index in chosen for chosen in votes.values())
            self.telegram_state.save_message(message)
            totals = self.telegram_state.emit("poll", poll)
            answer = {"poll_id": poll["id"], "user": self.user, "option_ids": options}
            answer["option_persistent_ids"] = [poll["options"][index]["persistent_id"] for index in options]
            return totals if poll["is_anonymous"] else self.telegram_state.emit("poll_answer", answer)

    def stop_draft(self, thread_id: int | None = None) -> Json:
        with self.telegram_state.changed:
            draft = self.telegram_state.activity.pop((self.id, thread_id), {})
            require(draft.get("can_stop"), "there is no draft to stop")
            stop = {"chat": self.open_chat(), "message_thread_id": thread_id, "draft_id": draft["draft_id"]}
            return self.telegram_state.emit("stopped_message_generation", stop)

    def _emit_if_visible(self, kind: str, message: Json) -> Json:
        """Emits an update for a message if the bot may see it, and returns {} otherwise.

        In privacy mode a bot sees only commands, replies to it and service messages.
        """
        chat = self.telegram_state.chats[message["chat"]["id"]]
        is_for_bot = (message.get("text") or "").startswith("/") or "migrate_to_chat_id" in message
        is_for_bot |= "migrate_from_chat_id" in message or message.get("reply_to_message", {}).get("from") == BOT
        is_visible = chat["type"] == "private" or not self.telegram_state.privacy_mode or is_for_bot
        return self.telegram_state.emit(kind, message) if is_visible and not chat.get("_blocked") else {}

    def press(self, message: Json, data: str) -> Json:
        with self.telegram_state.changed:
            query_id = str(secrets.randbits(60))
            self.telegram_state.queries[query_id] = {"at": clock.now()}
            query = {"id": query_id, "from": self.user, "message": message, "data": data}
            return self.telegram_state.emit("callback_query", query | {"chat_instance": str(message["chat"]["id"])})


def _text_fields(text: str, entities: list[Json] | None, key: str) -> Json:
    """Returns the fields of a typed text, with the commands, mentions and addresses that Telegram marks by itself."""
    detected = [
        {"type": kind, "offset": utf16_length(text[: found.start()]), "length": utf16_length(found[0])}
        for kind, pattern in ENTITY_PATTERNS.items()
        for found in re.finditer(pattern, text, re.ASCII)
    ]
    return checks.formatted(text, sorted([*detected, *(entities or ())], key=lambda each: each["offset"]), key=key)
