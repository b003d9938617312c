"""Tries a speech endpoint from this computer, with one second of silence or one word."""

import asyncio
import struct

from dormouse.speech.client import SpeechClient
from dormouse.speech.endpoints import SPEECH_TO_TEXT, Endpoint, Service

SECONDS = 90
SAMPLE_RATE = 48_000
SILENT_FRAME, FRAMES_A_SECOND = bytes.fromhex("f8fffe"), 50
FIRST_PAGE, LAST_PAGE = 2, 4
OGG_POLYNOMIAL = 0x104C11DB7


def probe(service: Service, endpoint: Endpoint, key: str | None) -> None:
    """Makes the request that the bot would make. Raises `SpeechError` if it fails."""
    client = SpeechClient(endpoint, lambda fresh: key, SECONDS)
    if service is SPEECH_TO_TEXT:
        asyncio.run(client.transcribe(silent_voice_note(), "ogg"))
    else:
        asyncio.run(client.speak("Hello"))


def silent_voice_note() -> bytes:
    """Returns one second of Ogg Opus. That is what Telegram records, and some servers take only WAV unless told."""
    head = b"OpusHead" + struct.pack("<BBHIhB", 1, 1, 0, SAMPLE_RATE, 0, 0)
    return (
        _ogg_page(0, FIRST_PAGE, 0, [head])
        + _ogg_page(1, 0, 0, [b"OpusTags" + bytes(8)])
        + _ogg_page(2, LAST_PAGE, SAMPLE_RATE, [SILENT_FRAME] * FRAMES_A_SECOND)
    )


def _ogg_page(number: int, flags: int, samples: int, packets: list[bytes]) -> bytes:
    """Returns a page, as RFC 3533 lays it out, of packets that are each under 255 bytes."""
    before = b"OggS" + struct.pack("<BBqII", 0, flags, samples, 1, number)
    after = bytes([len(packets), *map(len, packets)]) + b"".join(packets)
    checksum = 0
    for byte in before + bytes(4) + after:
        checksum ^= byte << 24
        for _ in range(8):
            checksum = (checksum << 1) ^ (OGG_POLYNOMIAL if checksum >> 31 else 0)
    return before + struct.pack("<I", checksum) + after
