"""What people do to a group: create it, add or remove the bot, open topics, make it a supergroup."""

from dormouse import clock
from dormouse_cli.local.telegram.people import Person
from dormouse_cli.local.telegram.state import BOT, Json, public


def create(creator: Person, chat_id: int, title: str, kind: str = "supergroup", *, is_forum: bool = False) -> Json:
    """Creates a group. The bot is not in it yet."""
    with creator.telegram_state.changed:
        chat = {"id": chat_id, "type": kind, "title": title, "is_forum": is_forum or None, "_blocked": True}
        return creator.telegram_state.save_chat(chat)


def set_membership(person: Person, chat_id: int, *, is_member: bool) -> Json:
    """Adds the bot to a chat or removes it. In a private chat, this is unblocking and blocking."""
    state = person.telegram_state
    with state.changed:
        chat = state.save_chat(state.chats[chat_id] | {"_blocked": not is_member})
        old, new = ("left", "member") if is_member else ("member", "kicked")
        change = {"old_chat_member": {"status": old, "user": BOT}, "new_chat_member": {"status": new, "user": BOT}}
        return state.emit("my_chat_member", change | {"chat": chat, "from": person.user, "date": int(clock.now())})


def open_topic(person: Person, chat_id: int, name: str) -> int:
    """Creates a forum topic, and returns its thread id."""
    state = person.telegram_state
    with state.changed:
        chat = state.chats[chat_id]
        opening = state.add_message(chat, person.user, None, {"forum_topic_created": {"name": name, "icon_color": 0}})
        thread_id = int(opening["message_id"])
        opening = state.save_message(opening | {"message_thread_id": thread_id, "is_topic_message": True})
        topic = {"name": name, "closed": False, "opening": public(opening)}
        state.save_chat(chat | {"_topics": chat.get("_topics", {}) | {str(thread_id): topic}})
        if not chat.get("_blocked"):
            state.emit("message", opening)
        return thread_id


def close_topic(person: Person, chat_id: int, thread_id: int) -> None:
    with person.telegram_state.changed:
        chat = person.telegram_state.chats[chat_id]
        chat["_topics"][str(thread_id)]["closed"] = True
        person.telegram_state.save_chat(chat)


def upgrade(person: Person, chat_id: int, new_id: int) -> None:
    """Makes a group a supergroup. Telegram gives it a new id, and tells the bot in both chats."""
    state = person.telegram_state
    with state.changed:
        old = state.chats[chat_id]
        state.save_chat(old | {"id": new_id, "type": "supergroup"})
        person.send({"migrate_to_chat_id": new_id}, chat_id=chat_id)
        state.save_chat(old | {"_moved_to": new_id})
        person.send({"migrate_from_chat_id": chat_id}, chat_id=new_id)
