"""Names and reads a chat's files, such as `attachments/12-report.pdf`.

They are objects in `bucket`, under `chats/SCOPE/`. That module takes any key; here a path can name only what its
caller's scope holds.
"""

import re
import unicodedata

from dormouse.storage import bucket
from dormouse.tools.wire import CallContext, ToolError

PREFIX = "chats/"
WHOLE_KEY = re.compile(rf"{PREFIX}(-?[0-9]{{1,20}})/(.+)")
CONVERTED = "results/converted/"
"""The prefix of the text that long files were converted to. The bucket keeps `results/` for a week."""
EXPORTS = "exports/"
"""The prefix of a file that a tool has made or copied. A folder of its own follows, so that it keeps its name."""
MAX_PATH_LENGTH = 300
MAX_NAME_LENGTH = 100


def attachment_path(message_id: int, name: str) -> str:
    return f"attachments/{message_id}-{safe_name(name)}"


def safe_name(name: str) -> str:
    return re.sub(r"[^\w.()+-]+", "_", unicodedata.normalize("NFC", name))[-MAX_NAME_LENGTH:]


def key_of(scope: int, path: str) -> str:
    return f"{PREFIX}{scope}/{path}"


def no_file(path: str) -> str:
    """Returns what the model is told of a path that names nothing."""
    return (
        f"this chat has no file {path.strip()}. If the path is right, the file has expired or was deleted, and must be "
        "sent or made again. /retention shows how long files are kept."
    )


def scope_of_attachment(key: str) -> int | None:
    """Returns the scope in which a person sent the file with this key, or None if it is no attachment."""
    found = re.match(rf"{PREFIX}(-?\d+)/attachments/", key)
    return int(found[1]) if found else None


def locate(context: CallContext, path: str) -> str:
    """Returns the bucket key of a path in the caller's chat.

    The owner, in their private chat, may also give `chats/SCOPE/PATH`.
    """
    path = unicodedata.normalize("NFC", path.strip())
    if len(path) > MAX_PATH_LENGTH or not path.isprintable() or {"", ".", ".."} & set(path.split("/")):
        raise ToolError("path: give it as the message did, such as attachments/12-report.pdf.")
    chat_id = context.conversation.chat_id
    if context.sees_every_scope and (whole := WHOLE_KEY.fullmatch(path)):
        chat_id, path = int(whole[1]), whole[2]
        context.require_open(chat_id, "path")
    keys = [key_of(each, path) for each in context.ids_of(chat_id)]
    # A file is under a supergroup's new id if it came before Telegram reported the upgrade.
    return next((key for key in keys if len(keys) > 1 and bucket.exists(key)), keys[0])


def read(context: CallContext, path: str) -> bytes:
    data = bucket.get(locate(context, path))
    if data is None:
        raise ToolError(f"path: {no_file(path)}")
    return data
