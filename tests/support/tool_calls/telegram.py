import re
from io import BytesIO

from PIL import Image

from tests.support.model import use


def visit(tour):
    def sent(call):
        return int(re.search(r"as message (\d+)", tour.call(call, "as message"))[1])

    first = sent(use("telegram_send_message", text="Halfway", buttons=["Good"]))
    sent(use("telegram_reply_to_message", reply_to_message_id=first, text="So $x^2$"))
    tour.call(use("telegram_edit_message", message_id=first, text="Nearly there"), "Edited")
    tour.call(use("telegram_add_reaction", message_id=first, emoji="👍"), "Reacted")
    tour.call(use("telegram_delete_message", message_id=first), "Deleted")
    poll = sent(use("telegram_create_poll", question="Tea?", options=["Yes", "No"]))
    tour.call(use("telegram_stop_poll", message_id=poll), "Yes: 0")

    picture = BytesIO()
    Image.new("RGB", (30, 20)).save(picture, "PNG")
    tour.put_file("attachments/1-dot.png", picture.getvalue())
    for name in ("telegram_send_photo", "telegram_send_document"):
        sent(use(name, path="attachments/1-dot.png"))
        tour.call(use(name, path="attachments/none"), "has no file")
    tour.call(use("memory_write", path="notes/tea.md", content="Green."), "Saved")
    sent(use("telegram_send_memory_document", path="notes/tea.md"))
