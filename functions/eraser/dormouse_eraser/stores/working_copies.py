"""What the bucket keeps for some days: long results, transcripts, the browser's state and published pages."""

import re

from dormouse import clock
from dormouse.monitoring import audit
from dormouse.storage import bucket, canvas, chat_files
from dormouse_eraser.search import Cursors, Search
from dormouse_eraser.stores.journals import scope_of_conversation

OF_NO_CHAT = ("overflow", "live", "transcripts", "api", "nodes")
"""The folders of `results/` whose objects do not say whose they are. Each is a copy that has been handed on."""
ENCODED = (b'"mail_thread": "{', b'"made": [{', b'"files": [{')
"""Shows that a result holds fetched mails or new files. They are encoded, so they go whatever they say."""


def clean_results(search: Search, cursor: str) -> Cursors:
    for file in bucket.listed("results/", cursor):
        folder = file.key.split("/")[1]
        if clock.now() - file.age < search.since:
            pass
        elif file.key.startswith(chat_files.CONVERTED):  # It is compressed, and is made again when needed.
            if search.removes and search.reach.level(int(file.key.split("/")[2])) not in (None, "prompt"):
                bucket.delete(file.key)
        elif folder in OF_NO_CHAT:
            _clean_unowned(search, file.key)
        elif ":" in folder:
            _delete_if_found(search, scope_of_conversation(folder), file.key, also_copies=True)
        yield file.key


def clean_browsers(search: Search, cursor: str) -> Cursors:
    for file in bucket.listed("browser/", cursor):
        if clock.now() - file.age >= search.since:
            key = file.key.removeprefix("browser/").removesuffix(".json")
            _delete_if_found(search, scope_of_conversation(key), file.key)
        yield file.key


def clean_pages(scope: int, search: Search, cursor: str) -> Cursors:
    """Deletes the published pages that hold the text. Only the record of the calls says which are this chat's."""
    pages = {file.key.removeprefix(canvas.PREFIX) for file in bucket.listed(canvas.PREFIX)}
    events = audit.between(scope, clock.now() - (canvas.MAX_HOURS + 72) * 3600, clock.now() + 1) if pages else ()
    links = " ".join(event.result for event in events if event.tool == "canvas")
    for id_ in sorted(pages & set(re.findall(rf"/([0-9a-f]{{{canvas.ID_LENGTH}}})", links))):
        if id_ > cursor:
            _delete_if_found(search, scope, canvas.PREFIX + id_)
            yield id_


def _delete_if_found(search: Search, scope: int, key: str, *, also_copies: bool = False) -> None:
    is_reached = search.reach.covers_words(scope, None) or (also_copies and search.reach.level(scope) == "copies")
    if is_reached and _holds(search, key):
        search.found(scope, "other")
        if search.removes:
            bucket.delete(key)


def _clean_unowned(search: Search, key: str) -> None:
    """Deletes a copy without counting it, since it may be another chat's. A recording goes with its transcript."""
    is_transcript = key.startswith("results/transcripts/")
    if search.removes and (key.endswith(".json") or not is_transcript) and _holds(search, key):
        for recording in bucket.listed(key.removesuffix("json")) if is_transcript else ():
            if recording.key != key:
                bucket.delete(recording.key)
        bucket.delete(key)


def _holds(search: Search, key: str) -> bool:
    data = bucket.get(key) or b""
    is_encoded = key.startswith("results/overflow/") and any(mark in data for mark in ENCODED)
    return is_encoded or search.phrases.are_in(data.decode(errors="replace"))
