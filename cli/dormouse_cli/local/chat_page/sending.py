"""Sends what a person has put in the chat page's box, in as many messages as a Telegram app would."""

import base64
import contextlib
import uuid
from typing import Any

from dormouse.telegram.pieces import split
from dormouse_cli.local.telegram.errors import ApiError, require
from dormouse_cli.local.telegram.people import Person
from dormouse_cli.local.telegram.state import Json

MAX_TEXT_CHARS = 100_000
MAX_FILES = 100
CAPTION_UNITS = 1024
ALBUM_SIZE = 10
PHOTO_TYPES = ("image/jpeg", "image/png", "image/webp")


def send(person: Person, action: Json) -> Json:
    """Sends the files in albums of ten, with the text as a caption. What does not fit there follows as messages."""
    text, files, destination = action["text"], action["files"], _destination(action)
    require(len(text) <= MAX_TEXT_CHARS, f"a text can have {MAX_TEXT_CHARS:,} characters. Attach it as a file.")
    require(len(files) <= MAX_FILES, f"send {MAX_FILES} files at most at a time.")
    require(files or text.strip(), "the message is empty.")
    caption = split(text, limit=CAPTION_UNITS)[0].text if files and text.strip() else ""
    contents = [base64.b64decode(file["data"]) for file in files]
    for file, data in zip(files, contents, strict=True):
        require(data, f"{file['name']} is empty.")
    album = None
    for index, (file, data) in enumerate(zip(files, contents, strict=True)):
        if index % ALBUM_SIZE == 0 and len(files) > 1:
            album = str(uuid.uuid4().int)[:17]
        is_photo = file["type"] in PHOTO_TYPES and not action.get("as_files")
        _send_file(person, file, data, "" if index else caption, is_photo, media_group_id=album, **destination)
    update: Json = {}
    for piece in split(text.replace(caption, "", 1).lstrip() if caption else text):
        update = person.say(piece.text, **destination)
    return update


def send_voice(person: Person, action: Json) -> Json:
    """Sends a recording as a voice note. Unlike an attached file, that counts as the person's own words."""
    file = person.telegram_state.add_file(base64.b64decode(action["file"]["data"]))
    voice = file | {"duration": int(action["seconds"]), "mime_type": action["file"]["type"]}
    return person.send({"voice": voice}, **_destination(action))


def _send_file(person: Person, file: Json, data: bytes, caption: str, is_photo: bool, **place: Any) -> None:
    if is_photo:
        with contextlib.suppress(ApiError):  # A picture that is too large or too narrow for a photo goes as a file.
            person.send_photo(data, caption, **place)
            return
    person.send_file(data, file["name"], file["type"] or None, caption, **place)


def _destination(action: Json) -> Json:
    return {name: action.get(name) for name in ("chat_id", "thread_id", "reply_to")}
