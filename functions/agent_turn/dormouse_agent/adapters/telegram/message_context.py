"""Fetches what a message refers to but does not hold: its file, the group's talk, and live locations."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from dormouse import clock
from dormouse.credentials.redaction import redact, redact_file
from dormouse.formats import media_types
from dormouse.identity import Caller, Conversation
from dormouse.messaging import history
from dormouse.messaging.entry import Attachment, HistoryMessage, LiveLocation, MessageContent
from dormouse.money.ledger import CapReachedError
from dormouse.money.prices import Usage
from dormouse.speech.client import Transcript
from dormouse.speech.endpoints import SPEECH_TO_TEXT
from dormouse.storage import bucket, chat_files
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.text import shorten
from dormouse.tools.wire import CallContext
from dormouse_agent.adapters.cost_meter import CostMeter
from dormouse_agent.adapters.dispatch import file_opener
from dormouse_agent.adapters.stores.live_positions import CachedPositions
from dormouse_agent.adapters.telegram import transcriber
from dormouse_agent.adapters.telegram.endpoint_transcriber import EndpointTranscription
from dormouse_agent.turn.ports import FetchedFile

MAX_BYTES = 20 * 1024 * 1024
MAX_SPOKEN_SECONDS = 20 * 60
SPOKEN_BYTES_A_SECOND = 4000
AMR_BYTES_A_SECOND = 650
DOWNLOAD_SECONDS = 30
MEASURE_SECONDS = 30
CHATTER_LINES = 20
CHATTER_SEARCHED = 100
CHATTER_SECONDS = 86_400
TABLE_EXTENSIONS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".fods", ".json", ".jsonl", ".ndjson")
SPOKEN = ("voice", "audio", "video_note")
PLAYLIST = re.compile("mpegurl|scpls", re.IGNORECASE)
TOO_BIG = "You cannot open it: Telegram lets bots fetch files of 20 MB at most."


@dataclass
class TelegramMessageContext:
    """Downloads, opens and transcribes attachments, and reads a group's recent messages."""

    conversation: Conversation
    cost_meter: CostMeter
    positions: CachedPositions

    async def chatter(self, after: int, before: int) -> list[HistoryMessage]:
        lines = await asyncio.to_thread(history.between, self.conversation, after, before, CHATTER_SEARCHED)
        here, since = self.conversation.thread_id or 0, clock.now() - CHATTER_SECONDS
        return [line for line in lines if line.is_chatter and line.thread_id == here and line.at > since][
            -CHATTER_LINES:
        ]

    async def live_locations(self, after: float) -> list[LiveLocation]:
        return await self.positions.as_of(after)

    async def fetch(self, said: MessageContent, attachment: Attachment, caller: Caller, seconds: float) -> FetchedFile:
        ends_at = clock.now() + seconds
        if (attachment.size or 0) > MAX_BYTES:
            return FetchedFile(remark=TOO_BIG)
        try:
            data = await _download(attachment.file_id)
        except RefusedError as error:
            return FetchedFile(
                remark=TOO_BIG if error.mentions("too big") else f"Telegram refused to hand it over: {error}"
            )
        except (UnavailableError, TimeoutError):
            await bot.call(lambda api: api.get_me())  # If all of Telegram is down, this raises and the message waits.
            return FetchedFile(remark="It could not be fetched from Telegram. Ask them to send it again.")
        path = chat_files.attachment_path(said.message_id or 0, attachment.name)
        key = chat_files.key_of(self.conversation.scope, path)
        await asyncio.to_thread(lambda: bucket.put(key, redact_file(data)))
        if attachment.kind == "photo":
            return await self._open_photo(caller, path, ends_at)
        if attachment.kind in SPOKEN or _is_audio_file(attachment, data):
            heard = await self._transcribe(attachment, caller, path, data, ends_at)
            if heard.transcript:
                heard = replace(heard, is_outside=attachment.kind in ("audio", "document"))
                await asyncio.to_thread(self._record_transcript, said, heard)
            return heard
        if attachment.kind != "document":
            return FetchedFile(path, "You cannot watch video.")
        return FetchedFile(path, f"Read it with telegram_read_attachment. {_tools_for(attachment.name, data)}".strip())

    async def _open_photo(self, caller: Caller, path: str, ends_at: float) -> FetchedFile:
        context = CallContext(call_id=f"photo:{path}", conversation=self.conversation, caller=caller)
        opened = await file_opener.open_file(context, ends_at, path=path, is_photo=True)
        if opened.images:
            return FetchedFile(path, picture=opened.images[0])
        return FetchedFile(
            path, f"You cannot see it: {shorten(opened.text, 300)} telegram_read_attachment tries again."
        )

    async def _stated_seconds(self, caller: Caller, path: str, ends_at: float) -> int:
        """Returns the length that a recording states itself, or 0."""
        context = CallContext(call_id=f"audio:{path}", conversation=self.conversation, caller=caller)
        deadline = min(ends_at, clock.now() + MEASURE_SECONDS)
        opened = await file_opener.open_file(context, deadline, path=path, is_audio=True)
        return int(opened.text) if re.fullmatch("[0-9]{1,9}", opened.text) else 0

    async def _transcribe(
        self, attachment: Attachment, caller: Caller, path: str, data: bytes, ends_at: float
    ) -> FetchedFile:
        if (media_format := transcriber.format_of(data)) is None:
            return FetchedFile(path, f"It could not be transcribed: {transcriber.OTHER_FORMAT}")
        stated = attachment.seconds or await self._stated_seconds(caller, path, ends_at)
        length = stated or len(data) // (AMR_BYTES_A_SECOND if media_format == "amr" else SPOKEN_BYTES_A_SECOND)
        if length > MAX_SPOKEN_SECONDS:
            cause = "it is" if stated else "it states no length, and by its size may be"
            return FetchedFile(
                path,
                f"Not transcribed: {cause} longer than {MAX_SPOKEN_SECONDS // 60} minutes. Shorter parts would be.",
            )
        try:
            transcript = await self._transcript(caller, path, data, media_format, max(length, 1), ends_at)
        except CapReachedError as error:
            return FetchedFile(path, f"Not transcribed: the {error.cap.english_name} was spent.")
        except transcriber.TranscriptionError as error:
            return FetchedFile(path, f"It could not be transcribed: {error}")
        if not transcript.text:
            return FetchedFile(path, f"It could not be transcribed: {transcriber.NO_SPEECH}")
        return FetchedFile(path, transcript=redact(transcript.text))

    async def _transcript(
        self, caller: Caller, path: str, data: bytes, media_format: str, seconds: int, ends_at: float
    ) -> Transcript:
        """Transcribes a stored recording of about `seconds`: with the owner's endpoint, or else Amazon Transcribe."""
        key = chat_files.key_of(self.conversation.scope, path)
        if (endpoint := SPEECH_TO_TEXT.endpoint()) is None:
            job = partial(transcriber.transcribe, key, data[:64])
            return await self._paid(job, caller, "transcribe_second", seconds, ends_at)
        transcription = EndpointTranscription(endpoint, key, data, media_format)
        price = SPEECH_TO_TEXT.price_at(endpoint)
        return await transcription.kept() or await self._paid(transcription.run, caller, price, seconds, ends_at)

    async def _paid(
        self, run: Callable[[float], Awaitable[Transcript]], caller: Caller, price: str, seconds: int, ends_at: float
    ) -> Transcript:
        """Runs a transcription, and charges for it at this row of the prices unless it fails."""
        cost = self.cost_meter.cost(Usage(services={price: seconds}))
        async with self.cost_meter.charge(caller, "transcription", cost) as charge:
            try:
                transcript = await run(ends_at - clock.now())
            except transcriber.TranscriptionError as error:
                if not isinstance(error, transcriber.StillRunningError):
                    charge.uses = ()
                raise
            if transcript.seconds > seconds:  # The sender's app and the file's header can both understate it.
                charge.uses = [Usage(services={price: transcript.seconds})]
        return transcript

    def _record_transcript(self, said: MessageContent, heard: FetchedFile) -> None:
        if said.message_id and not said.is_excerpt:  # An excerpt must not replace the whole caption.
            text = f"{said.summary} {heard.transcript}"
            mark = {"marked": 1} if heard.is_outside else {}
            history.amend(self.conversation, said.message_id, text=text, transcript=heard.transcript or "", **mark)


