"""Sets a household up, and acts for its people."""

from tests.support.harness import buttons_of, newest_button
from tests.support.model import say, use


def joined(bot, user_id, name):
    """Returns a person whom the owner has allowed, and who has written once."""
    bot.chat(f"/allow user {user_id}")
    person = bot.person(user_id, name)
    bot.chat("/status", by=person)
    return person


def call(bot, by, tool, place=None, /, **arguments):
    """Has the model make one call for a person, and returns its result."""
    [result] = calls(bot, by, use(tool, **arguments), place=place)
    return result


def calls(bot, by, *uses, place=None):
    """Has the model make calls in a fresh conversation, which nothing has marked. Returns their results."""
    bot.chat("/new", by=by, **(place or {}))
    bot.chat("@dormouse_local_bot go" if place else "Please do that now", say(*uses), "Done.", by=by, **(place or {}))
    return bot.model.requests[-1].results


def tap(bot, person, label, chat_id=None):
    """Presses the newest such button in a person's own chat, and returns the texts that the bot sent."""
    message, key = newest_button(bot.sent(chat_id or person.id), label)
    return bot.after(lambda: person.press(message, key["callback_data"]))


def boxes(bot, chat_id):
    """Returns the labels of the newest list that a chat shows."""
    message = next(
        each for each in reversed(bot.sent(chat_id)) if each["text"][0] in "📝👥" and each["text"][-1] != "."
    )
    return [key["text"] for key in buttons_of(message)]


def agree(bot, sender, recipient):
    bot.chat(f"/people accept {sender.id}", by=recipient)
