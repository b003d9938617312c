"""Converts a picture to a format and size that the model takes.

Needs the `pictures` layer, or `heic` to read HEIC as well.
"""

import base64
import io
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from dormouse.runtime import env_vars
from dormouse.tools.wire import Image, ToolError

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

LONGEST_SIDE = 1568
MAX_BYTES = 1_000_000
"""The largest encoded picture. It is a third more as base64."""
MAX_PIXELS = 52_000_000
"""The most pixels that are decoded: enough for a phone's 50 megapixels.

Decoding takes up to 4 bytes for each, and as much again to scale.
"""
OTHER_MB = 200
"""The memory that a function needs apart from the pixels."""
MAX_JPEG_PIXELS = 210_000_000
"""The most pixels of a baseline JPEG, which may have more since it is scaled while it is decoded."""
# Pillow knows many more, some of which it hands to other programs.
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF", "ICO")
PNG = b"\x89PNG\r\n\x1a\n"
HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


def for_model(data: bytes, longest_side: int = LONGEST_SIDE) -> Image:
    """Returns a picture's first frame: upright, on a plain background, scaled to fit and with no metadata."""
    with opened(data) as picture:
        return encode(picture, longest_side)


@contextmanager
def opened(data: bytes) -> Iterator["Picture"]:
    """Opens a picture, reading only its header. A failure to decode it inside the block becomes a ToolError too."""
    import PIL.Image

    if not data:
        raise ToolError("The picture is empty (0 bytes).")
    formats, data = (*FORMATS, *_heic(data)), _without_damaged_chunks(data)
    # Pillow refuses at twice this, also for a frame inside the file.
    PIL.Image.MAX_IMAGE_PIXELS = MAX_JPEG_PIXELS // 2
    try:
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(io.BytesIO(data), formats=formats) as picture:
            yield picture
    except ToolError:
        raise
    except (PIL.Image.DecompressionBombError, MemoryError):
        raise ToolError("The picture is too large: it would unpack to hundreds of megapixels or more.") from None
    except PIL.UnidentifiedImageError:
        kinds = "JPEG, PNG, GIF, WebP, HEIC, AVIF, TIFF, BMP or ICO"
        raise ToolError(f"The file is damaged, or is not a picture ({kinds}).") from None
    except Exception as error:  # Each decoder has its own ways to fail.
        raise ToolError("The picture is damaged or cut short. Ask for it to be sent again.") from error


def encode(picture: "Picture", longest_side: int = LONGEST_SIDE) -> Image:
    """Scales and compresses an open picture to fit the model's limits. It may change `picture`."""
    is_baseline_jpeg = picture.format in ("JPEG", "MPO") and not picture.info.get("progressive")
    limit = MAX_JPEG_PIXELS if is_baseline_jpeg else _most_pixels()
    if picture.width * picture.height > limit:
        size = f"{picture.width} x {picture.height} pixels"
        raise ToolError(f"The picture is too large: {size}, and the limit is {limit // 1_000_000} megapixels.")
    scale = min(1, longest_side / max(picture.size))
    picture.draft(None, (max(1, int(picture.width * scale)), max(1, int(picture.height * scale))))
    lossless = picture.format in ("PNG", "GIF", "BMP", "TIFF", "ICO")
    picture = as_seen(picture, longest_side)
    # Screenshots stay sharp as PNG.
    if lossless and (image := _encode_as(picture, "image/png", compress_level=3)):
        return image
    while not (image := _encode_as(picture, "image/jpeg", quality=85) or _encode_as(picture, "image/jpeg", quality=65)):
        picture.thumbnail((max(picture.size) * 3 // 4,) * 2)
    return image


def as_seen(picture: "Picture", longest_side: int) -> "Picture":
    """Returns a picture upright, scaled to fit, on a plain background and with no metadata. It may change `picture`."""
    from PIL import ImageOps

    ImageOps.exif_transpose(picture, in_place=True)
    picture = _eight_bit(picture)
    picture.thumbnail((longest_side, longest_side))
    picture = _opaque(picture)
    picture.info.clear()
    return picture


def _most_pixels() -> int:
    """Returns `MAX_PIXELS`, or fewer in a function that has too little memory for them."""
    allowed = env_vars.MEMORY_MB.optional()
    return min(MAX_PIXELS, (allowed - OTHER_MB) * 2**20 // 8) if allowed else MAX_PIXELS


def _without_damaged_chunks(data: bytes) -> bytes:
    """Drops a PNG's optional chunks whose checksum is wrong, as browsers do. Pillow would refuse the picture."""
    if not data.startswith(PNG):
        return data
    kept, at = [PNG], len(PNG)
    while (kind := data[at + 4 : at + 8]).isalpha() and kind != b"IDAT":
        chunk = data[at : at + 12 + int.from_bytes(data[at : at + 4])]
        if kind[:1].isupper() or zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:]):
            kept.append(chunk)
        at += len(chunk)
    return b"".join([*kept, data[at:]])


def _heic(data: bytes) -> tuple[str, ...]:
    """Registers the HEIC decoder if the data needs it, and returns the formats that this adds."""
    if data[4:8] != b"ftyp" or data[8:12] not in HEIC_BRANDS:
        return ()
    try:
        import pillow_heif
    except ImportError:
        raise ToolError("The picture is a HEIC file. Read it with telegram_read_attachment.") from None
    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return ("HEIF",)


def _eight_bit(picture: "Picture") -> "Picture":
    if picture.mode.startswith(("I", "F")):
        # Converting would clip all but the darkest greys to white. Many such files use only part of their range.
        wide = picture.convert("F")
        brightest = wide.getextrema()[1]
        factor = 255 / brightest if isinstance(brightest, float) and brightest > 0 else 1
        return wide.point(lambda value: value * factor).convert("L")
    if picture.has_transparency_data:
        mode = "RGBA"
    elif picture.mode in ("1", "L"):
        mode = "L"
    else:
        mode = "RGB"
    return picture if picture.mode == mode else picture.convert(mode)


def _opaque(picture: "Picture") -> "Picture":
    """Puts a transparent picture on white, or on dark grey if what is drawn is itself nearly white."""
    import PIL.Image
    from PIL import ImageStat

    if picture.mode != "RGBA":
        return picture
    alpha = picture.getchannel("A")
    drawn = ImageStat.Stat(picture.convert("L"), alpha)
    background = PIL.Image.new("RGB", picture.size, "#333" if drawn.count[0] and drawn.mean[0] > 225 else "white")
    background.paste(picture, mask=alpha)
    return background


def _encode_as(picture: "Picture", media_type: Literal["image/png", "image/jpeg"], **options: int) -> Image | None:
    """Encodes the picture in this format. Returns None if it comes out too large."""
    file = io.BytesIO()
    picture.save(file, media_type.removeprefix("image/"), **options)
    if file.tell() > MAX_BYTES:
        return None
    return Image(media_type=media_type, data=base64.b64encode(file.getvalue()).decode())