def _tools_for(name: str, data: bytes) -> str:
    """Returns a sentence that names the further tools for a file, so that one `tool_search` loads them."""
    if b"%PDF-" in data[:1024]:
        return "tool_search loads table_query for sums, pdf_fields and pdf_fill for a form, pdf_pages for its pages."
    if name.lower().endswith(TABLE_EXTENSIONS):
        return "For sums, charts or a new sheet, tool_search loads table_query, chart and document_create."
    return ""


def _is_audio_file(attachment: Attachment, data: bytes) -> bool:
    """Returns whether a document is a recording. Its content decides, since apps give vague names and types.

    Those count only for a container that may hold video instead, and for a format that Transcribe does not take.
    """
    if attachment.kind != "document":
        return False
    types = (attachment.media_type or "", media_types.of_name(attachment.name))
    is_called_audio = any(each.startswith("audio/") and not PLAYLIST.search(each) for each in types)
    if transcriber.format_of(data) in (None, "mp4", "webm"):
        return is_called_audio
    return is_called_audio or not any(each.startswith(("video/", "text/")) for each in types)


async def _download(file_id: str) -> bytes:
    async def once() -> bytes:
        file = await bot.call(lambda api: api.get_file(file_id))
        return bytes(await bot.call(lambda _: file.download_as_bytearray()))

    async with asyncio.timeout(DOWNLOAD_SECONDS):
        try:
            return await once()
        except UnavailableError:
            await clock.sleep(1)
            return await once()
