"""Lists, and the messages that wait for another person's consent."""

import json

from dormouse.household import list_messages, lists, outbox
from dormouse.household.lists import SharedList
from dormouse.reminders.record import Reminder
from dormouse.storage.table import Item, Table
from dormouse_eraser import chat_messages
from dormouse_eraser.search import Cursors, Search


def clean(search: Search, cursor: str) -> Cursors:
    for item in Table("household").scan(json.loads(cursor) if cursor else None):
        if "body" in item and item["box"].startswith(lists.BOX):
            _clean_list(search, item)
        elif "body" in item and item["box"].startswith(outbox.BOX):
            _clean_message(search, item)
        yield json.dumps(_key(item))


def _clean_list(search: Search, item: Item) -> None:
    """Scrubs all of a chat's own list, and in one that another chat made, what the person wrote."""
    old, reach = SharedList.model_validate_json(item["body"]), search.reach

    def scrubbed(text: str, author: int) -> str:
        is_own = author == reach.request.caller.user_id and (
            reach.request.conversation.is_private or old.is_open_to(reach.request.conversation.scope)
        )
        return search.phrases.remove_from(text) if is_own or reach.covers_words(old.scope, author or None) else text

    items = tuple(each.model_copy(update={"text": scrubbed(each.text, each.user_id)}) for each in old.items)
    if (new := old.but(name=scrubbed(old.name, old.named_by), items=items)) != old:
        search.found(old.scope, "lists")
        search.update("household", _key(item), item, {"body": new.model_dump_json(), "revision": item["revision"] + 1})
        if search.removes:
            chat_messages.if_possible(
                list_messages.replace(list_messages.served_messages(new), list_messages.piece(new))
            )


def _clean_message(search: Search, item: Item) -> None:
    old = Reminder.model_validate_json(item["body"])
    if search.reach.covers_words(old.author_id, old.author_id) and search.phrases.are_in(old.text):
        search.found(old.author_id, "reminders", search.excerpt(old.text))
        new = old.but(text=search.phrases.remove_from(old.text))
        search.update("household", _key(item), item, {"body": new.model_dump_json()})


def _key(item: Item) -> dict[str, str]:
    return {"box": item["box"], "id": item["id"]}
