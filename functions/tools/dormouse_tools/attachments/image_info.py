from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from PIL import ExifTags, Image

from dormouse.credentials.redaction import redact
from dormouse.formats import pictures
from dormouse.sdk import CallContext, Effect, Role, tool, translatable
from dormouse.text import shorten
from dormouse_tools.attachments import handed_file

SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)
"""The EXIF orientations that swap width and height."""


@tool(
    sentence=translatable("Read when and where the picture {path} was taken"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    brings_outside_in=True,
    isolated=True,
    needs=("file",),
    layers=("heic",),
    timeout=20,
    icon="🖼",
    keywords="photo image exif metadata dimensions resolution gps location date",
)
def image_info(context: CallContext, path: handed_file.Path) -> str:
    """A picture's format and size, and when, where and with what camera it was taken."""
    return describe(handed_file.load(context, path))


def describe(data: bytes) -> str:
    """Returns a picture's format, size and EXIF details as lines of text."""
    with pictures.opened(data) as picture:
        # PNG's own getexif decodes every pixel first.
        exif = Image.Image.getexif(picture)
        width, height = picture.size
        # Pillow gives a TIFF's size already rotated.
        if exif.get(ExifTags.Base.Orientation) in SIDEWAYS_ORIENTATIONS and picture.format != "TIFF":
            width, height = height, width
        transparency = ", with transparency" if picture.has_transparency_data else ""
        lines = [
            f"Format: {'JPEG' if picture.format == 'MPO' else picture.format}, {len(data):,} bytes",
            f"Size: {width} x {height} pixels",
            f"Colour: {picture.mode}{transparency}",
        ]
        if (frames := getattr(picture, "n_frames", 1)) > 1:
            lines.append(f"Frames: {frames}")
        facts = list(_exif_lines(exif))
    no_exif = "No date, place or camera is recorded. Telegram removes them unless a picture is sent as a file."
    return redact("\n".join(lines + (facts or [no_exif])))


def _exif_lines(exif: Image.Exif) -> Iterator[str]:
    """Yields a line each for the date, camera, lens and place, where they are recorded."""
    tags, base = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}, ExifTags.Base
    for label, wanted in {
        "Taken": (base.DateTimeOriginal, base.OffsetTimeOriginal),
        "Camera": (base.Make, base.Model),
        "Lens": (base.LensModel,),
    }.items():
        if value := " ".join(" ".join(str(tags.get(tag, "")) for tag in wanted).replace("\0", " ").split()):
            yield f"{label}: {shorten(value.replace(':', '-', 2) if label == 'Taken' else value, 100)}"
    # A camera with no fix leaves these out, or fills them with 0/0.
    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        gps = exif.get_ifd(ExifTags.IFD.GPSInfo)
        latitude, longitude = _degrees(gps, ExifTags.GPS.GPSLatitude), _degrees(gps, ExifTags.GPS.GPSLongitude)
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
            yield f"Place: {latitude:.5f}, {longitude:.5f}"


def _degrees(gps: Mapping[int, Any], tag: int) -> float:
    """Converts an EXIF GPS coordinate to signed decimal degrees."""
    degrees, minutes, seconds = map(float, gps[tag])
    hemisphere = gps[tag - 1]
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if hemisphere in ("S", "W") else 1)
