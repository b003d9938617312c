"""Bot API methods that send and fetch files."""

from io import BytesIO

from dormouse.formats import pictures
from dormouse.tools.wire import ToolError
from dormouse_cli.local.telegram import checks
from dormouse_cli.local.telegram.errors import ApiError, bad_request, require
from dormouse_cli.local.telegram.messages import post
from dormouse_cli.local.telegram.registry import Upload, method
from dormouse_cli.local.telegram.state import Json, TelegramState

MAX_PHOTO_BYTES = 10 * 1024 * 1024
MAX_UPLOAD_BYTES = 50 * 1024 * 1024
MAX_DOWNLOAD_BYTES = 20 * 1024 * 1024
PHOTO_SIDES = (90, 320, 1280, 2560)


def photo_sizes(state: TelegramState, data: bytes) -> list[Json]:
    """Stores a photo as Telegram does, only as JPEGs of a few sizes, and returns them smallest first."""
    require(len(data) <= MAX_PHOTO_BYTES, f"file of size {len(data)} bytes is too big for a photo")
    try:
        with pictures.opened(data) as image:
            is_known = image.format in ("JPEG", "MPO", "PNG", "GIF", "WEBP", "BMP")
            fits = sum(image.size) <= 10_000 and max(image.size) <= 20 * min(image.size)
            whole = pictures.as_seen(image, PHOTO_SIDES[-1]).convert("RGB") if is_known and fits else None
    except ToolError:
        raise bad_request("IMAGE_PROCESS_FAILED") from None
    if whole is None:
        raise bad_request("PHOTO_INVALID_DIMENSIONS" if is_known else "IMAGE_PROCESS_FAILED")
    sizes = []
    for side in PHOTO_SIDES:
        scaled, saved = whole.copy(), BytesIO()
        scaled.thumbnail((side, side))
        scaled.save(saved, "JPEG", quality=87)
        sizes.append(state.add_file(saved.getvalue()) | {"width": scaled.width, "height": scaled.height})
        if side >= max(whole.size):
            break
    return sizes


def _uploaded(file: Upload | str) -> Upload:
    """Returns the file if it is an acceptable upload. A URL or a file id is refused."""
    if isinstance(file, str):
        raise bad_request("failed to get HTTP URL content" if "://" in file else "wrong file identifier specified")
    if len(file.data) > MAX_UPLOAD_BYTES:
        raise ApiError(413, "Request Entity Too Large")
    require(file.data, "file must be non-empty")
    return file


@method
def get_file(state: TelegramState, file_id: str) -> Json:
    data = state.file(file_id)
    if data is None:
        raise bad_request("invalid file_id")
    require(len(data) <= MAX_DOWNLOAD_BYTES, "file is too big")
    return {"file_id": file_id, "file_unique_id": file_id[:12], "file_size": len(data), "file_path": f"files/{file_id}"}


@method
def send_photo(
    state: TelegramState,
    chat_id: int,
    photo: Upload | str,
    message_thread_id: int | None = None,
    caption: str = "",
    caption_entities: list[Json] | None = None,
    reply_parameters: Json | None = None,
    reply_markup: Json | None = None,
) -> Json:
    content = checks.formatted(caption, caption_entities, key="caption")
    content["photo"] = photo_sizes(state, _uploaded(photo).data)
    return post(state, chat_id, message_thread_id, content, reply_parameters, reply_markup)


@method
def send_document(
    state: TelegramState,
    chat_id: int,
    document: Upload | str,
    message_thread_id: int | None = None,
    caption: str = "",
    caption_entities: list[Json] | None = None,
    reply_parameters: Json | None = None,
    reply_markup: Json | None = None,
) -> Json:
    content, file = checks.formatted(caption, caption_entities, key="caption"), _uploaded(document)
    content["document"] = state.add_file(file.data) | {"file_name": file.name, "mime_type": file.content_type}
    return post(state, chat_id, message_thread_id, content, reply_parameters, reply_markup)
