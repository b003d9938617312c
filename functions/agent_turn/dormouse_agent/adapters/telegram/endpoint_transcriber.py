"""Turns speech into text with an OpenAI-compatible endpoint, and keeps the result so that a retry is free."""

import asyncio
import hashlib
import json
import re
from dataclasses import asdict, dataclass, field

from botocore.exceptions import BotoCoreError, ClientError

from dormouse.credentials.redaction import redact
from dormouse.log import logger
from dormouse.speech.client import SpeechClient, SpeechError, Transcript
from dormouse.speech.endpoints import SPEECH_TO_TEXT, Endpoint
from dormouse.storage import bucket
from dormouse.text import shorten
from dormouse_agent.adapters.telegram.transcriber import FOLDER, StillRunningError, TranscriptionError

MAX_CHARACTERS = 40_000  # Twice what is said in 20 minutes. A model that loops writes more than a table's item holds.
SOUND_LABEL = re.compile(r"\[[^\[\]]{0,40}\]|\([^()]{0,40}\)")
"""What Whisper writes where nobody speaks, such as `[BLANK_AUDIO]` or `(wind blowing)`."""


@dataclass(frozen=True)
class EndpointTranscription:
    """The transcription of one recording, which is the bucket's object `key`."""

    endpoint: Endpoint
    key: str
    audio: bytes = field(repr=False)
    media_format: str

    async def kept(self) -> Transcript | None:
        """Returns what an earlier `run` got for the same recording, if that was within a week."""
        stored = await asyncio.to_thread(bucket.get, self._transcript_key())
        if stored is None:
            return None
        fields = json.loads(stored)
        return Transcript(fields["text"], fields["seconds"])

    async def run(self, seconds: float) -> Transcript:
        """Asks the server. The text is empty if it heard no speech."""
        client = await asyncio.to_thread(SpeechClient, self.endpoint, self._read_key, seconds)
        try:
            heard = await client.transcribe(self.audio, self.media_format)
        except SpeechError as error:
            logger.warning("Transcription failed", reason=str(error))
            raise (StillRunningError if error.may_be_billed else TranscriptionError)(str(error)) from None
        transcript = Transcript(_spoken_words(heard.text), heard.seconds)
        await asyncio.to_thread(self._keep, transcript)
        return transcript

    def _keep(self, transcript: Transcript) -> None:
        # Not escaped, so that the eraser finds words in any script.
        body = json.dumps({"v": 1, **asdict(transcript)}, ensure_ascii=False).encode()
        try:
            bucket.put(self._transcript_key(), body, "application/json")
        except (BotoCoreError, ClientError) as error:  # Failing the turn now would pay for it a second time.
            logger.warning("A transcript was not kept", reason=str(error))

    def _read_key(self, fresh: bool) -> str | None:
        return SPEECH_TO_TEXT.key_for(self.endpoint, fresh=fresh)

    def _transcript_key(self) -> str:
        digest = hashlib.sha256(f"{self.endpoint.url} {self.endpoint.model} {self.key} ".encode())
        digest.update(self.audio)  # An edited message can put other audio under the same key.
        return f"{FOLDER}{digest.hexdigest()[:40]}.json"


def _spoken_words(text: str) -> str:
    """Returns a transcript as one line without secrets, or nothing if it holds only labels of sounds."""
    line = shorten(" ".join(text.split()), MAX_CHARACTERS)
    return redact(line) if any(character.isalnum() for character in SOUND_LABEL.sub("", line)) else ""
