"""Calls the Telegram tools."""

import re
from io import BytesIO

from PIL import Image

from tests.support.model import use


def call_tools(check):
    def sent(call):
        return int(re.search(r"as message (\d+)", check.call(call, "as message"))[1])

    first = sent(use("telegram_send_message", text="Halfway", buttons=["Good"]))
    sent(use("telegram_reply_to_message", reply_to_message_id=first, text="So $x^2$"))
    check.call(use("telegram_edit_message", message_id=first, text="Nearly there"), "Edited")
    check.call(use("telegram_add_reaction", message_id=first, emoji="👍"), "Reacted")
    check.call(use("telegram_delete_message", message_id=first), "Deleted")
    poll = sent(use("telegram_create_poll", question="Tea?", options=["Yes", "No"]))
    check.call(use("telegram_stop_poll", message_id=poll), "Yes: 0")

    picture = BytesIO()
    Image.new("RGB", (30, 20)).save(picture, "PNG")
    check.put_file("attachments/1-dot.png", picture.getvalue())
    for name in ("telegram_send_photo", "telegram_send_document"):
        sent(use(name, path="attachments/1-dot.png"))
        check.call(use(name, path="attachments/none"), "has no file")
    check.call(use("memory_write", path="notes/tea.md", content="Green."), "Saved")
    sent(use("telegram_send_memory_document", path="notes/tea.md"))
