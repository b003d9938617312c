import asyncio
from collections.abc import Awaitable
from typing import Annotated, Any

from pydantic import Field
from telegram import Bot, Message

from dormouse.identity import Conversation
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse.speech.client import Recording
from dormouse.speech.endpoints import TEXT_TO_SPEECH
from dormouse.telegram import bot, pieces
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.text import well_formed
from dormouse_tools.speech import endpoint, polly

# Polly's only resources are lexicons, so these cannot be narrowed.
POLLY_GRANTS = (grants.Grant(("polly:DescribeVoices", "polly:SynthesizeSpeech"), "*"),)


@tool(
    sentence=translatable("Send a voice note to this chat: {text}"),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    harmless="It only speaks to the people who would read the reply, within the caps on spending.",
    costs=0.01,
    grants=grants.TELEGRAM + POLLY_GRANTS + grants.secret(TEXT_TO_SPEECH.secret),
    layers=("telegram",),
    timeout=120,
    icon="🔊",
    keywords="voice message speak say read aloud audio speech pronounce",
)
async def tts(
    context: CallContext,
    text: Annotated[str, Field(max_length=9000, description="Plain words: no Markdown or SSML.")],
    language: Annotated[
        str | None, Field(min_length=2, max_length=20, description="The text's, unless English: de, pt-BR…")
    ] = None,
) -> ToolResult:
    """Send text to this chat as a spoken voice note."""
    text = well_formed(text)
    if not any(character.isalnum() for character in text):
        raise ToolError("text: it has no words to speak.")
    # Every part is synthesized before any is sent, so that a failure of the service leaves nothing half said.
    parts, recordings = await _synthesize(text, language)
    sent: list[int] = []
    for part, recording in zip(parts, recordings, strict=True):
        try:
            sent.append(await _send(context.conversation, part, recording))
        except (RefusedError, UnavailableError) as error:
            raise ToolError(f"{len(sent)} of {len(parts)} voice note(s) arrived. {_explain(error)}") from None
    kind = "a WAV file, which is all that the server makes: message" if _is_file(recordings[0]) else "voice message"
    return ToolResult(text=f"Sent as {kind} {', '.join(map(str, sent))}.", said=text)


async def _synthesize(text: str, language: str | None) -> tuple[list[str], list[Recording]]:
    """Returns the parts of a text and their recordings: from the owner's endpoint, or else from Polly."""
    if chosen := TEXT_TO_SPEECH.endpoint():
        parts = [piece.text for piece in pieces.split(text, limit=endpoint.part_length(text))]
        return parts, await endpoint.speak(chosen, parts)
    parts = [piece.text for piece in pieces.split(text, limit=polly.MAX_CHARACTERS)]
    spoken = await asyncio.to_thread(polly.speak, parts, language or polly.language_of(text))
    return parts, [Recording(data, "mp3") for data in spoken]


def _is_file(recording: Recording) -> bool:
    """Returns whether a recording has a format that Telegram does not take as a voice note."""
    return recording.extension == "wav"


async def _send(to: Conversation, text: str, recording: Recording) -> int:
    def request(client: Bot, destination: dict[str, Any]) -> Awaitable[Message]:
        name = f"voice.{recording.extension}"
        if _is_file(recording):
            return client.send_document(document=recording.data, filename=name, **destination)
        return client.send_voice(voice=recording.data, filename=name, **destination)

    return (await bot.deliver(to, request, record=f"[voice note] {text}")).message_id


def _explain(error: RefusedError | UnavailableError) -> str:
    if isinstance(error, RefusedError) and error.mentions("voice_messages_forbidden"):
        return "This person's Telegram privacy settings refuse voice messages. Say so, and answer in writing."
    unsure = isinstance(error, UnavailableError) and error.maybe_done
    return f"{'Whether the next arrived is unknown.' if unsure else 'The rest were not sent.'} Telegram: {error}"
