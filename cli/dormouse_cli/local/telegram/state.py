"""Everything that the stand-in knows: chats, messages, files and the updates that the bot has not fetched.

Objects are the Bot API's own JSON. Keys that start with `_` are what Telegram knows but does not tell a bot.
"""

import secrets
import threading
from collections import defaultdict
from typing import Any

from dormouse import clock
from dormouse_cli.local.store import Store
from dormouse_cli.local.telegram.errors import bad_request, forbidden, require, too_many

Json = dict[str, Any]

BOT = {"id": 7000000001, "is_bot": True, "first_name": "Dormouse", "username": "dormouse_local_bot"}
ONLY_ON_REQUEST = ("chat_member", "message_reaction", "message_reaction_count")


def public(value: Any) -> Any:
    """Returns a value as a bot sees it: without the keys that start with `_` or hold None."""
    if isinstance(value, dict):
        return {key: public(each) for key, each in value.items() if not key.startswith("_") and each is not None}
    return [public(each) for each in value] if isinstance(value, list) else value


class TelegramState:
    """The stand-in's chats, messages, files and updates. These are saved in the store."""

    def __init__(self, store: Store) -> None:
        self.changed = threading.Condition()
        """The lock, and the signal of a change. Hold it to read or change anything here."""
        self.version = 0
        self._store = store
        self.token = f"{BOT['id']}:{secrets.token_urlsafe(26)}"
        self.chats: dict[int, Json] = {chat["id"]: chat for chat in store.all("telegram-chat").values()}
        self.messages: defaultdict[int, dict[int, Json]] = defaultdict(dict)
        for message in sorted(store.all("telegram-message").values(), key=lambda message: message["message_id"]):
            self.messages[message["chat"]["id"]][message["message_id"]] = message
        self.updates: list[Json] = list(store.all("telegram-update").values())
        self.allowed_updates: list[str] = []
        self.privacy_mode = False
        self.webhook: Json = {}
        self.menus: dict[tuple[int | None, str], list[Json]] = {}
        """The command menus, by chat and language. None is for every chat, and "" for every language."""
        self.activity: dict[tuple[int, int | None], Json] = {}
        """The draft or chat action that shows in each chat and topic."""
        self.queries: dict[str, Json] = {}
        """Button presses, with their answers."""
        self.rates: defaultdict[tuple[str, int], list[float]] = defaultdict(list)

    @property
    def commands(self) -> list[Json]:
        """The menu for those who have no other."""
        return self.menu(None)

    def menu(self, chat_id: int | None, language_code: str = "") -> list[Json]:
        """Returns the menu that an app in this language shows in a chat."""
        code = language_code.partition("-")[0]
        keys = ((chat_id, code), (chat_id, ""), (None, code), (None, ""))
        return next((self.menus[key] for key in keys if key in self.menus), [])

    def touch(self) -> None:
        """Marks the state as changed, and wakes those who wait on it. The caller holds `changed`."""
        self.version += 1
        self.changed.notify_all()

    def next_number(self, counter: str, after: int = 0) -> int:
        number = int(self._store.get("telegram-counter", counter) or after) + 1
        self._store.put("telegram-counter", counter, number)
        return number

    def skip_past(self, chat_id: int, message_id: int) -> None:
        """Makes a chat's next message ids greater than this one.

        Telegram never gives out a message's id twice, and a restored history holds those of an earlier run.
        """
        with self.changed:
            if message_id > (self._store.get("telegram-counter", counter := f"message:{chat_id}") or 0):
                self._store.put("telegram-counter", counter, message_id)

    def save_chat(self, chat: Json) -> Json:
        self.chats[chat["id"]] = chat
        self._store.put("telegram-chat", str(chat["id"]), chat)
        self.touch()
        return chat

    def add_message(self, chat: Json, sender: Json, thread_id: int | None, content: Json) -> Json:
        message = {"message_id": self.next_number(f"message:{chat['id']}"), "from": sender, "chat": public(chat)}
        topic = {"message_thread_id": thread_id, "is_topic_message": True} if thread_id else {}
        return self.save_message(message | {"date": int(clock.now())} | topic | content)

    def save_message(self, message: Json) -> Json:
        self.messages[message["chat"]["id"]][message["message_id"]] = message
        self._store.put("telegram-message", f"{message['chat']['id']}:{message['message_id']}", message)
        self.touch()
        return message

    def delete_message(self, message: Json) -> None:
        del self.messages[message["chat"]["id"]][message["message_id"]]
        self._store.delete("telegram-message", f"{message['chat']['id']}:{message['message_id']}")
        self.touch()

    def add_file(self, data: bytes) -> Json:
        file_id = secrets.token_urlsafe(18)
        self._store.put("telegram-file", file_id, data)
        return {"file_id": file_id, "file_unique_id": file_id[:12], "file_size": len(data)}

    def file(self, file_id: str) -> bytes | None:
        data: bytes | None = self._store.get("telegram-file", file_id)
        return data

    def emit(self, kind: str, payload: Json) -> Json:
        """Queues an update, if the bot has asked for its kind."""
        # As at Telegram, the first id is random. A restored bot would take 1 for a repeat.
        update = {"update_id": self.next_number("update", after=secrets.randbelow(10**9)), kind: public(payload)}
        is_wanted = kind in self.allowed_updates if self.allowed_updates else kind not in ONLY_ON_REQUEST
        if is_wanted:
            self.updates.append(update)
            self._store.put("telegram-update", str(update["update_id"]), update)
        self.touch()
        return update

    def confirm(self, offset: int) -> None:
        """Drops the updates before `offset`, which the bot has received."""
        while self.updates and self.updates[0]["update_id"] < offset:
            self._store.delete("telegram-update", str(self.updates.pop(0)["update_id"]))

    def writable(self, chat_id: int, thread_id: int | None = None) -> Json:
        """Returns the chat, or raises Telegram's error if the bot may not write to it or to this topic."""
        chat = self.chats.get(chat_id)
        if chat is None:
            raise bad_request("chat not found")
        if moved_to := chat.get("_moved_to"):
            raise bad_request("group chat was upgraded to a supergroup chat", migrate_to_chat_id=moved_to)
        if chat.get("_blocked"):
            private = chat["type"] == "private"
            raise forbidden(
                "bot was blocked by the user" if private else f"bot was kicked from the {chat['type']} chat"
            )
        if thread_id:
            topic = chat.get("_topics", {}).get(str(thread_id))
            require(topic, "message thread not found")
            require(not topic["closed"], "TOPIC_CLOSED")
        return chat

    def find(self, chat_id: int, message_id: int, verb: str) -> Json:
        """Returns a message in a chat that the bot may write to. `verb` goes into the error if there is none."""
        self.writable(chat_id)
        require(message_id in self.messages[chat_id], f"message to {verb} not found")
        return self.messages[chat_id][message_id]

    def pace(self, kind: str, chat_id: int, *limits: tuple[int, int]) -> None:
        """Counts a call against rate limits, and raises a 429 past one.

        Each limit is a count, and the seconds in which it is allowed.
        """
        now = clock.now()
        recent = self.rates[kind, chat_id] = [at for at in self.rates[kind, chat_id] if now - at < 60]
        for count, seconds in limits:
            if len(recent) >= count and now - recent[-count] < seconds:
                raise too_many(int(seconds - (now - recent[-count])) + 1)
        recent.append(now)
