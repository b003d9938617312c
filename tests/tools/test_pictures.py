import base64
import io
import random
import struct
import subprocess
import sys
import zlib

import pytest
from PIL import Image

from dormouse.formats import pictures
from dormouse.tools.wire import ToolError
from tests.support.documents import picture_bytes


def shown(data, *longest_side):
    return Image.open(io.BytesIO(base64.b64decode(pictures.for_model(data, *longest_side).data))).convert("RGB")


def near(colour):
    return pytest.approx(colour, abs=12)


def png_claiming(width, height):
    data = picture_bytes(Image.new("RGB", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    ("kind", "mode"),
    [(kind, "RGB") for kind in ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF", "HEIC")]
    + [("JPEG", "CMYK"), ("TIFF", "CMYK"), ("PNG", "P")],
)
def test_every_format_keeps_its_colour_and_is_scaled(kind, mode):
    picture = shown(picture_bytes(Image.new("RGB", (200, 100), "red").convert(mode), kind), 50)
    assert (picture.size, picture.getpixel((5, 5))) == ((50, 25), near((255, 0, 0)))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIC"])
def test_a_photo_taken_sideways_is_turned_once_and_loses_its_metadata(kind):
    picture, exif = Image.new("RGB", (128, 64), "blue"), Image.Exif()
    picture.paste("red", (0, 0, 64, 64))
    exif[0x0112] = 6
    upright = shown(picture_bytes(picture, kind, exif=exif.tobytes()))
    assert (upright.size, upright.getpixel((32, 10))) == ((64, 128), near((255, 0, 0)))
    assert not upright.getexif()


@pytest.mark.parametrize(("ink", "ground"), [("black", 255), ("white", 51)])
def test_a_drawing_on_nothing_stays_visible(ink, ground):
    picture = Image.new("RGBA", (20, 20), (0, 0, 0, 0))
    picture.paste(ink, (5, 5, 15, 15))
    assert shown(picture_bytes(picture, "PNG")).getpixel((0, 0)) == (ground,) * 3


def test_an_animation_shows_its_first_frame():
    first, second = (Image.new("RGB", (8, 8), colour) for colour in ("red", "blue"))
    assert shown(picture_bytes(first, "GIF", save_all=True, append_images=[second])).getpixel((0, 0)) == (255, 0, 0)


def test_sixteen_bits_keep_their_greys():
    picture = Image.frombytes("I;16", (3, 1), struct.pack("<3H", 0, 32768, 65535))
    assert list(shown(picture_bytes(picture, "PNG")).convert("L").tobytes()) == near([0, 128, 255])


def test_noise_and_slivers_fit():
    noise = Image.frombytes("RGB", (2000, 2000), random.Random(1).randbytes(12_000_000))
    assert len(pictures.for_model(picture_bytes(noise, "BMP"), 2000).data) < 1_500_000
    assert shown(picture_bytes(Image.new("RGB", (9000, 1)), "JPEG")).size == (1568, 1)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (picture_bytes(Image.linear_gradient("L"), "JPEG")[:900], "damaged"),
        (png_claiming(9000, 9000), "9000 x 9000 pixels"),
        (png_claiming(90_000, 90_000), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_picture_is_refused_with_its_cause(data, cause):
    with pytest.raises(ToolError, match=cause):
        pictures.for_model(data)


def test_pillow_is_not_imported_until_it_is_needed():
    subprocess.run(
        [sys.executable, "-c", "import sys, dormouse.formats.pictures; assert 'PIL' not in sys.modules"], check=True
    )
