"""What people do to a group: found it, add or remove the bot, open topics, make it a supergroup."""

from dormouse import clock
from dormouse_cli.local.telegram.people import Person
from dormouse_cli.local.telegram.state import BOT, Json, public


def found(founder: Person, chat_id: int, title: str, kind: str = "supergroup", *, is_forum: bool = False) -> Json:
    """The bot is not in it yet."""
    with founder.world.changed:
        chat = {"id": chat_id, "type": kind, "title": title, "is_forum": is_forum or None, "_blocked": True}
        return founder.world.save_chat(chat)


def set_membership(person: Person, chat_id: int, *, is_member: bool) -> Json:
    """In a private chat, this is blocking and unblocking."""
    world = person.world
    with world.changed:
        chat = world.save_chat(world.chats[chat_id] | {"_blocked": not is_member})
        old, new = ("left", "member") if is_member else ("member", "kicked")
        change = {"old_chat_member": {"status": old, "user": BOT}, "new_chat_member": {"status": new, "user": BOT}}
        return world.emit("my_chat_member", change | {"chat": chat, "from": person.user, "date": int(clock.now())})


def open_topic(person: Person, chat_id: int, name: str) -> int:
    world = person.world
    with world.changed:
        chat = world.chats[chat_id]
        opening = world.add_message(chat, person.user, None, {"forum_topic_created": {"name": name, "icon_color": 0}})
        thread_id = int(opening["message_id"])
        opening = world.save_message(opening | {"message_thread_id": thread_id, "is_topic_message": True})
        topic = {"name": name, "closed": False, "opening": public(opening)}
        world.save_chat(chat | {"_topics": chat.get("_topics", {}) | {str(thread_id): topic}})
        if not chat.get("_blocked"):
            world.emit("message", opening)
        return thread_id


def close_topic(person: Person, chat_id: int, thread_id: int) -> None:
    with person.world.changed:
        chat = person.world.chats[chat_id]
        chat["_topics"][str(thread_id)]["closed"] = True
        person.world.save_chat(chat)


def upgrade(person: Person, chat_id: int, new_id: int) -> None:
    """Telegram gives a supergroup a new id, and tells the bot in both chats."""
    world = person.world
    with world.changed:
        old = world.chats[chat_id]
        world.save_chat(old | {"id": new_id, "type": "supergroup"})
        person.send({"migrate_to_chat_id": new_id}, chat_id=chat_id)
        world.save_chat(old | {"_moved_to": new_id})
        person.send({"migrate_from_chat_id": chat_id}, chat_id=new_id)
