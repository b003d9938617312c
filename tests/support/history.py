"""Old messages, put straight into the history."""

from dormouse import clock


def plant(bot, text, chat_id=1001, direction="in", **fields):
    """Stores a message as the bot does. Unless told otherwise it is the owner's, and from a month ago."""
    now, message_id = clock.now(), bot.telegram_state.next_number(f"message:{chat_id}")
    sender = {"user_id": 1001, "name": "Ada"} if direction == "in" else {}
    place = {"scope": chat_id, "key": f"message:{chat_id}:{message_id:012d}", "chat_id": chat_id, "v": 1}
    item = {"message_id": message_id, "at": int(now) - 30 * 86_400, "direction": direction, "text": text}
    bot.put_item("messages", {"scope": 0, "key": f"scope:{chat_id}", "known": chat_id})
    bot.put_item("messages", place | item | sender | {"written": int(now * 1000)} | fields)
