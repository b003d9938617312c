"""Hands a call that reads on in a file the place where that file's converted text is kept."""

import hashlib
import json
from typing import Any

from dormouse.storage import bucket, chat_files
from dormouse.tools.handover import ObjectAccess
from dormouse.tools.spec import ToolSpec
from dormouse.tools.wire import CallContext

NAMING_ARGUMENTS = ("path", "url", "data", "pages")


def access(spec: ToolSpec, arguments: dict[str, Any], context: CallContext, seconds: int) -> ObjectAccess | None:
    """Returns the URLs of one object, or None for a call that starts at the top of its file.

    The object belongs to this chat, tool and file. So a function that a file has taken over can falsify the text of
    no other.
    """
    if "converted text" not in spec.needs or not arguments.get("offset"):
        return None
    name = json.dumps([spec.name, *(str(arguments.get(each) or "").strip() for each in NAMING_ARGUMENTS)])
    key = f"{chat_files.CONVERTED}{context.conversation.scope}/{hashlib.sha256(name.encode()).hexdigest()}.json"
    return ObjectAccess(get_url=bucket.download_url(key, seconds), put_url=bucket.upload_url(key, seconds))
