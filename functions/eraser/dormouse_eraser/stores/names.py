"""The name that the person chose, and the names that Telegram gave for them and for the groups that are reached."""

import json

from dormouse.configuration import contacts, preferences
from dormouse.storage.table import Table
from dormouse_eraser.records import dumps
from dormouse_eraser.search import Cursors, Search


def clean(search: Search, cursor: str) -> Cursors:
    """Drops each name that holds the text. It goes whole, since the bot would call someone by what is left."""
    request = search.reach.request
    user_id, here = request.caller.user_id, request.conversation.scope
    groups = [scope for scope in search.reach.scopes if scope < 0 and search.reach.level(scope) == "all"]
    person_id = preferences.person_id(user_id)
    scopes = {person_id: here, contacts.document_id(user_id): here} | {contacts.document_id(id_): id_ for id_ in groups}
    for item in Table("config").get_many([{"id": id_} for id_ in scopes]):
        document = json.loads(item["body"])
        new = dict(document)
        if search.phrases.are_in(document.get("name") or ""):
            new["name"] = None if item["id"] == person_id else ""
        until, earlier = document.get("reverts", {}).get("name", (0, None))
        if search.phrases.are_in(earlier or ""):
            new["reverts"] = document["reverts"] | {"name": [until, None]}
        if new != document:
            search.progress.is_chosen_name |= item["id"] == person_id
            search.found(scopes[item["id"]], "names")
            search.update("config", {"id": item["id"]}, item, {"body": dumps(new), "revision": item["revision"] + 1})
    yield cursor
