"""Calls OpenAI's audio API, as OpenAI and the servers that imitate it serve it."""

import asyncio
import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import httpx

from dormouse import clock
from dormouse.speech.endpoints import Endpoint
from dormouse.text import shorten, well_formed

ATTEMPTS = 3
LONGEST_PAUSE = 20
CONNECT_SECONDS = 10
MAX_JSON_BYTES = 2_000_000
MAX_AUDIO_BYTES = 25_000_000
MAX_STATED_SECONDS = 86_400
BUSY = (408, 429, 500, 502, 503)
AUDIO_SIGNATURES = {
    "ogg": rb"OggS.{24}OpusHead",
    "mp3": rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "m4a": rb"....ftyp",
    "wav": rb"RIFF....WAVE",
}


class SpeechError(Exception):
    """A server did not do what it was asked. The message is a clause that names the server and the cause."""

    def __init__(self, message: str, *, may_be_billed: bool = False) -> None:
        super().__init__(message)
        self.may_be_billed = may_be_billed


@dataclass(frozen=True)
class Transcript:
    """The words in a recording, and its length as far as the service tells it, or else 0."""

    text: str
    seconds: int


@dataclass(frozen=True)
class Recording:
    """Spoken text, and the file extension of its format."""

    data: bytes = field(repr=False)
    extension: str


@dataclass(frozen=True)
class _Answer:
    """A server's whole response."""

    status: int
    headers: httpx.Headers
    body: bytes

    def json(self) -> dict[str, Any]:
        """Returns the JSON object in the body, or an empty one."""
        try:
            parsed = json.loads(self.body)
        except (ValueError, RecursionError):
            return {}
        return parsed if isinstance(parsed, dict) else {}


class SpeechClient:
    """Makes requests to one endpoint, all of which must end within `seconds`.

    `read_key(fresh)` gives the key, if there is one. It is asked for a fresh one after the server refused the last.
    """

    def __init__(self, endpoint: Endpoint, read_key: Callable[[bool], str | None], seconds: float) -> None:
        self._endpoint, self._read_key, self._key = endpoint, read_key, read_key(False)
        self._seconds, self._ends_at = max(seconds, 0), clock.now() + seconds

    async def transcribe(self, audio: bytes, extension: str) -> Transcript:
        """Returns the words in a recording. Servers go by the file's extension, and Groq refuses Telegram's `.oga`."""
        fields = {"model": self._endpoint.model, "response_format": "json"}  # The one format that every model has.
        file = (f"audio.{extension}", audio, "audio/mpeg" if extension == "mp3" else f"audio/{extension}")
        answer = await self._post(MAX_JSON_BYTES, data=fields, files={"file": file})
        result = answer.json()
        if answer.status != HTTPStatus.OK or not isinstance(result.get("text"), str):
            raise self._failure(answer, "a transcript")
        return Transcript(well_formed(result["text"]), _stated_seconds(result))

    async def speak(self, text: str) -> Recording:
        """Returns the text as MP3, or in the format that the server has instead."""
        request = {"model": self._endpoint.model, "voice": self._endpoint.voice, "input": text}
        answer = await self._post(MAX_AUDIO_BYTES, json=request | {"response_format": "mp3"})
        if answer.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY) and b"wav" in answer.body:
            answer = await self._post(MAX_AUDIO_BYTES, json=request | {"response_format": "wav"})
        for extension, start in AUDIO_SIGNATURES.items():
            if answer.status == HTTPStatus.OK and re.match(start, answer.body, re.DOTALL):
                return Recording(answer.body, extension)
        raise self._failure(answer, "MP3, Ogg Opus, M4A or WAV audio")

    async def _post(self, max_bytes: int, **content: Any) -> _Answer:
        """Posts a request. It is repeated only after an answer which says that the work was not done."""
        for attempt in range(1, ATTEMPTS):
            key = self._key
            answer = await self._post_once(max_bytes, content)
            if answer.status == HTTPStatus.UNAUTHORIZED:
                self._key = self._read_key(True)
                if self._key != key:
                    continue
            pause = _pause_after(answer, attempt)
            if pause is None or clock.now() + pause >= self._ends_at:
                return answer
            await clock.sleep(pause)
        return await self._post_once(max_bytes, content)

    async def _post_once(self, max_bytes: int, content: dict[str, Any]) -> _Answer:
        origin = self._endpoint.origin
        headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        try:
            async with (
                asyncio.timeout(self._ends_at - clock.now()),
                httpx.AsyncClient(
                    timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
                    follow_redirects=False,
                    trust_env=not self._endpoint.is_local,  # A proxy cannot reach a local server.
                ) as http,
                http.stream("POST", self._endpoint.url, headers=headers, **content) as response,
            ):
                body = bytearray()
                async for chunk in response.aiter_raw():
                    body += chunk
                    if len(body) > max_bytes:
                        raise SpeechError(f"{origin} answered with over {max_bytes:,} bytes", may_be_billed=True)
                return _Answer(response.status_code, response.headers, bytes(body))
        except TimeoutError:
            raise SpeechError(f"{origin} took more than {self._seconds:.0f} s", may_be_billed=True) from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL) as error:
            raise SpeechError(f"{origin} cannot be reached ({self._quoted(str(error)) or 'no answer'})") from None
        except httpx.HTTPError as error:
            raise SpeechError(f"{origin} broke off ({type(error).__name__})", may_be_billed=True) from None

    def _failure(self, answer: _Answer, wanted: str) -> SpeechError:
        origin, url, status = self._endpoint.origin, self._endpoint.url, answer.status
        if status == HTTPStatus.UNAUTHORIZED:  # Its own words are left out, since OpenAI's quote a part of the key.
            return SpeechError(f"{origin} refuses the key" if self._key else f"{origin} needs a key, and has none set")
        if httpx.codes.is_redirect(status):
            target = self._quoted(answer.headers.get("Location", "").partition("?")[0])
            return SpeechError(f"{url} redirects to {target or 'another address'}, which is not followed")
        if words := self._quoted(_error_words(answer.json())):  # whisper.cpp reports errors with status 200.
            return SpeechError(f"{url} answered {status}: {words}")
        if status == HTTPStatus.OK:
            return SpeechError(f"{url} did not answer with {wanted}", may_be_billed=True)
        return SpeechError(f"{url} answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip())

    def _quoted(self, text: str) -> str:
        """Returns a server's words as one short line, without the key."""
        text = text.replace(self._key, "[secret]") if self._key else text
        return shorten(" ".join(well_formed(text).split()), 200).rstrip(".")


def _pause_after(answer: _Answer, attempt: int) -> float | None:
    """Returns how long to wait before another attempt, or None if one cannot help."""
    if answer.status not in BUSY or b"insufficient_quota" in answer.body:
        return None
    asked = answer.headers.get("Retry-After", "")
    pause = float(asked) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", asked) else attempt
    return pause if pause <= LONGEST_PAUSE else None


def _error_words(body: Any) -> str:
    """Returns the message in an error, in OpenAI's, whisper.cpp's or FastAPI's form."""
    for _ in range(4):
        if isinstance(body, list) and body:
            body = body[0]
        if isinstance(body, dict):
            body = next((body[name] for name in ("message", "msg", "error", "detail") if body.get(name)), "")
    return body if isinstance(body, str) else ""


def _stated_seconds(result: dict[str, Any]) -> int:
    usage = result.get("usage")
    stated = (usage.get("seconds") if isinstance(usage, dict) else None) or result.get("duration")
    return math.ceil(stated) if isinstance(stated, int | float) and 0 < stated <= MAX_STATED_SECONDS else 0
