"""The Bot API method that sends a voice note."""

import re

from dormouse_cli.local.telegram import checks
from dormouse_cli.local.telegram.errors import require
from dormouse_cli.local.telegram.media import _uploaded
from dormouse_cli.local.telegram.messages import post
from dormouse_cli.local.telegram.registry import Upload, method
from dormouse_cli.local.telegram.state import Json, TelegramState

FORMATS = {"audio/ogg": rb"OggS.{24}OpusHead", "audio/mpeg": rb"ID3|\xff[\xe0-\xff]", "audio/mp4": rb".{4}ftyp"}


@method
def send_voice(
    state: TelegramState,
    chat_id: int,
    voice: Upload | str,
    message_thread_id: int | None = None,
    caption: str = "",
    caption_entities: list[Json] | None = None,
    duration: int = 0,
    reply_parameters: Json | None = None,
    reply_markup: Json | None = None,
) -> Json:
    """Sends a voice note, and refuses a format that Telegram would show as a plain file: that is always our mistake."""
    content, data = checks.formatted(caption, caption_entities, key="caption"), _uploaded(voice).data
    kind = next((kind for kind, start in FORMATS.items() if re.match(start, data, re.DOTALL)), None)
    require(kind, "the stand-in takes a voice note only as Ogg Opus, MP3 or M4A")
    content["voice"] = state.add_file(data) | {"duration": duration, "mime_type": kind}
    return post(state, chat_id, message_thread_id, content, reply_parameters, reply_markup)
